import { createHistogram } from 'node:perf_hooks';

const MICROSECONDS = 1e6;

/** Any number of durations in fixed memory. Each is rounded up, by at most a microsecond or a thousandth of itself. */
export class Histogram {
  readonly #microseconds = createHistogram({ figures: 3 });

  /** Clocks that disagree can make a short duration negative. */
  add(seconds: number): void {
    this.#microseconds.record(Math.max(1, Math.ceil(seconds * MICROSECONDS)));
  }

  /** In seconds, by nearest rank. Undefined with no samples. */
  percentile(fraction: number): number | undefined {
    const { count } = this.#microseconds;
    if (count === 0) return undefined;
    // Node would round the rank to the nearest, which can leave out the worst sample.
    return this.#microseconds.percentile((100 * Math.ceil(fraction * count)) / count) / MICROSECONDS;
  }
}
