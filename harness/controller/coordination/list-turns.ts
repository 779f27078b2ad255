import { mayList, ticketWrites } from '../protocol/list-queue.js';
import type { View, Write } from '../protocol/view.js';

/** One replica's lists, one at a time, each waiting for its place in the budget that all replicas share. */
export class ListTurns {
  readonly #identity: string;
  readonly #budget: number;
  readonly #onChange: () => void;
  #waiting: { ticket: string; admit: () => void }[] = [];
  #issued = 0;

  constructor(identity: string, budget: number, onChange: () => void) {
    this.#identity = identity;
    this.#budget = budget;
    this.#onChange = onChange;
  }

  /** The turn lasts until the function returned is called, or the signal aborts. */
  readonly take = (signal: AbortSignal): Promise<() => void> =>
    new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const ticket = `${this.#identity}-list-${++this.#issued}`;
      const end = (): void => {
        signal.removeEventListener('abort', end);
        this.#waiting = this.#waiting.filter((turn) => turn.ticket !== ticket);
        this.#onChange();
        reject(signal.reason as Error);
      };
      signal.addEventListener('abort', end);
      this.#waiting.push({ ticket, admit: () => resolve(end) });
      this.#onChange();
    });

  advance(view: View): Write[] {
    const [first] = this.#waiting;
    if (first && mayList(view, first.ticket, this.#budget)) first.admit();
    return ticketWrites(view, this.#identity, first?.ticket);
  }
}
