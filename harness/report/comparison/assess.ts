import { metricsOf } from '../../scenario/metrics.js';
import type { Assessment, Rehearsals } from '../assessment.js';
import { capitalised } from '../format.js';
import { onCluster } from '../run-blocks.js';
import { answersOf } from './answers.js';
import { caveatsOf } from './caveats.js';
import { chartsSection } from './charts-section.js';
import { HEADLINES } from './effects.js';
import { findingsOf } from './findings.js';
import { highlightsOf } from './highlights.js';
import { changesAfterTheRun } from './limit-changes.js';
import { ownSections, ownSummary } from './own-controller.js';
import { rolloutSection } from './rollout-section.js';
import { savedBaselineFigures } from './saved-baseline.js';
import type { Comparison } from './sides.js';
import { evidenceSection, limitsSection, measurementsSection, metricsTable } from './tables.js';
import { testedSection } from './tested-section.js';

/** `joined` are the report's other runs, already stripped of whatever they cannot vouch for. */
export function assessComparison(comparison: Comparison, overrides: string[], joined: Assessment[]): Assessment {
  const findings = findingsOf(comparison, overrides);
  const { run, sides, verdict, reasons, checks, trials } = findings;
  // Two columns side by side claim a saving as surely as a ratio does.
  const showsFigures = verdict !== 'invalid' && trials > 0;
  const arms = sides.map(({ arm }) => arm).reverse();
  const drilled = joined.some(({ answers }) => answers.safe && answers.safe.tone !== 'neutral');
  const figureSections = showsFigures
    ? [
        limitsSection(findings),
        chartsSection(findings),
        rolloutSection(findings, rehearsalsOf(joined)),
        measurementsSection(findings),
        ...ownSections(findings),
      ]
    : [];
  return {
    title: `${capitalised(arms.join(' against '))}${arms.length > 1 ? '' : ' alone'}, for ${run.controller.name} ${onCluster(run)}`,
    verdict,
    reasons,
    caveats: caveatsOf(findings),
    highlights: showsFigures ? highlightsOf(findings) : [],
    checks,
    answers: answersOf(findings, drilled),
    sections: [testedSection(findings), ...figureSections, evidenceSection(findings)],
    summary: showsFigures ? metricsTable(findings, [...HEADLINES.keys(), 'event.lag.p99'], false) : undefined,
    json: {
      arms: Object.fromEntries(sides.map(({ role, arm }) => [role, arm])),
      trials,
      exploratory: findings.exploratory,
      paired: findings.paired,
      limits: findings.judgements,
      limitsChangedAfterRun: changesAfterTheRun(findings),
      metrics: Object.fromEntries(metricsOf(run.scenario).map((name) => [name, findings.figures[name]])),
      ownController: ownSummary(findings),
      savedBaseline: run.savedBaseline ? { id: run.savedBaseline.id, metrics: savedBaselineFigures(findings) } : null,
    },
  };
}

/** A step that failed in any run has failed. */
function rehearsalsOf(joined: Assessment[]): Rehearsals {
  const tried = joined.flatMap(({ rehearsals = {} }) => Object.entries(rehearsals));
  return Object.fromEntries(tried.sort(([, a], [, b]) => Number(b) - Number(a)));
}
