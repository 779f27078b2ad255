import { nowMs } from '../churn/time.js';

export type TracePoint = [atMs: number, total: number];

const INTERVAL_MS = 50;

/** Samples a running total until it is stopped. */
export class Trace implements Disposable {
  readonly #points: TracePoint[] = [];
  readonly #read: () => number | undefined;
  readonly #timer = setInterval(() => this.#sample(), INTERVAL_MS);

  constructor(read: () => number | undefined) {
    this.#read = read;
    this.#sample();
  }

  /** Empty if the total could never be read. */
  stop(): TracePoint[] {
    clearInterval(this.#timer);
    this.#sample();
    return this.#points;
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
  }

  #sample(): void {
    const total = this.#read();
    if (total !== undefined) this.#points.push([nowMs(), total]);
  }
}

/** The total's growth per second between two times, taking it as linear between samples. */
export function rateBetween(points: readonly TracePoint[], fromMs: number, toMs: number): number {
  return ((totalAt(points, toMs) - totalAt(points, fromMs)) / (toMs - fromMs)) * 1000;
}

function totalAt(points: readonly TracePoint[], atMs: number): number {
  const next = points.findIndex(([sampledMs]) => sampledMs >= atMs);
  const [before, after] = [points[next - 1], points[next]];
  if (!before || !after) return (after ?? points.at(-1))?.[1] ?? 0;
  return before[1] + ((after[1] - before[1]) * (atMs - before[0])) / (after[0] - before[0]);
}
