import type { ObjectMeta } from '../../kube/resource.js';
import type { Segment } from '../../measure/audit-events.js';
import { DeliveryLog } from '../delivery-log.js';

/** What an informer would hold, had it applied everything that was sent to it. */
export class Delivered {
  readonly log = new DeliveryLog();
  /** The highest version in any list, event or bookmark. */
  lastVersion = 0;
  readonly #stream: string;
  #objects = new Map<string, ObjectMeta>();

  constructor(stream: string) {
    this.#stream = stream;
  }

  get segments(): readonly Segment[] {
    return this.log.segments;
  }

  get objects(): ReadonlyMap<string, ObjectMeta> {
    return this.#objects;
  }

  listed(objects: readonly ObjectMeta[], version: number, listedMs: number): void {
    this.log.listed({ listVersion: version, listedMs, stream: this.#stream }, this.lastVersion);
    this.#objects = new Map(objects.map((object) => [objectKey(object), object]));
    this.lastVersion = version;
  }

  changed(object: ObjectMeta, deleted: boolean): void {
    const version = Number(object.resourceVersion);
    if (this.segments.length > 0) this.log.delivered(object, deleted);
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
