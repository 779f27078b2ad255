import type { Clock } from '../clock.js';

interface Context {
  identity: string;
  /** The replicas, as last seen. */
  members: () => Iterable<string>;
  perSecond: number;
  clock: Clock;
}

/**
 * Keeps one replica to its share of a rate for all. Connections are mostly lost when the server is, so this asks it
 * nothing: the replicas go in the order of their names, and each leaves time for all the others before it goes again.
 */
export class ReconnectTurns {
  readonly #context: Context;
  #notBeforeMs = -Infinity;

  constructor(context: Context) {
    this.#context = context;
  }

  readonly take = (signal: AbortSignal): Promise<void> => {
    const { identity, members, perSecond, clock } = this.#context;
    const names = [...new Set([identity, ...members()])].sort();
    const [nowMs, stepMs] = [clock.nowMs(), 1000 / perSecond];
    const atMs = Math.max(this.#notBeforeMs, nowMs + names.indexOf(identity) * stepMs);
    this.#notBeforeMs = atMs + names.length * stepMs;
    return clock.sleep(atMs - nowMs, signal);
  };
}
