import { countOf, formatValue } from '../format.js';
import { DRIFT_FACTOR } from './figures.js';
import { findingsOf, type Findings } from './findings.js';
import { changesAfterTheRun, departuresFromDefaults } from './limit-changes.js';
import { ownCaveats } from './own-controller.js';
import { BUSY_SHARE, busiestShare, lightFaults } from './rate-check.js';
import { savedBaselineCaveats } from './saved-baseline.js';
import { comparisonOf } from './sides.js';

export function caveatsOf(findings: Findings): string[] {
  if (findings.verdict === 'invalid' || findings.trials === 0) return [];
  return [
    ownCaveats,
    unjudgedServer,
    idleLoad,
    fullMachine,
    lightBaseline,
    changedLimits,
    fewTrials,
    separateRuns,
    savedBaselineCaveats,
  ].flatMap((caveats) => caveats(findings));
}

function unjudgedServer({ candidate, figures, judgements }: Findings): string[] {
  const { baseline: before, candidate: after } = figures['apiserver.cpu.steady'];
  const measured = (candidate ? after : before) !== null;
  const removed = candidate && !judgements.some(({ metric }) => metric.startsWith('apiserver.cpu.'));
  if (measured && !removed) return [];
  const facts = [
    ...(measured ? [] : ['The API server was not measured.']),
    ...(removed ? ["The limits on the API server's CPU were removed."] : []),
  ];
  return [`${facts.join(' ')} This ${measured ? 'verdict' : 'report'} says nothing about what the API server pays.`];
}

function idleLoad({ run, figures }: Findings): string[] {
  const idleCores = run.cluster?.idleCores;
  const steady = figures['apiserver.cpu.steady'].baseline;
  if (idleCores === undefined || !steady) return [];
  return [
    `With no load from this run the API servers used ${formatValue(idleCores, 'cores')}, against ` +
      `${formatValue(steady.mean, 'cores')} in the baseline. That idle load dilutes every percentage of their CPU.`,
  ];
}

function fullMachine({ runs }: Findings): string[] {
  const share = Math.max(0, ...runs.filter(({ cluster }) => cluster?.kind !== 'existing').map(busiestShare));
  if (share <= BUSY_SHARE) return [];
  return [
    `Steady churn used up to ${Math.min(100, Math.round(100 * share))}% of this machine's cores, so event lag and ` +
      'write latency include waiting for them. Lower churn.rate, or use a bigger machine.',
  ];
}

function lightBaseline({ baseline }: Findings): string[] {
  const [first, ...others] = baseline ? lightFaults(baseline.run, 'baseline') : [];
  if (!first) return [];
  const times = others.length > 0 ? `, ${others.length + 1} times` : '';
  return [
    `The baseline did not keep up the write rate in a restart or storm${times}, so its costs there are a floor. ${first}`,
  ];
}

function changedLimits(findings: Findings): string[] {
  const late = changesAfterTheRun(findings);
  if (late.length > 0) {
    const original = findingsOf(findings, []).verdict ?? 'none';
    return [
      `Limits were changed after the run: ${late.join('; ')}. With the run's own limits the verdict is ${original}.`,
    ];
  }
  const departures = findings.candidate ? departuresFromDefaults(findings).length : 0;
  return departures > 0 ? [`This run departs from the defaults in ${countOf(departures, 'limit')}.`] : [];
}

function fewTrials({ exploratory, trials }: Findings): string[] {
  return exploratory
    ? [`This run is exploratory: ${countOf(trials, 'trial')}, where an approval needs five or more.`]
    : [];
}

function separateRuns({ paired, runs }: Findings): string[] {
  if (paired) return [];
  const ownVerdicts = runs
    .filter(({ roles }) => roles.length > 1)
    .map((run) => {
      const verdict = findingsOf(comparisonOf(run), []).verdict ?? 'none';
      return `Run ${run.id} holds both arms itself, which is better evidence. Its own paired verdict is ${verdict}.`;
    });
  return [
    "The arms come from separate runs, so the intervals are Welch's. CPU and latency are unpaired, and decide only " +
      `beyond a factor of ${DRIFT_FACTOR}.`,
    ...ownVerdicts,
  ];
}
