// A figure that both arms gave in each of several trials, for the runs that are not comparisons.
import type { Role } from '../scenario/arms.js';
import type { Unit } from '../scenario/metrics.js';
import type { Text } from './document.js';
import { formatChange, formatRange, formatValue } from './format.js';
import { differenceInterval, meanInterval, ratioInterval, type Interval } from './statistics.js';

/** A run with fewer is exploratory. */
export const FEWEST_TRIALS = 5;

export interface PairedFigure extends Record<Role, Interval> {
  ratio: Interval | null;
  difference: Interval;
}

/** Undefined unless every trial has it for both arms. */
export function pairedFigure<Measured>(
  trials: readonly Record<Role, Measured>[],
  read: (measured: Measured) => number | null | undefined,
): PairedFigure | undefined {
  const samples = (role: Role): number[] => trials.flatMap((trial) => read(trial[role]) ?? []);
  const [before, after] = [samples('baseline'), samples('candidate')];
  if (trials.length === 0 || before.length + after.length < 2 * trials.length) return undefined;
  return {
    baseline: meanInterval(before),
    candidate: meanInterval(after),
    ratio: ratioInterval(before, after, true),
    difference: differenceInterval(before, after, true),
  };
}

/** Four cells: each arm, the change, and its interval. */
export function pairedCells({ baseline, candidate, ratio }: PairedFigure, unit: Unit): Text[] {
  return [
    formatValue(baseline.estimate, unit),
    formatValue(candidate.estimate, unit),
    ratio ? formatChange(ratio.estimate) : '',
    ratio ? formatRange(ratio, formatChange) || 'none' : '',
  ];
}
