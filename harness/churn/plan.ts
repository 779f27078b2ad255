import { WRITE_TYPES, type WriteType } from './ledger.js';
import type { Random } from './random.js';
import type { Workload } from './workload.js';

/** Which write comes next, and through which server. Any stretch of it has the mix, evenly split between servers. */
export class WritePlan {
  readonly #mix: Workload['mix'];
  readonly #totalWeight: number;
  readonly #targets: number;
  readonly #random: Random;
  readonly #credit = { create: 0, update: 0, delete: 0 };
  readonly #rounds: Record<WriteType, number[]> = { create: [], update: [], delete: [] };

  constructor(mix: Workload['mix'], targets: number, random: Random) {
    this.#mix = mix;
    this.#totalWeight = mix.create + mix.update + mix.delete;
    this.#targets = targets;
    this.#random = random;
  }

  nextType(): WriteType {
    let next: WriteType = 'update';
    for (const type of WRITE_TYPES) this.#credit[type] += this.#mix[type];
    for (const type of WRITE_TYPES) if (this.#credit[type] > this.#credit[next]) next = type;
    this.#credit[next] -= this.#totalWeight;
    return next;
  }

  // In a fixed order, one server would always get the write that follows a create, and with it a bias.
  nextTarget(type: WriteType): number {
    const round = this.#rounds[type];
    if (round.length === 0) for (let target = 0; target < this.#targets; target++) round.push(target);
    return takeRandom(round, this.#random) as number;
  }
}

/** Removes and returns a random element, in constant time. */
export function takeRandom<T>(items: T[], random: Random): T | undefined {
  const index = Math.floor(random() * items.length);
  const taken = items[index];
  const last = items.pop();
  if (index < items.length) items[index] = last as T;
  return taken;
}
