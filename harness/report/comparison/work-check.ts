// Fewer bytes are a saving only if both arms had the same work, and every replica kept up with it.
import { sum } from '../../measure/samples.js';
import type { ArmTrial, ComparisonRun } from '../../run/comparison.js';
import { ARMS } from '../../scenario/arms.js';
import { checkOf, type Check } from '../assessment.js';
import { countOf, formatNumber } from '../format.js';
import { observations, type Observation } from './observations.js';
import { EDGE_WRITES } from './rate-check.js';

const MAX_DISAGREEMENT = 0.05;
const MIN_SHARE_OF_EVENTS = 0.9;
/** A shard that is due this many events gets none by chance less than once in 10^13 windows. */
const EVENTS_SURELY_SEEN = 30;

export function equalWork(run: ComparisonRun): Check {
  const unequal = run.trials.flatMap(({ baseline, candidate }, index) =>
    baseline && candidate ? disagreements(baseline, candidate).map((fault) => `Trial ${index + 1}: ${fault}`) : [],
  );
  const equal = run.roles.length > 1 ? 'Both arms had the same objects and writes, and every' : 'Every';
  return checkOf(
    [...unequal, ...observations(run).flatMap((each) => stalls(each, run.scenario.churn.hot?.share ?? 0))],
    `${equal} replica kept up with its events.`,
  );
}

function disagreements(baseline: ArmTrial, candidate: ArmTrial): string[] {
  const amounts: [what: string, read: (arm: ArmTrial) => number, slack: number][] = [
    ['writes a second', ({ steady }) => steady.achievedRate, (2 * EDGE_WRITES) / baseline.steady.seconds],
    // Twins share one achieved rate, and a server that fails its own writes spends little CPU on them.
    [
      'writes a second accepted by its own servers',
      ({ steady }) => steady.writes.acknowledged / steady.seconds,
      (2 * EDGE_WRITES) / baseline.steady.seconds,
    ],
    // Arms that take turns churn for different lengths of time, which an uneven mix turns into different counts.
    ['objects', ({ audit }) => audit.liveObjects, writesBetween(baseline, candidate)],
  ];
  return amounts.flatMap(([what, read, slack]) => {
    const [a, b] = [read(baseline), read(candidate)];
    if (Math.abs(a - b) <= Math.max(a, b) * MAX_DISAGREEMENT + slack) return [];
    return [`the baseline had ${formatNumber(a)} ${what} and the candidate ${formatNumber(b)}.`];
  });
}

function writesBetween(a: ArmTrial, b: ArmTrial): number {
  return Math.abs(a.observedSeconds - b.observedSeconds) * a.steady.achievedRate + EDGE_WRITES;
}

function stalls({ arm, place, steady, replicas, audit, own }: Observation, hotShare: number): string[] {
  const writes = steady.achievedRate * steady.seconds;
  const behind = (who: string, events: number): string[] =>
    events + EDGE_WRITES >= writes * MIN_SHARE_OF_EVENTS
      ? []
      : [
          `${place}: ${who} received only ${countOf(events, 'event')} for ${countOf(Math.round(writes), 'write')}. ` +
            'Falling behind lowers bytes and CPU, so they cannot be compared. Lower the load, or use a quieter machine.',
        ];
  // The user's controller may split the objects in a way of its own, such as by label.
  const splitsItself = own && replicas.some(({ objects }) => objects < audit.liveObjects * MIN_SHARE_OF_EVENTS);
  if (ARMS[arm].filtering === 'client' && !splitsItself) {
    return replicas.flatMap(({ steadyEvents }, index) => behind(`replica ${index}`, steadyEvents));
  }
  const allObjects = sum(replicas.map(({ objects }) => objects));
  const silent = replicas.flatMap(({ objects, steadyEvents }, index) =>
    steadyEvents === 0 && (writes * (1 - hotShare) * objects) / allObjects >= EVENTS_SURELY_SEEN
      ? [`${place}: replica ${index} holds ${countOf(objects, 'object')} and received no event, so it had stalled.`]
      : [],
  );
  return [...silent, ...behind('the replicas', sum(replicas.map(({ steadyEvents }) => steadyEvents)))];
}
