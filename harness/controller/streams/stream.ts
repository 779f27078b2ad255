// An informer on one slice. Where earlier streams covered the slice, it carries on from their stores with no list:
// it watches from the oldest of their versions, and skips what each had already seen.
import type { WatchEvent } from '../../kube/codec.js';
import type { ListWatch } from '../../kube/list-watch.js';
import type { KubeObject } from '../../kube/resource.js';
import type { Informer, InformerOptions } from '../informer.js';
import { includes, intersect, isEmpty, subtract, type Territory } from '../protocol/territory.js';
import { isAtOrPast, newest, oldest } from '../protocol/version.js';
import { Store, type Change } from '../store.js';
import type { Slice } from './slices.js';

export interface StreamContext<T extends KubeObject> {
  source(namespace: string | undefined): ListWatch<T>;
  createInformer(
    options: Pick<InformerOptions<T>, 'source' | 'shard' | 'fieldSelector' | 'resume' | 'onChange'>,
  ): Informer<T>;
  /** `version` is the change's own or, for a deletion that a list revealed, the list's. */
  onChange(change: Change<T>, version: string): void;
  onFatal(error: Error): void;
}

/** Everything in the territory is known up to the version. */
interface Seen {
  territory: Territory;
  version: string;
}

export class Stream<T extends KubeObject> {
  readonly slice: Slice;
  readonly informer: Informer<T>;
  #inherited: Seen[];
  #connection = new AbortController();
  #stopped = false;

  constructor(slice: Slice, earlier: readonly Stream<T>[], context: StreamContext<T>) {
    const { territory, shard, namespace, fieldSelector } = slice;
    const seen = earlier
      .flatMap((stream) => stream.#seen())
      .map(({ territory: theirs, version }) => ({ territory: intersect(theirs, territory), version }))
      .filter((part) => !isEmpty(part.territory));
    const isCovered = isEmpty(seen.reduce((rest, part) => subtract(rest, part.territory), territory));
    // By UID, because streams at different versions can each hold an object of the same name.
    const store = new Store<T>('uid');
    for (const stream of seen.length > 0 ? earlier : []) {
      for (const object of stream.informer.store.values()) if (includes(territory, object.metadata)) store.put(object);
    }
    const source = context.source(namespace);
    this.slice = slice;
    this.#inherited = seen;
    this.informer = context.createInformer({
      source: {
        listPage: (query, signal) => source.listPage(query, signal),
        watch: (query, observer, signal) =>
          source.watch(query, { ...observer, event: (event) => observer.event(this.#unlessSeen(event)) }, signal),
      },
      shard,
      fieldSelector,
      resume: { store, resourceVersion: isCovered ? oldest(seen.map(({ version }) => version)) : undefined },
      onChange: (change) => {
        if (this.#stopped) return;
        const isInferred = change.type === 'deleted' && change.source === 'list';
        context.onChange(change, isInferred ? this.newestVersion : change.object.metadata.resourceVersion);
      },
    });
    this.#run().catch((error: unknown) => context.onFatal(error as Error));
  }

  /** Nothing later than this has been seen. */
  get newestVersion(): string {
    return newest(this.#seen().map(({ version }) => version));
  }

  /** Watches again from the same version, on a new connection, which may reach another server. */
  reconnect(): void {
    if (this.informer.state === 'watching') this.#connection.abort();
  }

  relist(): void {
    if (this.informer.state !== 'watching') return;
    this.informer.expire();
    this.#connection.abort();
  }

  stop(): void {
    this.#stopped = true;
    this.#connection.abort();
  }

  async #run(): Promise<void> {
    while (!this.#stopped) {
      this.#connection = new AbortController();
      await this.informer.run(this.#connection.signal);
    }
  }

  #seen(): Seen[] {
    const version = this.informer.resourceVersion;
    if (version === undefined) return this.#inherited;
    this.#inherited = this.#inherited.filter((part) => !isAtOrPast(version, part.version));
    const rest = this.#inherited.reduce((left, part) => subtract(left, part.territory), this.slice.territory);
    return [...this.#inherited, { territory: rest, version }];
  }

  #unlessSeen(event: WatchEvent<T>): WatchEvent<T> {
    if (this.#inherited.length === 0 || event.type === 'BOOKMARK') return event;
    const { metadata } = event.object;
    const { resourceVersion } = metadata;
    this.#inherited = this.#inherited.filter(({ version }) => isAtOrPast(version, resourceVersion));
    const isSeen = this.#inherited.some(({ territory }) => includes(territory, metadata));
    return isSeen ? { type: 'BOOKMARK', resourceVersion, endsInitialEvents: false } : event;
  }
}
