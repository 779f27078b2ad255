// A replica's life under one identity: from creating its Lease until it leaves or is evicted.
import { randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { hostname } from 'node:os';
import type { KubeObject } from '../kube/resource.js';
import { Coordinator } from './coordination/coordinator.js';
import { ReconnectTurns } from './coordination/reconnect-turns.js';
import type { Environment } from './environment.js';
import { GapFinder } from './gaps/gap-finder.js';
import { Holdings } from './holdings.js';
import { Member } from './protocol/member.js';
import type { RangeTable } from './protocol/table.js';
import type { ControllerStatus } from './status.js';

const TICKS_PER_LEASE = 40;
const CATCH_UP_TICK_MS = 10;

export class Incarnation<T extends KubeObject> {
  readonly holdings: Holdings<T>;
  readonly #environment: Environment<T>;
  readonly #member: Member;
  readonly #coordinator: Coordinator;
  readonly #gaps: GapFinder<T>;
  readonly #ended = new AbortController();
  #nap = new AbortController();
  #fatal: Error | undefined;
  #table: RangeTable | undefined;

  constructor(environment: Environment<T>) {
    const { settings, parts, client, leases, onError } = environment;
    const { clock } = parts;
    const wake = (): void => this.#nap.abort(null);
    const onFatal = (error: Error): void => void (this.#fatal = error);
    const member = new Member(newIdentity(settings.name), settings, parts.editTable);
    const coordinator = new Coordinator(member, { leases, settings, clock, wake, onError });
    const ended = this.#ended.signal;
    setMaxListeners(0, ended);
    const reconnectTurns = new ReconnectTurns({
      identity: member.identity,
      members: () => coordinator.view?.members.keys() ?? [],
      perSecond: settings.maxReconnectsPerSecond,
      clock,
    });
    this.holdings = new Holdings(environment, {
      member,
      takeListTurn: coordinator.listTurns.take,
      takeReconnectTurn: reconnectTurns.take,
      ended,
      wake,
      onFatal,
    });
    this.#environment = environment;
    this.#member = member;
    this.#coordinator = coordinator;
    this.#gaps = new GapFinder({ client, settings, clock, member, coordinator, cache: this.holdings.cache });
  }

  get status(): ControllerStatus {
    const { identity, table, orders } = this.#member;
    const { cache, queue, fallback } = this.holdings;
    const { view } = this.#coordinator;
    const report = view?.members.get(identity)?.report;
    return {
      identity,
      holdsLease: this.#member.holdsLease(this.#environment.parts.clock.nowMs()),
      table,
      isTableRefused: view?.stored.state === 'invalid',
      selectorGeneration: report?.generation ?? 0,
      held: orders.held,
      isWatching: cache.streams.every(({ informer }) => informer.state === 'watching'),
      objects: cache.heldCount,
      marks: report?.load.marks ?? [],
      queued: queue.depth,
      running: queue.running.length,
      inFallback: fallback.active,
      ...this.#gaps.readings,
    };
  }

  async join(): Promise<void> {
    await this.#coordinator.join();
    this.#environment.emit({ type: 'joined', identity: this.#member.identity });
  }

  /** When `stop` aborts, hands off its ranges and leaves. */
  async serve(stop: AbortSignal): Promise<void> {
    const { settings, leases, emit, onError } = this.#environment;
    const { identity } = this.#member;
    const ended = this.#ended.signal;
    const background = [
      this.#coordinator.watch(ended),
      this.#everyCheck(() => this.holdings.fallback.recheck(leases.source, ended)),
      this.#everyCheck(() => this.#gaps.takeCensus(ended)),
      this.#everyCheck(async () => this.#member.table && this.#gaps.sendProbes(this.#member.table, ended)),
    ];
    try {
      await this.#stepUntil(() => stop.aborted, Infinity);
      this.#member.leave();
      await this.#stepUntil(() => this.#member.mayGo, settings.handoffTimeoutMs);
    } finally {
      this.holdings.close();
      if (!this.#coordinator.evicted) await this.#finishWork();
      this.#ended.abort();
      await Promise.all(background);
      if (!this.#coordinator.evicted) await leases.quit(identity).catch(onError);
      emit({ type: this.#coordinator.evicted ? 'evicted' : 'left', identity });
    }
  }

  async #stepUntil(isDone: () => boolean, timeoutMs: number): Promise<void> {
    const { settings, parts, emit } = this.#environment;
    const { clock } = parts;
    const startMs = clock.nowMs();
    for (let nowMs = startMs; nowMs - startMs < timeoutMs && !isDone(); nowMs = clock.nowMs()) {
      this.#nap = new AbortController();
      this.#coordinator.observe(nowMs);
      if (this.#fatal) throw this.#fatal;
      if (this.#coordinator.evicted) return;
      const { table } = this.#member;
      if (table && table !== this.#table) emit({ type: 'table', table: (this.#table = table) });
      const standing = this.#member.standing(this.holdings.advance(nowMs));
      this.#coordinator.exchange(standing, () => this.holdings.load(nowMs), nowMs);
      const tickMs = this.holdings.isCatchingUp ? CATCH_UP_TICK_MS : settings.leaseMs / TICKS_PER_LEASE;
      await clock.sleep(tickMs, this.#nap.signal).catch(() => undefined);
    }
  }

  // Deleting the Lease lets others start, so work in progress gets what is left of it.
  async #finishWork(): Promise<void> {
    const { clock } = this.#environment.parts;
    while (this.holdings.queue.running.length > 0 && this.#member.holdsLease(clock.nowMs())) {
      await clock.sleep(CATCH_UP_TICK_MS, this.#ended.signal);
    }
  }

  async #everyCheck(check: () => Promise<void>): Promise<void> {
    const { settings, parts, onError } = this.#environment;
    const { signal } = this.#ended;
    for (;;) {
      try {
        await parts.clock.sleep(settings.checkSeconds * 1000, signal);
        await check();
      } catch (error) {
        if (signal.aborted) return;
        onError(error as Error);
      }
    }
  }
}

// The host's name is for people. The random part keeps a restarted Pod from being taken for its former self.
function newIdentity(name: string): string {
  const host = hostname()
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(-16);
  return `${name}-${host}-${randomBytes(5).toString('hex')}`;
}
