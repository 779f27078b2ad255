// The protocol's I/O: it shows a member the Leases, and carries out the member's writes.
import { hasCode } from '../../kube/api-error.js';
import { everything } from '../protocol/territory.js';
import type { Clock } from '../clock.js';
import { Informer } from '../informer.js';
import type { ProtocolSettings } from '../protocol/editor.js';
import type { Member } from '../protocol/member.js';
import { NO_LOAD, type Load, type Standing, type View, type Write } from '../protocol/view.js';
import type { Lease, Leases } from './leases.js';
import { ListTurns } from './list-turns.js';
import { ViewReader } from './view-reader.js';

interface CoordinatorContext {
  leases: Leases;
  settings: ProtocolSettings;
  clock: Clock;
  /** Something has changed, and `exchange` should be called soon. */
  wake: () => void;
  onError: (error: Error) => void;
}

const RENEWALS_PER_LEASE = 4;
const RETRIES_PER_LEASE = 20;

export class Coordinator {
  readonly listTurns: ListTurns;
  view: View | undefined;
  /** The Lease is gone, and with it this identity. */
  evicted = false;
  readonly #member: Member;
  readonly #context: CoordinatorContext;
  readonly #informer: Informer<Lease>;
  readonly #reader: ViewReader;
  /** When each write, by its subject, may be sent again. */
  readonly #notBeforeMs = new Map<string, number>();
  #published = { standing: '', atMs: -Infinity };

  constructor(member: Member, context: CoordinatorContext) {
    const { leases, settings, clock, wake, onError } = context;
    const { leaseMs } = settings;
    this.#member = member;
    this.#context = context;
    this.#reader = new ViewReader(settings.key);
    this.listTurns = new ListTurns(member.identity, settings.maxConcurrentLists, wake);
    this.#informer = new Informer({
      source: leases.source,
      shard: everything('uid'),
      filtering: 'client',
      list: 'paged',
      labelSelector: leases.labelSelector,
      // The member's own renewals keep this watch from ever being quiet.
      stallMs: leaseMs / 2,
      backoff: { initialMs: leaseMs / RETRIES_PER_LEASE, maxMs: leaseMs / 8 },
      clock,
      onChange: wake,
      onError,
    });
  }

  async join(): Promise<void> {
    const sentAtMs = this.#context.clock.nowMs();
    await this.#context.leases.join(this.#member.identity, { generation: 0, leaving: false, load: NO_LOAD });
    this.#member.renewed(sentAtMs);
  }

  /** Call after `join`, so that every view is from after it. */
  watch(signal: AbortSignal): Promise<void> {
    return this.#informer.run(signal);
  }

  observe(nowMs: number): void {
    const { store, resourceVersion } = this.#informer;
    if (resourceVersion === undefined || resourceVersion === this.view?.version) return;
    const before = this.view?.stored;
    const view = (this.view = this.#reader.read(store.values(), resourceVersion));
    if (view.stored.state === 'invalid' && view.stored !== before) {
      const remedy = `Correct the Lease ${this.#context.leases.tableName}, or delete it to start a new table.`;
      this.#context.onError(new Error(`The range table is refused. ${view.stored.reason} ${remedy}`));
    }
    if (!view.members.has(this.#member.identity)) this.evicted = true;
    this.#member.observe(view, nowMs);
  }

  exchange(standing: Standing, measureLoad: () => Load, nowMs: number): void {
    for (const [subject, notBeforeMs] of this.#notBeforeMs) if (nowMs >= notBeforeMs) this.#notBeforeMs.delete(subject);
    this.#renew(standing, measureLoad, nowMs);
    if (!this.view) return;
    for (const write of [...this.#member.writes(nowMs), ...this.listTurns.advance(this.view)]) {
      this.#send(subjectOf(write), () => this.#context.leases.write(write));
    }
  }

  #renew(standing: Standing, measureLoad: () => Load, nowMs: number): void {
    const { leases, settings } = this.#context;
    const published = { standing: JSON.stringify(standing), atMs: nowMs };
    const isDue = nowMs - this.#published.atMs >= settings.leaseMs / RENEWALS_PER_LEASE;
    if (!isDue && published.standing === this.#published.standing) return;
    this.#send('renewal', async () => {
      try {
        await leases.renew(this.#member.identity, { ...standing, load: measureLoad() });
      } catch (error) {
        if (hasCode(error, 404)) this.evicted = true;
        throw error;
      }
      this.#published = published;
      this.#member.renewed(nowMs);
    });
  }

  // A write is not repeated while it is in flight, nor soon after, when the view may not yet show it.
  #send(subject: string, request: () => Promise<void>): void {
    if (this.#notBeforeMs.has(subject)) return;
    const { clock, settings, wake, onError } = this.#context;
    const holdBack = (ms: number): void => {
      this.#notBeforeMs.set(subject, clock.nowMs() + ms);
      wake();
    };
    const retryMs = settings.leaseMs / RETRIES_PER_LEASE;
    this.#notBeforeMs.set(subject, Infinity);
    request().then(
      () => holdBack(subject === 'renewal' ? 0 : retryMs),
      (error: unknown) => {
        // Losing a race is routine.
        if (!hasCode(error, 404, 409)) onError(error as Error);
        holdBack(retryMs);
      },
    );
  }
}

function subjectOf(write: Write): string {
  if (write.type === 'ticket') return `ticket ${write.name}`;
  return write.type === 'table' ? `table ${write.ifVersion ?? ''}` : `delete ${write.name} ${write.ifVersion}`;
}
