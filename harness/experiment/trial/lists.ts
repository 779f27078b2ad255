import type { ListRequest } from '../../measure/list-latency.js';
import type { Stage, StagedArm } from './stage.js';

export const LISTS_PER_TRIAL = 3;

/** Seconds for each of a few lists, one at a time, as the arm's replicas send them. Trials move round the replicas. */
export async function measureLists({ writer }: Stage, { fleet }: StagedArm, trialIndex: number): Promise<number[]> {
  const { requests } = fleet;
  const seconds: number[] = [];
  for (let list = 0; list < LISTS_PER_TRIAL; list++) {
    seconds.push(
      await writer.timeList(requests[(trialIndex * LISTS_PER_TRIAL + list) % requests.length] as ListRequest),
    );
  }
  return seconds;
}
