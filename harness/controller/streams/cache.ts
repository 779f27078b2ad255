// Keeps streams on what a replica holds and on what is coming to it. The two stay apart, so that listing a new range
// never holds up an old one, and they merge with no list once the new range is held.
import type { KubeObject, ObjectMeta } from '../../kube/resource.js';
import type { Orders } from '../protocol/member.js';
import { fingerprint, includes, type Territory } from '../protocol/territory.js';
import { isAtOrPast, newest, oldest } from '../protocol/version.js';
import { slicesOf } from './slices.js';
import { Stream, type StreamContext } from './stream.js';

export class Cache<T extends KubeObject> {
  readonly #context: StreamContext<T>;
  readonly #onRetired: (stream: Stream<T>) => void;
  #held: Stream<T>[] = [];
  #incoming: Stream<T>[] = [];

  constructor(context: StreamContext<T>, onRetired: (stream: Stream<T>) => void) {
    this.#context = context;
    this.#onRetired = onRetired;
  }

  get streams(): Stream<T>[] {
    return [...this.#held, ...this.#incoming];
  }

  get heldCount(): number {
    return this.#held.reduce((count, { informer }) => count + informer.store.size, 0);
  }

  /** Undefined until all that is incoming has been listed. */
  get incomingVersion(): string | undefined {
    const versions = this.#incoming.flatMap(({ informer }) => informer.resourceVersion ?? []);
    return versions.length === this.#incoming.length ? oldest(versions) : undefined;
  }

  get newestHeldVersion(): string {
    return newest(this.#held.map((stream) => stream.newestVersion));
  }

  arrange({ held, incoming, hotNamespaces }: Pick<Orders, 'held' | 'incoming' | 'hotNamespaces'>): void {
    const earlier = this.streams;
    const cover = (territory: Territory): Stream<T>[] =>
      slicesOf(territory, hotNamespaces).map(
        (slice) =>
          earlier.find((stream) => fingerprint(stream.slice.territory) === fingerprint(slice.territory)) ??
          new Stream(slice, earlier, this.#context),
      );
    this.#held = cover(held);
    this.#incoming = cover(incoming);
    this.#retire(earlier.filter((stream) => !this.streams.includes(stream)));
  }

  *objects(which: 'held' | 'incoming'): Generator<T> {
    for (const { informer } of which === 'held' ? this.#held : this.#incoming) yield* informer.store.values();
  }

  streamOf(metadata: ObjectMeta): Stream<T> | undefined {
    return this.streams.find(({ slice }) => includes(slice.territory, metadata));
  }

  /** A consistent list is at or past any version that exists when it starts. */
  relistIncomingBefore(boundary: string): void {
    for (const stream of this.#incoming) {
      if (!isAtOrPast(stream.informer.resourceVersion ?? boundary, boundary)) stream.relist();
    }
  }

  stop(): void {
    this.#retire([...this.#held.splice(0), ...this.#incoming.splice(0)]);
  }

  #retire(streams: Stream<T>[]): void {
    for (const stream of streams) {
      stream.stop();
      this.#onRetired(stream);
    }
  }
}
