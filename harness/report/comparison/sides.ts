// Which trials stand for the baseline and which for the candidate, in one run or across two.
import { overLongerStorm } from '../../measure/longer-storm.js';
import { InputError } from '../../process/errors.js';
import type { ArmTrial, ComparisonRun } from '../../run/comparison.js';
import type { ArmName, Role } from '../../scenario/arms.js';
import type { Scenario } from '../../scenario/schema.js';
import { differencesBetween } from '../matching.js';

export interface Side {
  role: Role;
  arm: ArmName;
  /** The arm's name, and its role too where both sides ran the same arm. */
  label: string;
  run: ComparisonRun;
  trials: ArmTrial[];
}

export interface Comparison {
  runs: ComparisonRun[];
  /** The run that describes the conditions and sets the limits. */
  run: ComparisonRun;
  /** Names the arms that are compared. */
  scenario: Scenario;
  paired: boolean;
  sides: Side[];
  baseline: Side | undefined;
  candidate: Side | undefined;
}

export function comparisonOf(first: ComparisonRun, second?: ComparisonRun): Comparison {
  if (!second)
    return assemble(
      [first],
      first,
      first.roles.map((role) => sideOf(first, role)),
    );

  const differences = differencesBetween(first, second);
  if (differences.length > 0) {
    const lines = differences.map((difference) => `\n  ${difference}`).join('');
    throw new InputError(`${first.id} and ${second.id} cannot be compared. They differ in more than the arm:${lines}`);
  }
  const reversed = first.roles.includes('candidate') && !second.roles.includes('candidate');
  const [before, after] = reversed ? [second, first] : [first, second];
  return assemble([before, after], after, overEqualStorms([sideOf(before, 'baseline'), sideOf(after, 'candidate')]));
}

/** A run of one arm offers that arm, whichever role it is asked to play. */
function sideOf(run: ComparisonRun, role: Role): Omit<Side, 'label'> {
  const played = run.roles.includes(role) ? role : (run.roles[0] ?? role);
  return { role, arm: run.scenario[played], run, trials: run.trials.flatMap((trial) => trial[played] ?? []) };
}

function overEqualStorms(sides: Omit<Side, 'label'>[]): Omit<Side, 'label'>[] {
  const longest = Math.max(...sides.flatMap(({ trials }) => trials.map(({ storm }) => storm.windowSeconds)));
  const extended = (trial: ArmTrial, { layout }: ComparisonRun): ArmTrial => {
    const totals = overLongerStorm<undefined>(trial.values, longest - trial.storm.windowSeconds, layout === 'twins');
    return { ...trial, values: { ...trial.values, ...totals } };
  };
  return sides.map((side) => ({ ...side, trials: side.trials.map((trial) => extended(trial, side.run)) }));
}

function assemble(runs: ComparisonRun[], run: ComparisonRun, unlabelled: Omit<Side, 'label'>[]): Comparison {
  const sameArm = unlabelled[0]?.arm === unlabelled[1]?.arm;
  const sides = unlabelled.map((side) => ({ ...side, label: sameArm ? `${side.arm} (${side.role})` : side.arm }));
  const baseline = sides.find(({ role }) => role === 'baseline');
  const candidate = sides.find(({ role }) => role === 'candidate');
  const scenario = { ...run.scenario, ...Object.fromEntries(sides.map(({ role, arm }) => [role, arm])) };
  return { runs, run, scenario, paired: runs.length === 1, sides, baseline, candidate };
}

export function finishedTrials({ sides }: Comparison): number {
  return Math.min(...sides.map(({ trials }) => trials.length));
}
