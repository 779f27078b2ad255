// Keeps a store equal to one shard of a collection, whether or not the server filters. Every change in the shard
// reaches the handler, from the watch or as the difference between two complete lists.
import { hasCode } from '../kube/api-error.js';
import type { WatchEvent } from '../kube/codec.js';
import { listPages, type ListWatch, type Selectors } from '../kube/list-watch.js';
import type { KubeObject } from '../kube/resource.js';
import { formatSelector } from '../sharding/selector.js';
import { owns, type Shard } from '../sharding/shard.js';
import { backoffMs, RECONNECT_BACKOFF, type BackoffPolicy } from './backoff.js';
import { systemClock, type Clock } from './clock.js';
import { guardAgainstStalls, StallError } from './stall-guard.js';
import { Store, type Change, type ReadonlyStore, type Replacement } from './store.js';
import { ranItsTime } from './watch-timeout.js';

export interface InformerOptions<T extends KubeObject> {
  source: ListWatch<T>;
  shard: Shard;
  /** `server` sends the selector. Either way, objects outside the shard are dropped on arrival. */
  filtering: 'server' | 'client';
  list: 'paged' | 'streaming';
  pageSize?: number | undefined;
  labelSelector?: string | undefined;
  fieldSelector?: string | undefined;
  onChange?: (change: Change<T>) => void;
  /** The store now equals a complete list. `previousVersion` is how far the watch before it had got. */
  onListed?: (list: { resourceVersion: string; previousVersion: string | undefined }) => void;
  /** A failure that will be retried. */
  onError?: (error: Error) => void;
  /** An object from outside the shard was dropped. */
  onForeign?: () => void;
  /** Each list waits for this, and calls its result when it is over. */
  takeListTurn?: (signal: AbortSignal) => Promise<() => void>;
  /** Each attempt that follows a lost connection waits for this, after its backoff. */
  takeReconnectTurn?: (signal: AbortSignal) => Promise<void>;
  /** A store to carry on with. With a version, it is complete as of that version and needs no list. */
  resume?: { store: Store<T>; resourceVersion: string | undefined };
  stallMs?: number | undefined;
  backoff?: BackoffPolicy | undefined;
  clock?: Clock | undefined;
  random?: (() => number) | undefined;
}

export interface InformerStats {
  listsStarted: number;
  listsCompleted: number;
  /** Watches opened again from the last version seen, with no list, and not because the last had run its time. */
  reconnects: number;
  /** Answers of 410 Gone. */
  expirations: number;
  stalls: number;
  errors: number;
  /** Objects in lists and events, the shard's own or not. */
  objectsReceived: number;
  /** Objects outside the shard. With server filtering, each one is a fallback. */
  foreignObjects: number;
  watchEvents: number;
  acknowledgedPages: number;
  unacknowledgedPages: number;
}

const DEFAULT_PAGE_SIZE = 500;
// Bookmarks come about once a minute, so this is two missed ones.
const DEFAULT_STALL_MS = 150_000;
// A watch that lasts this long shows that the server is well, and clears the backoff.
export const HEALTHY_WATCH_MS = 1000;
// Watches ask to end after one to two times this, so that they spread over a cluster's servers.
const MIN_WATCH_SECONDS = 300;

export class Informer<T extends KubeObject> {
  readonly stats: InformerStats = {
    listsStarted: 0,
    listsCompleted: 0,
    reconnects: 0,
    expirations: 0,
    stalls: 0,
    errors: 0,
    objectsReceived: 0,
    foreignObjects: 0,
    watchEvents: 0,
    acknowledgedPages: 0,
    unacknowledgedPages: 0,
  };

  readonly #options: InformerOptions<T>;
  readonly #source: ListWatch<T>;
  readonly #selectors: Selectors;
  readonly #clock: Clock;
  readonly #random: () => number;
  readonly #store: Store<T>;
  #resourceVersion: string | undefined;
  #needsList: boolean;
  #endListTurn: (() => void) | undefined;
  #listing = false;
  #isRenewal = false;
  #watchingSinceMs: number | undefined;

