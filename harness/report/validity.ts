// Whether a run measured what it claims to. Lost objects are not in question here: they fail a run that is valid.
import { sum } from '../measure/samples.js';
import type { ComparisonRun } from '../run/comparison.js';
import type { Ending } from '../run/envelope.js';
import { ARMS } from '../scenario/arms.js';
import { checkOf, type Check, type Checks } from './assessment.js';
import { countOf, formatNumber } from './format.js';
import { observations, type Observation } from './comparison/observations.js';
import { rateAchieved } from './comparison/rate-check.js';
import { equalWork } from './comparison/work-check.js';

/** Judges the trials so far, so it may be called while the run goes on. A check with no evidence yet is left out. */
export function validityChecks(run: ComparisonRun): Checks {
  const observed = observations(run);
  // A controller's failure fails the run, and does not make it invalid.
  const ending = run.ending.state === 'failed' ? {} : endingChecks(run.ending);
  if (observed.length === 0) return ending;
  const sharded = observed.filter(({ arm }) => ARMS[arm].filtering === 'server');
  return {
    'gate-state': gateState(observed),
    ...(sharded.length > 0 && { 'selector-honoured': selectorHonoured(sharded) }),
    'rate-achieved': rateAchieved(run),
    'equal-work': equalWork(run),
    'no-unplanned-restart': noUnplannedRestart(observed),
    'storm-forced': stormForced(observed),
    'ledger-agrees': ledgerAgrees(observed),
    ...ending,
  };
}

/** The check that a run of any kind failed by ending as it did, if any. */
export function endingChecks(ending: Ending): Checks {
  if (ending.state === 'invalid') return { [ending.check]: { ok: false, detail: ending.reason } };
  if (ending.state === 'failed') {
    return Object.fromEntries(ending.findings.map(({ kind, detail }) => [kind, { ok: false, detail }]));
  }
  if (ending.state === 'could-not-run') return { 'ran-to-the-end': { ok: false, detail: ending.reason } };
  return {};
}

function gateState(observed: Observation[]): Check {
  const faults = observed.flatMap(({ arm, place, servers }) =>
    servers
      .filter(({ gate }) => gate === !ARMS[arm].gate)
      .map(
        ({ name, gate }) => `${place}: the gate is ${gate ? 'on' : 'off'} on ${name}, and this arm needs the opposite.`,
      ),
  );
  return checkOf(
    faults,
    isPartlyUnread(observed)
      ? "Not confirmed: some servers' metrics could not be read. None contradicted its arm."
      : "Every server's own metrics showed the gate as its arm needs it.",
  );
}

function selectorHonoured(sharded: Observation[]): Check {
  const faults = sharded.flatMap(({ place, filtering: { objectsReceived, foreignObjects, acknowledgedPages } }) => {
    if (objectsReceived === 0) return [`${place}: the replicas received nothing, so no filtering was seen.`];
    if (foreignObjects === 0) return [];
    const cause =
      acknowledgedPages > 0
        ? 'It acknowledged the selector on lists and still sent them, as 1.36 does on watches with the watch cache off.'
        : 'It never acknowledged the selector, as when the gate is off or the server is older than 1.36.';
    return [
      `${place}: the server ignored the shard selector. ${formatNumber(foreignObjects)} of ` +
        `${countOf(objectsReceived, 'object')} received were outside the replica's range. ${cause}`,
    ];
  });
  const received = sum(sharded.map(({ filtering }) => filtering.objectsReceived));
  const acknowledged = sum(sharded.map(({ filtering }) => filtering.acknowledgedPages));
  const echo =
    acknowledged > 0
      ? `${countOf(acknowledged, 'list page')} carried shardInfo.`
      : 'No response carried shardInfo, which is normal for streaming lists and custom resources.';
  return checkOf(faults, `All ${countOf(received, 'object')} received hashed into the replica's own range. ${echo}`);
}

function noUnplannedRestart(observed: Observation[]): Check {
  const faults = observed.flatMap(({ place, servers }) =>
    servers.filter(({ restarted }) => restarted).map(({ name }) => `${place}: ${name} restarted during the trial.`),
  );
  return checkOf(
    faults,
    isPartlyUnread(observed)
      ? "Not confirmed: some servers' metrics could not be read. None of the others restarted."
      : 'No API server restarted during a trial.',
  );
}

function isPartlyUnread(observed: Observation[]): boolean {
  return observed.some(({ servers }) => servers.length === 0 || servers.some(({ gate }) => gate === null));
}

function stormForced(observed: Observation[]): Check {
  const faults = observed
    .filter(({ storm, replicas }) => storm.expired < replicas.length)
    .map(({ place, storm, replicas }) => `${place}: only ${storm.expired} of ${replicas.length} replicas got a 410.`);
  const early = observed.some(({ own }) => own?.findings.some(({ kind }) => kind === 'relist-without-410'));
  return checkOf(
    faults,
    `In every storm, every replica ${early ? 'listed again, some before they got a' : 'got a real'} 410.`,
  );
}

function ledgerAgrees(observed: Observation[]): Check {
  const faults = observed.flatMap(({ place, audit }) =>
    audit.findings
      .filter(({ kind, count }) => kind === 'ledger-mismatch' && count > 0)
      .map(
        ({ count, examples }) =>
          `${place}: the server and the writer's ledger disagree on ${countOf(count, 'object')}, so the audit has ` +
          `nothing firm to go by: ${examples.slice(0, 3).join('; ')}.`,
      ),
  );
  return checkOf(faults, "The server's own list matched the writer's ledger.");
}
