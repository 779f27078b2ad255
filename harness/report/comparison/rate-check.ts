import { sum } from '../../measure/samples.js';
import type { ArmTrial, ComparisonRun } from '../../run/comparison.js';
import type { Role } from '../../scenario/arms.js';
import { checkOf, type Check } from '../assessment.js';
import { countOf, formatNumber, formatValue, listOf } from '../format.js';
import { observations } from './observations.js';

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
    const together = run.layout === 'twins' ? arms : [slow];
    const cause =
      failedWrites(together) ??
      (run.pods && run.cluster?.kind === 'existing'
        ? bottleneckAmongPods(slow, run)
        : `${bottleneck(slow, together, run.host.cores)}. Lower churn.rate, or use a bigger machine.`);
    return [
      `Trial ${index + 1} reached ${formatNumber(slow.steady.achievedRate)} of ${formatNumber(rate)} writes a second. ` +
        `The bottleneck was ${cause}`,
    ];
  });
  const lowest = Math.min(...observations(run).map(({ steady }) => steady.achievedRate));
  return checkOf(
    [...faults, ...lightFaults(run, 'candidate')],
    `At least ${formatNumber(lowest)} of ${formatNumber(rate)} writes a second in every steady phase.`,
  );
}

/**
 * Restarts and storms that had less churn than was planned. That flatters a candidate. In a baseline it can only hide
 * a saving, and a storm that starves writes is what a run is there to find.
 */
export function lightFaults({ trials }: ComparisonRun, role: Role): string[] {
  return trials.flatMap((trial, index) =>
    Object.entries(trial[role]?.faultWrites ?? {})
      .filter(([, { planned, acknowledged }]) => acknowledged + EDGE_WRITES < planned * MIN_SHARE_OF_RATE)
      .map(
        ([phase, { planned, acknowledged, firstFailure }]) =>
          `Trial ${index + 1}: only ${formatNumber(acknowledged)} of ${countOf(planned, 'write')} went through during ` +
          `the ${role}'s ${phase}. ${firstFailure ?? 'The rest fell too far behind to be sent.'}`,
      ),
  );
}

function failedWrites(together: ArmTrial[]): string | undefined {
  const total = (count: keyof ArmTrial['steady']['writes']): number =>
    sum(together.map(({ steady }) => steady.writes[count]));
  const [refused, unknown] = [total('refused'), total('unknown')];
  if (refused + unknown <= total('planned') * (1 - MIN_SHARE_OF_RATE)) return undefined;
  const failures = [
    ...(refused > 0 ? [`refused ${countOf(refused, 'write')}`] : []),
    ...(unknown > 0 ? [`failed or never answered ${countOf(unknown, 'write')}`] : []),
  ];
  const first = together.find(({ steady }) => steady.firstFailure)?.steady.firstFailure;
  return `the API server, which ${listOf(failures)}.${first ? ` ${first}` : ''}`;
}

/** This machine's cores have nothing to do with it. */
function bottleneckAmongPods({ steady }: ArmTrial, { scenario }: ComparisonRun): string {
  const coresEach = steady.otherCores.writers / scenario.churn.writers;
  const usage = `each writer used ${coresEach.toFixed(2)} cores`;
  return coresEach > BUSY_SHARE
    ? `the writers: ${usage}. Raise churn.writers.`
    : `the API server and etcd, or the CPU that the writers' Pods were given: ${usage}. Lower churn.rate, or raise workers.resources.writer.`;
}

/** The share of this machine's cores that the run's busiest steady window used. */
export function busiestShare({ trials, roles, layout, host }: ComparisonRun): number {
  const windows = trials.flatMap((trial) => {
    const arms = roles.flatMap((role) => trial[role] ?? []);
    return arms.map((arm) => coreUsers(arm, layout === 'twins' ? arms : [arm]));
  });
  return Math.max(0, ...windows.map((users) => sum(users.map(([, used]) => used)))) / host.cores;
}

/** Largest first. `together` are the arms that shared the machine during the window. */
function coreUsers({ steady }: ArmTrial, together: ArmTrial[]): [name: string, cores: number][] {
  return Object.entries({
    'the API servers': sum(together.map((arm) => arm.values['apiserver.cpu.steady'] ?? 0)),
    'the replicas': sum(together.map((arm) => arm.values['controller.cpu.steady'] ?? 0)),
    etcd: steady.otherCores.etcd ?? 0,
    'the writer': steady.otherCores.writers,
    'the coordinator': steady.otherCores.coordinator,
  })
    .filter(([, used]) => used > 0)
    .sort(([, a], [, b]) => b - a);
}

function bottleneck(slow: ArmTrial, together: ArmTrial[], cores: number): string {
  const { steady, values } = slow;
  const users = coreUsers(slow, together);
  const usage = `of ${countOf(cores, 'core')}, ${listOf(users.map(([name, used]) => `${name} used ${used.toFixed(2)}`))}`;
  if (sum(users.map(([, used]) => used)) > cores * BUSY_SHARE) return `this machine's CPU: ${usage}`;
  if (steady.otherCores.writers > BUSY_SHARE) return `the writer, which filled a core: ${usage}`;

  const latency = values['write.latency.p99'];
  const waited = latency === undefined ? '' : `p99 write latency was ${formatValue(latency, 'seconds')}; `;
  return `the wait for the API server and etcd, or other work on this machine: ${waited}${usage}`;
}
