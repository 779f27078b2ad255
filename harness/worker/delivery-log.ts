import { nowMs } from '../churn/time.js';
import { VersionLog, type VersionRange } from '../churn/version-log.js';
import type { ObjectMeta } from '../kube/resource.js';
import type { Delivery, Segment } from '../measure/audit-events.js';

/** The audit's record of what one watch received. It is kept on disk, so that it never counts as informer memory. */
export class DeliveryLog implements Disposable {
  readonly segments: Segment[] = [];
  readonly #deliveries: VersionLog<Delivery>;

  constructor(folder?: string) {
    this.#deliveries = new VersionLog(([version]) => version, folder);
  }

  /** Starts a segment, and ends the one before at `previousVersion`. */
  listed(list: Omit<Segment, 'endVersion'>, previousVersion: number): void {
    const previous = this.segments.at(-1);
    if (previous) previous.endVersion = previousVersion;
    this.segments.push({ ...list, endVersion: null });
  }

  delivered({ uid, resourceVersion }: ObjectMeta, deleted: boolean): void {
    const version = Number(resourceVersion);
    this.#deliveries.append(deleted ? [version, nowMs(), uid] : [version, nowMs()]);
  }

  deliveries(range: VersionRange): Delivery[] {
    return [...this.#deliveries.read(range)];
  }

  [Symbol.dispose](): void {
    this.#deliveries[Symbol.dispose]();
  }
}
