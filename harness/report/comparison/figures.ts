import { METRIC_NAMES, METRICS, type MetricName, type Unit } from '../../scenario/metrics.js';
import { differenceInterval, mean, ratioInterval, type Interval } from '../statistics.js';
import type { Comparison, Side } from './sides.js';

/** A machine's speed drifts by this factor between runs, and no interval within a run can see it. */
export const DRIFT_FACTOR = 1.5;
/** A twin takes half of the writes, and its restart and storm see no others, so these say nothing against a lone server's. */
const LAYOUT_BOUND = METRIC_NAMES.filter((name) => /^(apiserver\.cpu|restart)\.|storm/.test(name));

interface Sample {
  mean: number;
  values: number[];
}

/** One metric, as report.json gives it. */
export interface Figure {
  unit: Unit;
  baseline: Sample | null;
  candidate: Sample | null;
  /** Candidate over baseline. */
  ratio: Interval | null;
  /** Candidate minus baseline. */
  difference: Interval | null;
  /** Timed in separate runs, so the machine's drift is in the ratio. */
  unpaired: boolean;
  /** Why a value or the comparison is lacking, in any trial. */
  unavailable: string | null;
}
export type Figures = Record<MetricName, Figure>;

/** An invalid run keeps its values, and compares nothing. */
export function figuresOf(comparison: Comparison, valid: boolean): Figures {
  return Object.fromEntries(METRIC_NAMES.map((name) => [name, figureOf(name, comparison, valid)])) as Figures;
}

/** The ratio's interval, with room for drift where the figure is unpaired. */
export function decisiveRatio({ ratio, unpaired }: Figure): Interval | null {
  if (!unpaired || !ratio || ratio.low === null) return ratio;
  return { estimate: ratio.estimate, low: ratio.low / DRIFT_FACTOR, high: ratio.high * DRIFT_FACTOR };
}

function figureOf(name: MetricName, { baseline, candidate, sides, paired }: Comparison, valid: boolean): Figure {
  const { unit, comparison, timed } = METRICS[name];
  const gap = sides.flatMap(({ trials }) => trials).find(({ values }) => values[name] === undefined);
  const figure: Figure = {
    unit,
    baseline: sampleOf(baseline, name),
    candidate: sampleOf(candidate, name),
    ratio: null,
    difference: null,
    unpaired: timed && !paired,
    unavailable: gap ? (gap.unavailable[name] ?? 'it was not recorded') : null,
  };
  if (!valid || !baseline || !candidate || !figure.baseline || !figure.candidate) return figure;
  if (baseline.run.layout !== candidate.run.layout && LAYOUT_BOUND.includes(name)) {
    return {
      ...figure,
      unavailable: 'one run had twin servers, which share the writes, and the other had a lone server',
    };
  }

  const [before, after] = paired ? pairs(baseline, candidate, name) : [figure.baseline.values, figure.candidate.values];
  if (before.length === 0) return figure;
  return {
    ...figure,
    ratio: comparison === 'ratio' ? ratioInterval(before, after, paired) : null,
    difference: differenceInterval(before, after, paired),
  };
}

function sampleOf(side: Side | undefined, name: MetricName): Sample | null {
  const values = side?.trials.flatMap((trial) => trial.values[name] ?? []) ?? [];
  return values.length > 0 ? { mean: mean(values), values } : null;
}

/** The trials in which both arms have the metric. */
function pairs(baseline: Side, candidate: Side, name: MetricName): [number[], number[]] {
  const matched = (side: Side, other: Side): number[] =>
    side.trials.flatMap(({ values }, index) =>
      other.trials[index]?.values[name] === undefined ? [] : (values[name] ?? []),
    );
  return [matched(baseline, candidate), matched(candidate, baseline)];
}
