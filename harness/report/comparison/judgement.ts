// A limit passes when its whole interval is on the good side, and fails when all of it is on the bad side.
import type { Verdict } from '../../run/envelope.js';
import type { Bound } from '../../scenario/limits.js';
import { METRICS, type MetricName } from '../../scenario/metrics.js';
import { capitalised, formatChange, formatInterval, formatSizeOfChange, formatValue } from '../format.js';
import { meanInterval, trialsToSettle, type Interval } from '../statistics.js';
import { decisiveRatio, DRIFT_FACTOR, type Figure } from './figures.js';

/** Advice never leads to a run that would be labelled exploratory. */
const FEWEST_ADVISED = 6;
const MOST_TRIALS = 200;
/** These start on one process's clock, and end on another's. */
const ACROSS_CLOCKS: MetricName[] = ['event.lag.p99', 'bystander.lag.p99', 'restart.recovery', 'storm.recovery'];

export interface Judgement extends Bound {
  outcome: Exclude<Verdict, 'invalid'>;
  /** In the limit's terms: a ratio, or the metric's unit. */
  measured: Interval | null;
  /** For an inconclusive outcome: why, and what would settle it. */
  remedy: string | null;
}

/** `clockSeconds` is how far the workers' clocks may have put a time out. */
export function judge(bound: Bound, figure: Figure, clockSeconds = 0): Judgement {
  const byRatio = bound.kind === 'maxRatio';
  const measured = byRatio ? figure.ratio : candidateInterval(bound, figure);
  const unsettled = (remedy: string): Judgement => ({ ...bound, outcome: 'inconclusive', measured, remedy });
  const lacking = `Measure it, or remove the limit with --set limits.${bound.metric}=null.`;

  const interval = byRatio ? decisiveRatio(figure) : measured;
  if (!interval) return unsettled(`${absence(figure)} ${lacking}`);
  if (byRatio && interval.low === null) {
    return unsettled(`One trial has no interval. ${freshRun(FEWEST_ADVISED)}`);
  }
  const [low, high] = [interval.low ?? interval.estimate, interval.high ?? interval.estimate];
  const sides = (slackSeconds: number): boolean[] => {
    const [lowest, highest] = byRatio
      ? [low * ratioShift(figure, -slackSeconds), high * ratioShift(figure, slackSeconds)]
      : [low - slackSeconds, high + slackSeconds];
    return bound.kind === 'min'
      ? [lowest >= bound.value, highest < bound.value]
      : [highest <= bound.value, lowest > bound.value];
  };
  const [allGood, allBad] = sides(ACROSS_CLOCKS.includes(bound.metric) ? clockSeconds : 0);
  if (allBad) return { ...bound, outcome: 'fail', measured, remedy: null };
  // The trials that lack a value may be the ones in which it was worst.
  if (figure.unavailable) return unsettled(`Some trials lack it: ${clause(figure.unavailable)}. ${lacking}`);
  if (allGood) return { ...bound, outcome: 'pass', measured, remedy: null };
  if (sides(0).includes(true)) {
    return unsettled(
      `The workers' clocks are known only to ${formatValue(clockSeconds, 'seconds')}. Run from nearer the cluster.`,
    );
  }
  if (byRatio && figure.unpaired) {
    return unsettled(
      `Timed in separate runs, it decides only beyond a factor of ${DRIFT_FACTOR}. ` +
        'A paired run (shardbench bench) would settle it.',
    );
  }
  return unsettled(moreTrials(bound, figure.candidate?.values.length ?? 0, interval.estimate, high));
}

export function describeBound({ metric, kind, value }: Bound): string {
  if (kind === 'maxRatio') {
    if (value === 1) return 'no worse';
    return value < 1 ? `at least ${formatSizeOfChange(value)} less` : `at most ${formatSizeOfChange(value)} more`;
  }
  return `${kind === 'max' ? 'at most' : 'at least'} ${formatValue(value, METRICS[metric].unit)}`;
}

export function formatMeasured({ metric, kind }: Bound): (value: number) => string {
  return kind === 'maxRatio' ? formatChange : (value) => formatValue(Math.max(0, value), METRICS[metric].unit);
}

/** Why a limit did not pass. */
export function reasonOf(judgement: Judgement): string {
  const { metric, measured, outcome, remedy } = judgement;
  const subject = capitalised(METRICS[metric].label);
  const limit = `its limit (${metric}: ${describeBound(judgement)})`;
  const value = measured ? ` It measured ${formatInterval(measured, formatMeasured(judgement))}.` : '';
  return outcome === 'fail'
    ? `${subject} broke ${limit}.${value}`
    : `${subject} is not shown to meet ${limit}.${value} ${remedy ?? ''}`;
}

/** The factor by which a ratio moves if the candidate's times are longer by `seconds`, and the baseline's shorter. */
function ratioShift({ baseline, candidate }: Figure, seconds: number): number {
  if (!baseline || !candidate) return 1;
  return Math.max(0, 1 + seconds / candidate.mean) / Math.max(0, 1 - seconds / baseline.mean);
}

/** A count of faults is judged by its worst trial: good trials do not make up for it. */
function candidateInterval({ metric, kind }: Bound, { candidate }: Figure): Interval | null {
  if (!candidate) return null;
  if (METRICS[metric].comparison === 'ratio') return meanInterval(candidate.values);
  return { estimate: (kind === 'min' ? Math.min : Math.max)(...candidate.values), low: null, high: null };
}

function absence({ baseline, candidate, unavailable }: Figure): string {
  if (unavailable) return `It is unavailable: ${clause(unavailable)}.`;
  return baseline && candidate ? 'A value of zero leaves its ratio undefined.' : 'It has no samples.';
}

function moreTrials({ kind, value }: Bound, trials: number, estimate: number, high: number): string {
  const scale = kind === 'maxRatio' ? Math.log : (plain: number) => plain;
  const needed = trialsToSettle(
    trials,
    scale(high) - scale(estimate),
    Math.abs(scale(value) - scale(estimate)),
    MOST_TRIALS,
  );
  // Adding trials to a run until it passes would make a pass too likely.
  return needed === null
    ? `It is so near the limit that ${MOST_TRIALS} trials would not settle it: use a quieter machine or a longer steadySeconds.`
    : freshRun(Math.max(needed, FEWEST_ADVISED));
}

function freshRun(trials: number): string {
  return `A fresh run with about ${trials} trials (--set trials=${trials}) should settle it.`;
}

function clause(reason: string): string {
  return reason.replace(/\.$/, '');
}
