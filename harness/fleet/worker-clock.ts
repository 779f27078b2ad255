import { nowMs } from '../churn/time.js';

const ROUND_TRIPS = 8;

/**
 * Turns a worker's time stamps into the coordinator's. A worker reads its clock somewhere between a call and its
 * answer, so each round trip bounds the offset on both sides, however uneven the way there and back.
 */
export class WorkerClock {
  /** How far the worker's clock is ahead. */
  offsetMs = 0;
  /** The most by which `offsetMs` can have been wrong at any check. */
  uncertaintyMs = 0;
  readonly #read: () => Promise<number>;
  #isSet = false;

  constructor(read: () => Promise<number>) {
    this.#read = read;
  }

  /** The first check sets the offset. Later ones show drift, as uncertainty. Never call it in a measured window. */
  async check(): Promise<void> {
    let [low, high] = [-Infinity, Infinity];
    for (let trip = 0; trip < ROUND_TRIPS; trip++) {
      const sentMs = nowMs();
      const theirsMs = await this.#read();
      low = Math.max(low, theirsMs - nowMs());
      high = Math.min(high, theirsMs - sentMs);
    }
    // Where the clocks may well agree, as on one machine, a correction would only add noise.
    if (!this.#isSet && (low > 0 || high < 0)) this.offsetMs = (low + high) / 2;
    this.#isSet = true;
    this.uncertaintyMs = Math.max(this.uncertaintyMs, this.offsetMs - low, high - this.offsetMs);
  }

  ours(theirsMs: number): number {
    return theirsMs - this.offsetMs;
  }

  span<Timed extends { startMs: number; endMs: number }>(timed: Timed): Timed {
    return { ...timed, startMs: this.ours(timed.startMs), endMs: this.ours(timed.endMs) };
  }
}
