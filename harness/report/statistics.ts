// 95% Student's t intervals, with one trial as one sample.
import tQuantile from '@stdlib/stats-base-dists-t-quantile';
import { sum } from '../measure/samples.js';

/** One sample has no spread, and so no `low` or `high`. */
export type Interval = { estimate: number; low: number; high: number } | { estimate: number; low: null; high: null };

export function mean(values: readonly number[]): number {
  return sum(values) / values.length;
}

export function meanInterval(values: readonly number[]): Interval {
  return around(mean(values), varianceOfMean(values), values.length - 1);
}

/** Candidate minus baseline. Paired samples match by position; others get Welch's interval. */
export function differenceInterval(
  baseline: readonly number[],
  candidate: readonly number[],
  paired: boolean,
): Interval {
  if (paired) return meanInterval(candidate.map((value, index) => value - (baseline[index] ?? NaN)));
  const variances = [baseline, candidate].map(varianceOfMean);
  const weights = [baseline, candidate].map((values) => varianceOfMean(values) ** 2 / (values.length - 1));
  return around(mean(candidate) - mean(baseline), sum(variances), sum(variances) ** 2 / sum(weights));
}

/** Candidate over baseline, from the logarithms. Null if a value is zero or less. */
export function ratioInterval(
  baseline: readonly number[],
  candidate: readonly number[],
  paired: boolean,
): Interval | null {
  if (![...baseline, ...candidate].every((value) => value > 0)) return null;
  const { estimate, low, high } = differenceInterval(baseline.map(Math.log), candidate.map(Math.log), paired);
  if (low === null) return { estimate: Math.exp(estimate), low, high };
  return { estimate: Math.exp(estimate), low: Math.exp(low), high: Math.exp(high) };
}

/**
 * How many trials give a fresh run four chances in five of clearing a limit that lies `distance` from the estimate,
 * if `trials` gave `halfWidth`. Null if `most` are not enough.
 */
export function trialsToSettle(trials: number, halfWidth: number, distance: number, most: number): number | null {
  const deviation = (halfWidth * Math.sqrt(trials)) / tQuantile(0.975, trials - 1);
  for (let count = trials + 1; count <= most; count++) {
    const spread = tQuantile(0.975, count - 1) + tQuantile(0.8, count - 1);
    if ((spread * deviation) / Math.sqrt(count) < distance) return count;
  }
  return null;
}

/** NaN for a single value. */
function varianceOfMean(values: readonly number[]): number {
  const centre = mean(values);
  return sum(values.map((value) => (value - centre) ** 2)) / (values.length - 1) / values.length;
}

function around(estimate: number, variance: number, degreesOfFreedom: number): Interval {
  if (Number.isNaN(variance)) return { estimate, low: null, high: null };
  const halfWidth = variance === 0 ? 0 : tQuantile(0.975, degreesOfFreedom) * Math.sqrt(variance);
  return { estimate, low: estimate - halfWidth, high: estimate + halfWidth };
}
