import { sum } from '../../measure/samples.js';
import type { Audit, ComparisonRun } from '../../run/comparison.js';
import { checkOf, type Checks } from '../assessment.js';
import { countOf, formatNumber } from '../format.js';
import { observations } from './observations.js';

type Finding = Audit['findings'][number];

const MEANINGS: Record<Exclude<Finding['kind'], 'ledger-mismatch'>, string> = {
  missing: 'live objects in no store',
  stale: 'objects held at an old version',
  'not-deleted': 'deleted objects still held',
  overlap: 'objects in more than one store',
  'lost-event': 'events that an unbroken watch skipped',
};

/** What the audit holds against the controller. */
export function losses({ findings }: Audit): string[] {
  return findings.flatMap(({ kind, count, examples }) => {
    if (kind === 'ledger-mismatch' || count === 0) return [];
    const instances = examples.length > 0 ? `, such as ${examples.slice(0, 2).join(' and ')}` : '';
    return [`${MEANINGS[kind]} (${kind}): ${formatNumber(count)}${instances}`];
  });
}

/** The one check whose failure is the controller's, and so fails a run without making it invalid. */
export function coverageChecks(runs: ComparisonRun[]): Checks {
  const observed = runs.flatMap(observations);
  if (observed.length === 0) return {};
  const faults = observed.flatMap(({ place, audit, values: { coverage = 1 } }) => {
    const found = losses(audit);
    if (found.length === 0 && coverage < 1) found.push(`coverage was ${coverage}`);
    return found.length > 0 ? [`${place}: ${found.join('; ')}.`] : [];
  });
  const events = sum(observed.map(({ audit }) => audit.eventsAudited));
  const healthy =
    'Every live object was in exactly one store at its last version, no deleted one remained, and none of ' +
    `${countOf(events, 'audited event')} was skipped.`;
  return { coverage: checkOf(faults, healthy) };
}
