import { EventEmitter, once } from 'node:events';
import { nowMs } from '../churn/time.js';
import { Informer, type InformerStats } from '../controller/informer.js';
import { hasCode } from '../kube/api-error.js';
import { KubeClient } from '../kube/client.js';
import type { Codec } from '../kube/codec.js';
import { createListWatch } from '../kube/list-watch.js';
import type { KubeObject, ObjectMeta } from '../kube/resource.js';
import type { Segment } from '../measure/audit-events.js';
import { informerSettings, type ListRequest } from '../measure/list-latency.js';
import { DeliveryLog } from './delivery-log.js';
import { ExpirableSource } from './expirable-source.js';

/** From a replica's first attempt at a list until it has one. */
export interface Listing {
  startMs: number;
  endMs: number;
}

// With backoff, these take most of a minute.
const MAX_ERRORS_PER_LIST = 6;

/** One informer on a fixed range, with the probes that a trial needs around it. */
export class Replica implements AsyncDisposable {
  readonly log: DeliveryLog;
  readonly #client: KubeClient;
  readonly #source: ExpirableSource<KubeObject>;
  readonly #informer: Informer<KubeObject>;
  readonly #progress = new EventEmitter();
  readonly #stop = new AbortController();
  #errorsSinceList = 0;
  #lastObjectMs = nowMs();

  constructor(request: ListRequest, codec: Codec<KubeObject>, scratchFolder: string) {
    const collection = { resource: request.resource, gzip: request.wire.gzip };
    this.#client = new KubeClient(request.endpoint);
    this.#source = new ExpirableSource(createListWatch(this.#client, collection, codec));
    this.log = new DeliveryLog(scratchFolder);
    this.#informer = new Informer({
      ...informerSettings(request),
      source: this.#source,
      onChange: ({ type, object, source }) => {
        this.#lastObjectMs = nowMs();
        if (source === 'watch') this.log.delivered(object.metadata, type === 'deleted');
      },
      onForeign: () => (this.#lastObjectMs = nowMs()),
      onListed: ({ resourceVersion, previousVersion }) => {
        this.log.listed({ listVersion: Number(resourceVersion), listedMs: nowMs() }, Number(previousVersion));
        this.#errorsSinceList = 0;
        this.#progress.emit('listed');
      },
      onError: (error) => {
        // A server that has just restarted refuses everyone until it has read its RBAC rules.
        const isHopeless = this.stats.listsCompleted === 0 && hasCode(error, 400, 401, 403, 404, 422);
        if (isHopeless || ++this.#errorsSinceList >= MAX_ERRORS_PER_LIST) this.#fail(error);
      },
    });
  }

  get stats(): InformerStats {
    return this.#informer.stats;
  }

  get bytesReceived(): number {
    return this.#client.bytesReceived;
  }

  get quietMs(): number {
    return nowMs() - this.#lastObjectMs;
  }

  get objectCount(): number {
    return this.#informer.store.size;
  }

  /** Starts the informer, and waits for its first list. */
  sync(): Promise<Listing> {
    this.#informer.run(this.#stop.signal).catch((error: unknown) => this.#fail(error));
    return this.#nextList();
  }

  /** Expires the watch, and waits for the list that follows. `expired` says whether the server really sent a 410. */
  async expire(): Promise<Listing & { expired: boolean }> {
    const { expirations } = this.stats;
    this.#source.expire();
    const listing = await this.#nextList();
    return { ...listing, expired: this.stats.expirations > expirations && !this.#source.replayed };
  }

  objects(): ObjectMeta[] {
    return Array.from(this.#informer.store.values(), ({ metadata: { uid, namespace, name, resourceVersion } }) => ({
      uid,
      namespace,
      name,
      resourceVersion,
    }));
  }

  history(): { segments: Segment[]; lastVersion: number } {
    return { segments: this.log.segments, lastVersion: Number(this.#informer.resourceVersion ?? 0) };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#stop.abort();
    await this.#client[Symbol.asyncDispose]();
    this.log[Symbol.dispose]();
  }

  async #nextList(): Promise<Listing> {
    const startMs = nowMs();
    await once(this.#progress, 'listed');
    return { startMs, endMs: nowMs() };
  }

  // With nobody waiting, the informer goes on retrying and the audit shows what that cost.
  #fail(error: unknown): void {
    if (this.#progress.listenerCount('error') > 0) this.#progress.emit('error', error);
  }
}
