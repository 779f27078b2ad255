import { appendFileSync, readFileSync } from 'node:fs';
import { nowMs } from '../churn/time.js';
import type { ObjectMeta } from '../kube/resource.js';
import type { Delivery, Segment } from '../measure/audit-events.js';

const BUFFERED_DELIVERIES = 256;

/** The audit's record of what a replica received. It is kept in a file, so that it never counts as informer memory. */
export class DeliveryLog {
  readonly #path: string;
  readonly #lists: (Omit<Segment, 'deliveries'> & { firstDelivery: number })[] = [];
  #buffered: Delivery[] = [];
  #written = 0;

  constructor(path: string) {
    this.#path = path;
  }

  /** Starts a segment, and ends the one before at `previousVersion`. */
  listed(resourceVersion: string, previousVersion: string | undefined): void {
    const previous = this.#lists.at(-1);
    if (previous) previous.endVersion = Number(previousVersion);
    const firstDelivery = this.#written + this.#buffered.length;
    this.#lists.push({ listVersion: Number(resourceVersion), listedMs: nowMs(), endVersion: null, firstDelivery });
  }

  delivered({ uid, resourceVersion }: ObjectMeta, deleted: boolean): void {
    const version = Number(resourceVersion);
    this.#buffered.push(deleted ? [version, nowMs(), uid] : [version, nowMs()]);
    if (this.#buffered.length < BUFFERED_DELIVERIES) return;
    appendFileSync(this.#path, `${JSON.stringify(this.#buffered)}\n`);
    this.#written += this.#buffered.length;
    this.#buffered = [];
  }

  segments(): Segment[] {
    const lines = this.#written > 0 ? readFileSync(this.#path, 'utf8').trimEnd().split('\n') : [];
    const deliveries = [...lines.flatMap((line) => JSON.parse(line) as Delivery[]), ...this.#buffered];
    return this.#lists.map(({ firstDelivery, ...segment }, index) => ({
      ...segment,
      deliveries: deliveries.slice(firstDelivery, this.#lists[index + 1]?.firstDelivery),
    }));
  }
}
