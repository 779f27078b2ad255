// Everything that is concluded from a comparison, before any of it is put into words.
import { InputError } from '../../process/errors.js';
import type { Verdict } from '../../run/envelope.js';
import { effectiveLimits } from '../../scenario/limits.js';
import { overrideScenario } from '../../scenario/load.js';
import { scenarioSchema, type Scenario } from '../../scenario/schema.js';
import { failures, mergeChecks, worstVerdict, type Checks } from '../assessment.js';
import { countOf } from '../format.js';
import { FEWEST_TRIALS } from '../paired.js';
import { validityChecks } from '../validity.js';
import { coverageChecks } from './coverage.js';
import { figuresOf, type Figures } from './figures.js';
import { judge, reasonOf, type Judgement } from './judgement.js';
import { conductChecks } from './own-controller.js';
import { comparisonOf, finishedTrials, type Comparison } from './sides.js';

export interface Findings extends Comparison {
  verdict: Verdict | null;
  reasons: string[];
  checks: Checks;
  figures: Figures;
  judgements: Judgement[];
  trials: number;
  exploratory: boolean;
  /** The scenario with the limits that `judgements` applied, which `--set` may have changed since the run. */
  judged: Scenario;
}

export function findingsOf(comparison: Comparison, overrides: string[]): Findings {
  const { runs, scenario, candidate } = comparison;
  const judged = withLimits(scenario, overrides);
  const trials = finishedTrials(comparison);
  const validity = mergeChecks(runs.map((run) => [run.id, validityChecks(run)]));
  const coverage = { ...coverageChecks(runs), ...conductChecks(runs) };
  const valid = failures(validity).length === 0;
  const figures = figuresOf(comparison, valid);
  const armTrials = comparison.sides.flatMap((side) => side.trials);
  const clockSeconds = Math.max(0, ...armTrials.map(({ clocks }) => clocks?.uncertaintySeconds ?? 0));
  // Processes on one machine share its clock, and the time of a call to them would swamp a ratio of short lags.
  const ratioClockSeconds = runs.some((run) => run.pods) ? clockSeconds : 0;
  const judgements =
    valid && candidate && trials > 0
      ? effectiveLimits(judged).map((bound) =>
          judge(bound, figures[bound.metric], bound.kind === 'maxRatio' ? ratioClockSeconds : clockSeconds),
        )
      : [];

  const losses = failures(coverage);
  const withOutcome = (outcome: Verdict): string[] =>
    judgements
      .filter((each) => each.outcome === outcome && !(each.metric === 'coverage' && losses.length > 0))
      .map(reasonOf);
  const objections: [Verdict, string[]][] = [
    ['invalid', failures(validity)],
    ['fail', [...losses, ...withOutcome('fail'), ...(valid ? pairedFailures(comparison, overrides) : [])]],
    ['inconclusive', [...(valid ? unfinished(comparison) : []), ...withOutcome('inconclusive')]],
  ];
  const objected = worstVerdict(objections.map(([verdict, reasons]) => (reasons.length > 0 ? verdict : null)));
  const approval = candidate
    ? `${countOf(judgements.length, 'limit')} judged and met, every validity check passed, and nothing was lost.`
    : 'The baseline alone was measured, so there is no verdict. Every validity check passed, and nothing was lost.';
  return {
    ...comparison,
    verdict: objected ?? (candidate ? 'pass' : null),
    reasons: objected ? objections.flatMap(([, reasons]) => reasons) : [approval],
    checks: { ...coverage, ...validity },
    figures,
    judgements,
    trials,
    exploratory: trials < FEWEST_TRIALS,
    judged,
  };
}

function withLimits(scenario: Scenario, overrides: string[]): Scenario {
  const stray = overrides.find((override) => !/^\s*limits[.=]/.test(override));
  if (stray !== undefined) {
    throw new InputError(
      `--set ${stray}: only limits can change after a run, such as --set limits.apiserver.cpu.steady.maxRatio=1.05.`,
    );
  }
  if (overrides.length === 0) return scenario;
  // The rest of a saved scenario has been run already, and need not meet today's rules for new input.
  const { limits } = overrideScenario(scenarioSchema.parse({ limits: scenario.limits }), overrides);
  return { ...scenario, limits };
}

/** Stopping when the figures look good would make a pass too likely, so a run that was cut short cannot pass. */
function unfinished({ sides, runs }: Comparison): string[] {
  return runs.flatMap((run) => {
    const done = Math.min(...sides.filter((side) => side.run === run).map(({ trials }) => trials.length));
    if (done >= run.scenario.trials || run.ending.state === 'failed') return [];
    const how = run.ending.state === 'interrupted' ? 'was interrupted' : 'stopped';
    return [
      `The run ${how} after ${done} of ${countOf(run.scenario.trials, 'trial')}. A complete run would settle it.`,
    ];
  });
}

/** Setting a run against another baseline must not undo what its own live one showed. */
function pairedFailures({ paired, run }: Comparison, overrides: string[]): string[] {
  if (paired || run.roles.length < 2) return [];
  return findingsOf(comparisonOf(run), overrides)
    .judgements.filter(({ outcome }) => outcome === 'fail')
    .map((judgement) => `Against its own live baseline: ${reasonOf(judgement)}`);
}
