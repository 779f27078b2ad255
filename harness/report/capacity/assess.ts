import { sum } from '../../measure/samples.js';
import type { CapacityRun, Window } from '../../run/capacity.js';
import { checkOf, failures, type Assessment, type Checks } from '../assessment.js';
import { losses } from '../comparison/coverage.js';
import type { Section } from '../document.js';
import { countOf } from '../format.js';
import { checksTable, commandBlock, onCluster, runFacts } from '../run-blocks.js';
import { endingChecks } from '../validity.js';
import { forecastPart } from './forecast-part.js';
import { pointsOf } from './forecast.js';
import { limitPart } from './limit-part.js';
import { stormsPart } from './storms-part.js';
import { sweepPart } from './sweep-part.js';
import { describeLoad, describeWire } from '../load-wording.js';

/** A capacity run judges nothing, unless it is invalid or objects were lost. */
export function assessCapacity(run: CapacityRun): Assessment {
  const windows = windowsOf(run);
  const validity = { ...(windows.length > 0 && validityChecks(run, windows)), ...endingChecks(run.ending) };
  const lost = windows.flatMap((window) => losses(window.audit).map((loss) => `${placeOf(window)}: ${loss}.`));
  const kept = `No object or event was lost at any of ${countOf(windows.length, 'audit')}.`;
  const checks = { ...validity, ...(windows.length > 0 && { coverage: checkOf(lost, kept) }) };
  const verdict = failures(validity).length > 0 ? 'invalid' : lost.length > 0 ? 'fail' : null;
  const parts = verdict ? [] : [sweepPart, limitPart, forecastPart, stormsPart].flatMap((part) => part(run) ?? []);
  const sentences = parts.flatMap((part) => part.sentences);
  const unfinished = run.ending.state === 'completed' || run.ending.state === 'invalid' ? [] : [UNFINISHED];
  return {
    title: `Capacity of ${run.scenario.candidate} against ${run.scenario.baseline} ${onCluster(run)}`,
    verdict,
    reasons: [...failures(checks), ...sentences],
    caveats: [...unfinished, ...parts.flatMap(({ caveats }) => caveats)],
    checks,
    answers: {},
    sections: [...parts.map(({ section }) => section), conditions(run, checks, sentences)],
    summary: parts.flatMap(({ summary }) => summary ?? []),
    json: { capacity: Object.fromEntries(parts.flatMap(({ json }) => Object.entries(json))) },
  };
}

const UNFINISHED = 'The capacity run did not finish. The same command resumes it.';

function windowsOf({ sweep, probes, calibrations, storms }: CapacityRun): Window[] {
  return [
    ...sweep.flat().flatMap((pair) => Object.values(pair)),
    ...probes,
    ...calibrations.flatMap(pointsOf),
    ...storms.flatMap(({ windows }) => windows),
  ];
}

function validityChecks({ storms }: CapacityRun, windows: Window[]): Checks {
  const mismatches = windows
    .filter(({ audit }) => audit.findings.some(({ kind, count }) => kind === 'ledger-mismatch' && count > 0))
    .map((window) => `${placeOf(window)}: the server and the writer's ledger disagree.`);
  const shapes = storms.flatMap((trial) => trial.shapes);
  const unforced = shapes.filter(({ evidence, replicas }) => evidence.expired < replicas);
  return {
    // A window that breaks one of these two ends the run, and the ending's check then takes its place.
    'gate-state': { ok: true, detail: "No server's own metrics contradicted its arm." },
    'selector-honoured': { ok: true, detail: 'No sharded replica received an object from outside its range.' },
    'ledger-agrees': checkOf(mismatches, "The server's own list matched the writer's ledger."),
    ...(shapes.length > 0 && {
      'storm-forced': checkOf(
        unforced.map(({ shape }) => `In a ${shape} storm, not every replica got a 410.`),
        `All ${sum(shapes.map(({ replicas }) => replicas))} relists followed a real 410.`,
      ),
    }),
  };
}

function placeOf({ arm, load }: Window): string {
  return `${arm} with ${describeLoad(load)}`;
}

function conditions(run: CapacityRun, checks: Checks, sentences: string[]): Section {
  const { scenario, cluster, resumes } = run;
  const replicas =
    scenario.controller.mode === 'light'
      ? 'light watchers, which read only identities and give no controller CPU or memory'
      : 'a process each, which decodes every object';
  return {
    title: 'The capacity run',
    blocks: [
      { type: 'list', items: sentences },
      {
        type: 'facts',
        facts: [
          ...runFacts(run),
          ...(resumes ? [['Resumes', { code: resumes }] satisfies [string, unknown]] : []),
          ['Replicas', replicas],
          ['Wire', describeWire(scenario)],
        ],
      },
      { type: 'list', items: cluster?.differences ?? [] },
      checksTable(checks),
      commandBlock([run]),
    ],
  };
}
