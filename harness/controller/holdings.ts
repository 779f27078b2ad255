// Carries out a member's orders: streams, fences and the queue. It decides nothing about ownership.
import { setMaxListeners } from 'node:events';
import { jsonCodec } from '../kube/codec.js';
import { createListWatch } from '../kube/list-watch.js';
import type { KubeObject } from '../kube/resource.js';
import { Adoption } from './adoption.js';
import type { Environment } from './environment.js';
import { isProbe } from './gaps/probes.js';
import type { InformerOptions } from './informer.js';
import type { Fence, Member, Orders, Progress } from './protocol/member.js';
import { fingerprint, includes, isEmpty, nothing } from './protocol/territory.js';
import { isAtOrPast, newest } from './protocol/version.js';
import type { Load } from './protocol/view.js';
import { createReconciler } from './reconciler.js';
import type { Change } from './store.js';
import { Cache } from './streams/cache.js';
import { Fallback } from './streams/fallback.js';
import { LoadMeter } from './streams/load-meter.js';
import type { StreamContext } from './streams/stream.js';
import type { WorkQueue } from './work-queue.js';
import { workKey, type WorkItem } from './work.js';

interface Terms extends Required<Pick<InformerOptions<KubeObject>, 'takeListTurn' | 'takeReconnectTurn'>> {
  member: Member;
  ended: AbortSignal;
  wake: () => void;
  onFatal: (error: Error) => void;
}

// Under churn a watch passes a boundary sooner than a list could. A quiet one never does, so it gets no longer.
const WATCH_GRACE_MS = 50;

export class Holdings<T extends KubeObject> {
  readonly cache: Cache<T>;
  readonly queue: WorkQueue<WorkItem<T>>;
  readonly fallback: Fallback;
  readonly #environment: Environment<T>;
  readonly #terms: Terms;
  readonly #meter: LoadMeter;
  readonly #closed = new AbortController();
  #orders: Orders | undefined;
  #adoption: Adoption<T> | undefined;
  #behindSinceMs: number | undefined;
  #served = '';
  #measured: { of: string; atMs: number; load: Omit<Load, 'objects'> } | undefined;

