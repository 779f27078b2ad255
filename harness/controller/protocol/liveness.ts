// No time is ever compared between machines. A Lease has ended when this member has seen it unchanged for long
// enough, by its own monotonic clock. Even then, only a deletion on condition of that version ends it.
import type { View, Write } from './view.js';

// These are fractions of a Lease's duration, from its last renewal. The holder stops well before it can be evicted,
// since clocks may run at different rates. Eviction leaves time to pass its ranges on before the duration is over.
export const USABLE_LEASE = 0.77;
const EVICTABLE_LEASE = 0.85;
const LOST_CONTACT = 0.6;

export class Liveness {
  readonly #identity: string;
  readonly #leaseMs: number;
  #seen = new Map<string, { version: string; sinceMs: number }>();

  constructor(identity: string, leaseMs: number) {
    this.#identity = identity;
    this.#leaseMs = leaseMs;
  }

  observe({ members }: View, nowMs: number): void {
    const ownVersion = members.get(this.#identity)?.version;
    const isBack = !this.#isInContact(nowMs) && ownVersion !== this.#seen.get(this.#identity)?.version;
    // What cut this member off may have cut off all the others, so each gets a whole lease to come back.
    const before = isBack ? undefined : this.#seen;
    this.#seen = new Map(
      [...members].map(([name, { version }]) => {
        const seen = before?.get(name);
        return [name, seen?.version === version ? seen : { version, sinceMs: nowMs }];
      }),
    );
  }

  evictions({ members }: View, nowMs: number): Write[] {
    if (!this.#isInContact(nowMs)) return [];
    return [...this.#seen]
      .filter(([name, { sinceMs }]) => nowMs - sinceMs >= (members.get(name)?.durationMs ?? Infinity) * EVICTABLE_LEASE)
      .map(([name, { version }]) => ({ type: 'delete', name, ifVersion: version }));
  }

  // Seeing its own renewals come back proves that both the server and the watch work.
  #isInContact(nowMs: number): boolean {
    const own = this.#seen.get(this.#identity);
    return own !== undefined && nowMs - own.sinceMs < this.#leaseMs * LOST_CONTACT;
  }
}
