import type { ObjectMeta } from '../kube/resource.js';
import { takeRandom } from './plan.js';
import type { Random } from './random.js';

export type Member = Pick<ObjectMeta, 'namespace' | 'name' | 'uid'>;

/** The objects that exist and have no write in flight. */
export class Population {
  readonly #idle: Member[];
  readonly #random: Random;
  readonly #waiting: ((member: Member | undefined) => void)[] = [];
  #expected = 0;

  constructor(members: readonly Member[], random: Random) {
    this.#idle = [...members];
    this.#random = random;
  }

  /** Waits if all are busy. Gives undefined when none is left, and none is on its way back. */
  take(): Promise<Member | undefined> | Member | undefined {
    if (this.#idle.length === 0 && this.#expected > 0) return new Promise((resolve) => this.#waiting.push(resolve));
    const member = takeRandom(this.#idle, this.#random);
    if (member) this.#expected++;
    return member;
  }

  /** Announces a create. Like a `take`, it must be followed by a `release`. */
  expect(): void {
    this.#expected++;
  }

  /** Without a member, the object is gone or its state is unknown. */
  release(member: Member | undefined): void {
    const waiter = member && this.#waiting.shift();
    if (waiter) {
      waiter(member);
      return;
    }
    if (member) this.#idle.push(member);
    if (--this.#expected === 0) for (const starved of this.#waiting.splice(0)) starved(undefined);
  }
}
