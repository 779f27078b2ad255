import { sum } from '../../measure/samples.js';
import type { FaultWrites } from '../../run/comparison.js';
import type { Stage, StagedArm } from './stage.js';

/** Keeps the scenario's writes going while `action` runs; with an arm, only its share, through its server. */
export async function underChurn<Result>(
  { writer, rig, arms }: Stage,
  action: () => Promise<Result>,
  only?: StagedArm,
): Promise<{ result: Result; writes: FaultWrites }> {
  const ratePerSecond = rig.scenario.churn.rate / (only ? arms.length : 1);
  const churning = writer.churn({ ratePerSecond, target: only?.target });
  const [result, { planned, outcomes, firstFailure }] = await Promise.all([
    action().finally(() => writer.stop()),
    churning,
  ]);
  const acknowledged = sum(outcomes.map((counts) => counts.acknowledged));
  return { result, writes: { planned, acknowledged, firstFailure } };
}
