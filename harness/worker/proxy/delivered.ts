import { nowMs } from '../../churn/time.js';
import type { ObjectMeta } from '../../kube/resource.js';
import type { Segment } from '../../measure/audit-events.js';

/** What an informer would hold, had it applied everything that was sent to it. */
export class Delivered {
  readonly segments: Segment[] = [];
  /** The highest version in any list, event or bookmark. */
  lastVersion = 0;
  readonly #stream: string;
  #objects = new Map<string, ObjectMeta>();

  constructor(stream: string) {
    this.#stream = stream;
  }

  get objects(): ReadonlyMap<string, ObjectMeta> {
    return this.#objects;
  }

  listed(objects: readonly ObjectMeta[], version: number, listedMs: number): void {
    const previous = this.segments.at(-1);
    if (previous) previous.endVersion = this.lastVersion;
    this.segments.push({ listVersion: version, listedMs, endVersion: null, deliveries: [], stream: this.#stream });
    this.#objects = new Map(objects.map((object) => [objectKey(object), object]));
    this.lastVersion = version;
  }

  changed(object: ObjectMeta, deleted: boolean): void {
    const version = Number(object.resourceVersion);
    this.segments.at(-1)?.deliveries.push(deleted ? [version, nowMs(), object.uid] : [version, nowMs()]);
    this.reached(version);
    // Two informers of one process may watch the same objects, with one behind the other.
    if (Number(this.#objects.get(objectKey(object))?.resourceVersion) > version) return;
    if (deleted) this.#objects.delete(objectKey(object));
    else this.#objects.set(objectKey(object), object);
  }

  reached(version: number): void {
    this.lastVersion = Math.max(this.lastVersion, version);
  }
}

export function objectKey({ namespace, name }: { namespace?: string | undefined; name: string | undefined }): string {
  return `${namespace ?? ''}/${name ?? ''}`;
}
