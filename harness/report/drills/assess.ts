import type { DrillResult, DrillRun } from '../../run/drills.js';
import type { Verdict } from '../../run/envelope.js';
import { failures, VERDICT_TONES, worstVerdict, type Assessment, type Check, type Rehearsals } from '../assessment.js';
import { INJECTION_IS_AN_ESTIMATE } from '../comparison/own-controller.js';
import { countOf, formatNumber, listOf } from '../format.js';
import { onCluster } from '../run-blocks.js';
import { endingChecks } from '../validity.js';
import { ownCaveats, ownTable } from './own-controller.js';
import { drillSections, summaryTable } from './sections.js';
import { missedTargets } from './targets.js';

const HEADLINES: Record<Verdict, string> = {
  pass: 'Nothing was lost in the drills',
  fail: 'No: a drill failed',
  inconclusive: 'Not shown: the drills did not finish',
  invalid: 'Not shown: a drill was invalid',
};

/** Only correctness decides. Times depend on the machine, so a missed target is a caveat. */
export function assessDrills(run: DrillRun): Assessment {
  const { drills, planned, controller } = run;
  const endings = endingChecks(run.ending);
  const checks = { ...Object.fromEntries(drills.map((drill) => [drill.name, checkOfDrill(drill)])), ...endings };
  const unfinished = planned.filter((name) => !drills.some((drill) => drill.name === name));
  const verdict = worstVerdict([
    ...drills.map(verdictOfDrill),
    run.ending.state === 'invalid' ? 'invalid' : null,
    unfinished.length > 0 || run.ending.state !== 'completed' ? 'inconclusive' : null,
  ]) as Verdict;
  const writes = drills.reduce((sum, { acknowledgedWrites }) => sum + acknowledgedWrites, 0);
  const { command, selector } = run.scenario.controller;
  const outcome = command
    ? 'every object was delivered to its replica'
    : 'no object was lost and no side effect passed a fence';
  const passed = `In ${countOf(drills.length, 'drill')} and ${countOf(writes, 'write')}, ${outcome}.`;
  const reasons =
    verdict === 'pass'
      ? [passed]
      : [
          ...failures(checks),
          ...(unfinished.length > 0 ? [`The run ended before ${listOf(unfinished)} had finished.`] : []),
        ];
  return {
    title: `Drills of ${controller} ${onCluster(run)}`,
    controller,
    verdict,
    reasons,
    caveats: [
      ...(selector === 'inject' ? [INJECTION_IS_AN_ESTIMATE] : []),
      ...drills.flatMap((drill) => [...missedTargets(drill, run), ...ownCaveats(drill)]),
    ],
    checks,
    answers: { safe: { tone: VERDICT_TONES[verdict], headline: HEADLINES[verdict], sentences: reasons } },
    rehearsals: rehearsalsOf(drills),
    sections: drillSections(run, checks),
    summary: (command ? ownTable : summaryTable)(drills, checks),
    json: { drills: Object.fromEntries(drills.map(({ name, ...drill }) => [name, drill])) },
  };
}

// A fault that misfired does not excuse what was lost all the same.
function verdictOfDrill({ findings, lost, invalid }: DrillResult): Verdict {
  if (findings.length > 0 || lost > 0) return 'fail';
  return invalid === null ? 'pass' : 'invalid';
}

function checkOfDrill(drill: DrillResult): Check {
  const { findings, lost, invalid, liveObjects, acknowledgedWrites } = drill;
  if (verdictOfDrill(drill) === 'pass') {
    return {
      ok: true,
      detail: `All ${countOf(liveObjects, 'object')} ended right, after ${countOf(acknowledgedWrites, 'write')}.`,
    };
  }
  const faults = findings.map(({ kind, detail }) => `[${kind}] ${detail}`);
  return {
    ok: false,
    detail: [...(invalid === null ? [] : [invalid]), ...faults, `Objects lost: ${formatNumber(lost)}.`].join(' '),
  };
}

function rehearsalsOf(drills: DrillResult[]): Rehearsals {
  const rehearsals: Rehearsals = {};
  for (const drill of drills) {
    const verdict = verdictOfDrill(drill);
    if (verdict === 'invalid') continue;
    const steps = { 'gate-off': ['gate-off'], rollout: ['gate-on', 'canary', 'gate-off'] } as const;
    for (const step of drill.name === 'gate-off' || drill.name === 'rollout' ? steps[drill.name] : []) {
      rehearsals[step] = verdict === 'pass' && rehearsals[step] !== false;
    }
  }
  return rehearsals;
}