  constructor(options: InformerOptions<T>) {
    const { shard, filtering, labelSelector, fieldSelector } = options;
    this.#options = options;
    this.#store = options.resume?.store ?? new Store();
    this.#resourceVersion = options.resume?.resourceVersion;
    this.#needsList = this.#resourceVersion === undefined;
    this.#clock = options.clock ?? systemClock;
    this.#random = options.random ?? Math.random;
    this.#source = guardAgainstStalls(options.source, options.stallMs ?? DEFAULT_STALL_MS, this.#clock);
    const shardSelector = filtering === 'server' ? formatSelector(shard) : undefined;
    this.#selectors = { shardSelector, labelSelector, fieldSelector };
  }

  get store(): ReadonlyStore<T> {
    return this.#store;
  }

  /** The last version seen, in a list, an event or a bookmark. */
  get resourceVersion(): string | undefined {
    return this.#resourceVersion;
  }

  get state(): 'listing' | 'watching' | 'waiting' {
    if (this.#listing) return 'listing';
    return this.#watchingSinceMs === undefined ? 'waiting' : 'watching';
  }

  /** Makes the next connection start with a list. */
  expire(): void {
    this.#needsList = true;
  }

  /** Resolves when the signal aborts. Rejects only if the server refuses the selector, which no retry can cure. */
  async run(signal: AbortSignal): Promise<void> {
    let failures = 0;
    let mayRetryAtOnce = true;
    for (;;) {
      const eventsBefore = this.stats.watchEvents;
      const { error, watchedMs } = await this.#attempt(signal);
      if (signal.aborted) return;
      if (error) this.#noteFailure(error);
      // A reader that falls behind is cut off without an error, and waiting would only put it further behind.
      if (watchedMs >= HEALTHY_WATCH_MS || (!error && this.stats.watchEvents > eventsBefore)) {
        failures = 0;
        mayRetryAtOnce = true;
      }
      // An ended or expired watch is routine, unless it keeps happening.
      if (mayRetryAtOnce && (!error || hasCode(error, 410))) {
        mayRetryAtOnce = false;
      } else {
        const waitMs = backoffMs(this.#options.backoff ?? RECONNECT_BACKOFF, ++failures, error, this.#random);
        await this.#clock.sleep(waitMs, signal).catch(() => undefined);
      }
      // Watches that run their course end at random times, and the list after a 410 has a turn of its own to wait for.
      const isLost = error ? !hasCode(error, 410) : watchedMs < MIN_WATCH_SECONDS * 1000;
      if (isLost) await this.#options.takeReconnectTurn?.(signal).catch(() => undefined);
    }
  }

  async #attempt(signal: AbortSignal): Promise<{ error: Error | undefined; watchedMs: number }> {
    const error = await this.#listAndWatch(signal).then(
      () => undefined,
      (failure: unknown) => failure as Error,
    );
    const watchedMs = this.#watchingSinceMs === undefined ? 0 : this.#clock.nowMs() - this.#watchingSinceMs;
    this.#endList();
    this.#watchingSinceMs = undefined;
    return { error, watchedMs };
  }

