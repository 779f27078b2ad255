import type { ArmTrial, ComparisonRun } from '../../run/comparison.js';
import type { ArmName } from '../../scenario/arms.js';

/** One arm in one trial. */
export interface Observation extends ArmTrial {
  arm: ArmName;
  /** Opens a sentence: "Trial 2, server-side". */
  place: string;
}

export function observations(run: ComparisonRun): Observation[] {
  return run.trials.flatMap((trial, index) =>
    run.roles.flatMap((role) => {
      const arm = run.scenario[role];
      const observed = trial[role];
      return observed ? [{ ...observed, arm, place: `Trial ${index + 1}, ${arm}` }] : [];
    }),
  );
}
