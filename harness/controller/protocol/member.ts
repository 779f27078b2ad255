// One replica's side of the ownership protocol: no I/O, no clock and no randomness. It guarantees that
//  - work starts only on what the member owns, has fenced and has listed, and only while its Lease holds;
//  - in a handoff, the old owner's work has ended before the new owner's starts, from a version no older.
import type { EditTable, ProtocolSettings } from './editor.js';
import { movesOf, partOf } from './handoff.js';
import { Liveness, USABLE_LEASE } from './liveness.js';
import { hotNamespaces, ownedBy, territoryOf, type RangeTable } from './table.js';
import { intersect, isEmpty, nothing, subtract, unite, type Territory } from './territory.js';
import { isAtOrPast, newest } from './version.js';
import type { Standing, View, Write } from './view.js';

/** What the protocol asks of the streams and the queue. It is a new object only when something has changed. */
export interface Orders {
  /** The fencing token. */
  generation: number;
  hotNamespaces: string[];
  /** Owned, fenced and listed. */
  held: Territory;
  /** The part of `held` on which work may start. */
  serving: Territory;
  /** To be watched and not yet served: what is owned but not held, and what a handoff would bring. */
  incoming: Territory;
  /** The part of `incoming` that is owned, to be fenced and then reported with `adopted`. */
  adopting: Territory;
}

/** Refuses effects in the territory from before the generation. */
export interface Fence {
  territory: Territory;
  generation: number;
}

/** How the streams and the queue stand against the current orders. */
export interface Progress {
  /** All of `incoming` is listed, and current to at least this version. */
  incomingVersion: string | undefined;
  /** No work is running outside `serving`, and nothing later than this version has been seen. */
  drainedAt: string | undefined;
}

export class Member {
  readonly identity: string;
  readonly #settings: ProtocolSettings;
  readonly #edit: EditTable;
  readonly #liveness: Liveness;
  readonly #sinceMs = { table: 0, membership: 0, release: Infinity };
  #view: View | undefined;
  #table: RangeTable | undefined;
  #orders: Orders;
  #release: { boundary?: string | undefined } | undefined;
  #settledGeneration = 0;
  #leaseEndsMs = -Infinity;
  #leaving = false;

  constructor(identity: string, settings: ProtocolSettings, edit: EditTable) {
    this.identity = identity;
    this.#settings = settings;
    this.#edit = edit;
    this.#liveness = new Liveness(identity, settings.leaseMs);
    this.#orders = this.#ordersFor(nothing(settings.key));
  }

  get orders(): Orders {
    return this.#orders;
  }

  /** The last valid table. An invalid one changes nothing. */
  get table(): RangeTable | undefined {
    return this.#table;
  }