  #noteFailure(error: Error): void {
    if (hasCode(error, 500) && error.message.includes('invalid shard selector')) throw error;
    if (hasCode(error, 410)) {
      this.stats.expirations++;
      this.#needsList = true;
      return;
    }
    this.stats.errors++;
    if (error instanceof StallError) this.stats.stalls++;
    this.#options.onError?.(error);
  }

  async #listAndWatch(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const isRenewal = this.#isRenewal;
    this.#isRenewal = false;
    if (!this.#needsList) {
      if (!isRenewal) this.stats.reconnects++;
      return this.#watch(undefined, signal);
    }
    if (this.#options.takeListTurn) this.#endListTurn = await this.#options.takeListTurn(signal);
    this.stats.listsStarted++;
    this.#listing = true;
    if (this.#options.list === 'streaming') return this.#watch(this.#store.replace(), signal);
    await this.#listInPages(signal);
    return this.#watch(undefined, signal);
  }

  async #listInPages(signal: AbortSignal): Promise<void> {
    const replacement = this.#store.replace();
    const query = { ...this.#selectors, limit: this.#options.pageSize ?? DEFAULT_PAGE_SIZE };
    for await (const page of listPages(this.#source, query, signal)) {
      this.#checkAcknowledgement(page.acknowledgedSelector);
      for (const object of page.items) if (this.#admit(object)) replacement.add(object);
      if (page.continueToken === undefined) this.#commit(replacement, page.resourceVersion);
    }
  }

  /** With a replacement to fill, the watch opens as a streaming list. */
  async #watch(streamingList: Replacement<T> | undefined, signal: AbortSignal): Promise<void> {
    const resourceVersion = streamingList ? undefined : this.#resourceVersion;
    const timeoutSeconds = Math.floor(MIN_WATCH_SECONDS * (1 + this.#random()));
    const opened = (): void => {
      if (!streamingList) this.#watchingSinceMs = this.#clock.nowMs();
    };
    const event = (event: WatchEvent<T>): void => {
      if (!streamingList) {
        this.#apply(event);
      } else if (event.type !== 'BOOKMARK') {
        if (this.#admit(event.object)) streamingList.add(event.object);
      } else if (event.endsInitialEvents) {
        this.#commit(streamingList, event.resourceVersion);
        streamingList = undefined;
        opened();
      }
    };
    const askedMs = this.#clock.nowMs();
    await this.#source.watch({ ...this.#selectors, resourceVersion, timeoutSeconds }, { opened, event }, signal);
    if (streamingList) throw new Error('The streaming list closed before it was complete.');
    this.#isRenewal = ranItsTime(timeoutSeconds, this.#clock.nowMs() - askedMs);
  }

  #apply(event: WatchEvent<T>): void {
    if (event.type === 'BOOKMARK') {
      this.#resourceVersion = event.resourceVersion;
      return;
    }
    const { type, object } = event;
    this.stats.watchEvents++;
    if (this.#admit(object)) {
      if (type === 'DELETED') this.#store.delete(object);
      else this.#store.put(object);
      this.#options.onChange?.({ type: CHANGE_TYPES[type], object, source: 'watch' });
    }
    this.#resourceVersion = object.metadata.resourceVersion;
  }

  #commit(replacement: Replacement<T>, resourceVersion: string): void {
    const previousVersion = this.#resourceVersion;
    const changes = replacement.commit();
    this.#resourceVersion = resourceVersion;
    this.#needsList = false;
    this.#endList();
    this.stats.listsCompleted++;
    for (const change of changes) this.#options.onChange?.(change);
    this.#options.onListed?.({ resourceVersion, previousVersion });
  }

  #endList(): void {
    this.#listing = false;
    this.#endListTurn?.();
    this.#endListTurn = undefined;
  }

  // A watch carries no acknowledgement, so a foreign object is the only sure sign that the selector was ignored.
  #admit(object: T): boolean {
    this.stats.objectsReceived++;
    if (owns(this.#options.shard, object.metadata)) return true;
    this.stats.foreignObjects++;
    this.#options.onForeign?.();
    return false;
  }

  #checkAcknowledgement(echo: string | undefined): void {
    const sent = this.#selectors.shardSelector;
    if (echo !== undefined && echo !== sent) {
      throw new Error(`The list was filtered by "${echo}", which was not asked for, so it may lack objects.`);
    }
    if (echo !== undefined) this.stats.acknowledgedPages++;
    else if (sent !== undefined) this.stats.unacknowledgedPages++;
  }
}

const CHANGE_TYPES = { ADDED: 'added', MODIFIED: 'modified', DELETED: 'deleted' } as const;
