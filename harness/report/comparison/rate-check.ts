import type { ArmTrial, ComparisonRun } from '../../run/comparison.js';
import { checkOf, type Check } from '../assessment.js';
import { countOf, formatNumber, formatValue, listOf } from '../format.js';
import { observations } from './observations.js';
import { sum } from '../statistics.js';

export const MIN_SHARE_OF_RATE = 0.95;
/** A write or two may fall on either side of a window's edge, which matters at low rates. */
export const EDGE_WRITES = 3;
export const BUSY_SHARE = 0.85;

export function rateAchieved(run: ComparisonRun): Check {
  const { rate } = run.scenario.churn;
  const faults = run.trials.flatMap((trial, index) => {
    const arms = run.roles.flatMap((role) => trial[role] ?? []);
    const slow = arms.find(
      ({ steady }) => steady.achievedRate + EDGE_WRITES / steady.seconds < rate * MIN_SHARE_OF_RATE,
    );
    if (!slow) return [];
    const cause = bottleneck(slow, run.layout === 'twins' ? arms : [slow], run.host.cores);
    return [
      `Trial ${index + 1} reached ${formatNumber(slow.steady.achievedRate)} of ${formatNumber(rate)} writes a second. ` +
        `The bottleneck was ${cause}. Lower churn.rate, or use a bigger machine.`,
    ];
  });
  const lowest = Math.min(...observations(run).map(({ steady }) => steady.achievedRate));
  return checkOf(faults, `At least ${formatNumber(lowest)} of ${formatNumber(rate)} writes a second in every trial.`);
}

/** `together` are the arms that shared the machine during the window. */
function bottleneck({ steady, values }: ArmTrial, together: ArmTrial[], cores: number): string {
  const { planned, refused } = steady.writes;
  if (refused > planned * (1 - MIN_SHARE_OF_RATE)) return `the API server, which refused ${countOf(refused, 'write')}`;

  const users = Object.entries({
    'the API servers': sum(together.map((arm) => arm.values['apiserver.cpu.steady'] ?? 0)),
    'the replicas': sum(together.map((arm) => arm.values['controller.cpu.steady'] ?? 0)),
    etcd: steady.otherCores.etcd ?? 0,
    'the writer': steady.otherCores.writers,
    'the coordinator': steady.otherCores.coordinator,
  })
    .filter(([, used]) => used > 0)
    .sort(([, a], [, b]) => b - a);
  const usage = `of ${countOf(cores, 'core')}, ${listOf(users.map(([name, used]) => `${name} used ${used.toFixed(2)}`))}`;
  if (sum(users.map(([, used]) => used)) > cores * BUSY_SHARE) return `this machine's CPU: ${usage}`;
  if (steady.otherCores.writers > BUSY_SHARE) return `the writer, which filled a core: ${usage}`;

  const latency = values['write.latency.p99'];
  const waited = latency === undefined ? '' : `p99 write latency was ${formatValue(latency, 'seconds')}; `;
  return `the wait for the API server and etcd, or other work on this machine: ${waited}${usage}`;
}