  /** The version that `incoming` must reach, once every old owner has named one. */
  get boundary(): string | undefined {
    const [view, table] = [this.#view, this.#table];
    if (!view || !table?.next) return undefined;
    const givers = movesOf(table).filter(({ to }) => to === this.identity);
    const boundaries = givers.flatMap(({ from }) => partOf(view, table, from)?.boundary ?? []);
    return boundaries.length === givers.length ? newest(boundaries) : undefined;
  }

  /**
   * The fence to raise now. In a handoff it goes up as soon as the old owners have stopped, while the commit is still
   * being agreed. That is safe if the handoff is then aborted, since they resume under a generation later still.
   */
  get fence(): Fence | undefined {
    const { adopting, incoming, generation } = this.#orders;
    if (!isEmpty(adopting)) return { territory: adopting, generation };
    const next = this.#table?.next;
    if (!next || isEmpty(incoming) || this.boundary === undefined) return undefined;
    return { territory: incoming, generation: next.generation };
  }

  /** A member that is leaving may go when it owns nothing, or when there is nobody to hand off to. */
  get mayGo(): boolean {
    const { held, incoming } = this.#orders;
    const others = [...(this.#view?.members ?? [])].filter(([name]) => name !== this.identity);
    return (isEmpty(held) && isEmpty(incoming)) || others.every(([, { report }]) => report.leaving);
  }

  holdsLease(nowMs: number): boolean {
    return nowMs < this.#leaseEndsMs;
  }

  /** Counted from the sending, which is before anyone else can have seen the renewal. */
  renewed(sentAtMs: number): void {
    this.#leaseEndsMs = Math.max(this.#leaseEndsMs, sentAtMs + this.#settings.leaseMs * USABLE_LEASE);
  }

  leave(): void {
    this.#leaving = true;
  }

  observe(view: View, nowMs: number): void {
    const names = (seen?: View): string => [...(seen?.members.keys() ?? [])].sort().join();
    if (names(view) !== names(this.#view)) this.#sinceMs.membership = nowMs;
    this.#view = view;
    this.#liveness.observe(view, nowMs);
    if (view.stored.state !== 'invalid')
      this.#follow(view.stored.state === 'valid' ? view.stored.table : undefined, nowMs);
    if (this.#table?.next) this.#releaseIfWarm(view, this.#table, nowMs);
  }

  /** The fence over `orders.adopting` is raised, and the streams are past everything written before it. */
  adopted(orders: Orders): void {
    if (orders === this.#orders) this.#hold(unite(orders.held, orders.adopting));
  }

  standing({ incomingVersion, drainedAt }: Progress): Standing {
    const standing = { generation: this.#settledGeneration, leaving: this.#leaving };
    const generation = this.#table?.next?.generation;
    if (generation === undefined) return standing;
    if (this.#release) this.#release.boundary ??= drainedAt;
    const { boundary } = this;
    const warm = incomingVersion !== undefined;
    const ready = warm && boundary !== undefined && isAtOrPast(incomingVersion, boundary);
    return { ...standing, handoff: { generation, warm, boundary: this.#release?.boundary, ready } };
  }

  writes(nowMs: number): Write[] {
    const view = this.#view;
    if (!view) return [];
    const evictions = this.#liveness.evictions(view, nowMs);
    // Ranges must not go to a member that is about to be evicted.
    if (evictions.length > 0 || !this.holdsLease(nowMs)) return evictions;
    const { table, membership, release } = this.#sinceMs;
    const ageMs = { table: nowMs - table, membership: nowMs - membership, release: nowMs - release };
    const edited = this.#edit({
      identity: this.identity,
      settings: this.#settings,
      view,
      lastValid: this.#table,
      ageMs,
    });
    const ifVersion = view.stored.state === 'absent' ? undefined : view.stored.version;
    return edited ? [{ type: 'table', table: edited, ifVersion }] : [];
  }

  #follow(table: RangeTable | undefined, nowMs: number): void {
    const before = this.#table;
    this.#table = table;
    if (table?.generation === before?.generation && table?.next?.generation === before?.next?.generation) return;
    this.#sinceMs.table = nowMs;
    this.#sinceMs.release = Infinity;
    this.#release = undefined;
    const { key } = this.#settings;
    // A range granted since the last table seen has had another owner meanwhile, even if this member still holds it.
    const kept =
      table &&
      territoryOf(
        key,
        table,
        (grant) => grant.owner === this.identity && grant.generation <= (before?.generation ?? 0),
      );
    this.#hold(intersect(this.#orders.held, kept ?? nothing(key)));
  }

  #releaseIfWarm(view: View, table: RangeTable, nowMs: number): void {
    const moves = movesOf(table);
    if (!moves.every(({ to }) => partOf(view, table, to)?.warm)) return;
    this.#sinceMs.release = Math.min(this.#sinceMs.release, nowMs);
    if (this.#release || !moves.some(({ from }) => from === this.identity)) return;
    this.#release = {};
    this.#hold(this.#orders.held);
  }

  #hold(held: Territory): void {
    this.#orders = this.#ordersFor(held);
    if (isEmpty(this.#orders.adopting)) this.#settledGeneration = this.#orders.generation;
  }

  #ordersFor(held: Territory): Orders {
    const { key } = this.#settings;
    const table = this.#table;
    const owned = table ? ownedBy(key, table, this.identity) : nothing(key);
    const ownedNext = table?.next ? ownedBy(key, table.next, this.identity) : owned;
    return {
      generation: table?.generation ?? 0,
      hotNamespaces: table ? hotNamespaces(table) : [],
      held,
      serving: this.#release ? intersect(held, ownedNext) : held,
      incoming: subtract(unite(owned, ownedNext), held),
      adopting: subtract(owned, held),
    };
  }
}
