import type { ListRequest } from '../../measure/list-latency.js';
import { MIN_P99_SAMPLES } from '../../scenario/loadtest-schema.js';
import { metricsOf } from '../../scenario/metrics.js';
import type { Scenario } from '../../scenario/schema.js';
import type { Stage, StagedArm } from './stage.js';

const LISTS_PER_TRIAL = 3;

export function timedLists(scenario: Scenario): number {
  return metricsOf(scenario).includes('list.latency.p99') ? MIN_P99_SAMPLES : LISTS_PER_TRIAL;
}

/** Seconds for each of a few lists, one at a time, as the arm's replicas send them. Trials move round the replicas. */
export async function measureLists(
  { writer, rig }: Stage,
  { fleet }: StagedArm,
  trialIndex: number,
): Promise<number[]> {
  const { requests } = fleet;
  const count = timedLists(rig.scenario);
  const seconds: number[] = [];
  for (let list = 0; list < count; list++) {
    seconds.push(await writer.timeList(requests[(trialIndex * count + list) % requests.length] as ListRequest));
  }
  return seconds;
}