  constructor(environment: Environment<T>, terms: Terms) {
    const { settings, metrics, emit } = environment;
    const { member, ended, wake } = terms;
    this.#environment = environment;
    this.#terms = terms;
    // Every failed reconcile waits on it.
    setMaxListeners(0, this.#closed.signal);
    this.#meter = new LoadMeter(settings.rebalanceMs);
    this.cache = new Cache(this.#streamContext(), ({ informer }) => metrics.retire(informer.stats));
    this.queue = createReconciler(environment, {
      member,
      closed: this.#closed.signal,
      ended,
      onFinished: () => {
        if (member.table?.next) wake();
      },
    });
    this.fallback = new Fallback(settings.fallback, (active) => {
      emit({ type: 'fallback', active });
      if (!active) for (const stream of this.cache.streams) stream.reconnect();
    });
  }

  /** Whether a range is waiting on a stream, and `advance` should be called often. */
  get isCatchingUp(): boolean {
    return this.#behindSinceMs !== undefined;
  }

  advance(nowMs: number): Progress {
    const { member } = this.#terms;
    this.#follow(member.orders);
    this.#raise(member.fence);
    this.#adopt();
    this.#catchUp(newest([this.#adoption?.boundary ?? '0', member.boundary ?? '0']), nowMs);
    this.#announce(member.holdsLease(nowMs));
    this.queue.startWhatCan();
    const isDrained = this.queue.running.every(({ metadata }) => includes(member.orders.serving, metadata));
    return {
      incomingVersion: this.cache.incomingVersion,
      drainedAt: isDrained ? this.cache.newestHeldVersion : undefined,
    };
  }

  load(nowMs: number): Load {
    const { orders } = this.#terms.member;
    const of = `${fingerprint(orders.held)} ${orders.hotNamespaces.join()}`;
    if (this.#measured?.of !== of || nowMs - this.#measured.atMs > this.#environment.settings.rebalanceMs / 4) {
      const objects = Array.from(this.cache.objects('held'), ({ metadata }) => metadata);
      this.#measured = { of, atMs: nowMs, load: this.#meter.measure(orders, objects, nowMs) };
    }
    return { ...this.#measured.load, objects: this.cache.heldCount };
  }

  close(): void {
    this.#closed.abort();
    this.cache.stop();
    this.#announce(false);
  }

  #follow(orders: Orders): void {
    if (orders === this.#orders) return;
    this.#orders = orders;
    this.cache.arrange(orders);
    this.queue.review();
  }

  #raise(fence: Fence | undefined): void {
    if (fence && this.#adoption?.isFor(fence)) return;
    const adoption = (this.#adoption = fence && new Adoption<T>(fence));
    void adoption
      ?.raiseFence(this.#environment, () => this.#adoption === adoption, this.#closed.signal)
      .then(this.#terms.wake);
  }

  #adopt(): void {
    const { member } = this.#terms;
    const { orders } = member;
    const work = isEmpty(orders.adopting) ? undefined : this.#adoption?.work(this.cache);
    if (!work) return;
    const { adopting: territory, generation } = orders;
    for (const item of work.items) this.#enqueue(item, 'backlog');
    this.#environment.emit({ type: 'adopted', territory, generation, resourceVersion: work.resourceVersion });
    member.adopted(orders);
    this.#adoption = undefined;
    this.#follow(member.orders);
  }

  #catchUp(boundary: string, nowMs: number): void {
    const version = this.cache.incomingVersion;
    if (version === undefined || isAtOrPast(version, boundary)) {
      this.#behindSinceMs = undefined;
    } else if (nowMs - (this.#behindSinceMs ??= nowMs) >= WATCH_GRACE_MS) {
      this.cache.relistIncomingBefore(boundary);
    }
  }

  #announce(isAble: boolean): void {
    const { serving, generation } = this.#terms.member.orders;
    const territory = isAble ? serving : nothing(serving.key);
    if (fingerprint(territory) === this.#served) return;
    this.#served = fingerprint(territory);
    this.#environment.emit({ type: 'serving', territory, generation });
    this.queue.review();
  }

  #enqueue(item: WorkItem<T>, lane: 'change' | 'backlog'): void {
    const { name, probes } = this.#environment.settings;
    if (!probes || !item.object || !isProbe(item.object, name)) this.queue.add(item, lane);
  }

  #noteChange({ type, object, source }: Change<T>, version: string): void {
    if (source === 'watch') this.#meter.noteChange(object.metadata, this.#environment.parts.clock.nowMs());
    const item = { metadata: workKey(object.metadata, version), deleted: type === 'deleted', object };
    this.#enqueue(item, source === 'watch' ? 'change' : 'backlog');
  }

  #streamContext(): StreamContext<T> {
    const { client, settings, parts, onError } = this.#environment;
    const { resource, labelSelector, pageSize, stallSeconds } = settings;
    const { takeListTurn, takeReconnectTurn, wake, onFatal } = this.#terms;
    return {
      source: (namespace) =>
        this.fallback.apply(
          parts.wrapSource(createListWatch<T>(client, { resource, namespace, gzip: true }, jsonCodec())),
        ),
      createInformer: (options) =>
        parts.createInformer({
          ...options,
          filtering: 'server',
          // A streaming list cannot be paced: the server cuts off a slow reader.
          list: 'paged',
          labelSelector,
          pageSize,
          stallMs: stallSeconds * 1000,
          backoff: parts.reconnectBackoff,
          clock: parts.clock,
          takeListTurn,
          takeReconnectTurn,
          onListed: wake,
          onForeign: this.fallback.noteForeign,
          onError,
        }),
      onChange: (change, version) => this.#noteChange(change, version),
      onFatal,
    };
  }
}
