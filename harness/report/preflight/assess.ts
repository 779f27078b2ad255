import type { Canary, Filtering } from '../../run/canary.js';
import type { PreflightRun } from '../../run/preflight.js';
import { failures, VERDICT_TONES, type Assessment } from '../assessment.js';
import type { Block, Section, Text } from '../document.js';
import { checksTable, commandBlock, onCluster, runFacts } from '../run-blocks.js';
import { endingChecks } from '../validity.js';
import { advise } from './advice.js';
import { judgeCanary, type CanaryVerdict } from './canary-verdict.js';
import { equalRangesTable, loadSection, proposedSelectors } from './load-section.js';

const NOT_ASKED: CanaryVerdict = { outcome: 'inconclusive', reasons: ['The run ended before every server was asked.'] };
const HEADLINES = { pass: 'Yes, on', fail: 'No, not on', inconclusive: 'Not shown for' };

/** The verdict is the canary's. The survey of load only advises. */
export function assessPreflight(run: PreflightRun): Assessment {
  const { canary, load, resource } = run;
  const { outcome, reasons } = canary ? judgeCanary(canary) : NOT_ASKED;
  const endings = endingChecks(run.ending);
  const checks = { canary: { ok: outcome === 'pass', detail: reasons.join(' ') }, ...endings };
  const advice = load && advise(load);
  const headline = `${HEADLINES[outcome]} ${run.cluster?.name ?? 'the cluster'}`;
  const overview: Section = {
    title: `Preflight of ${resource}`,
    blocks: [
      { type: 'facts', facts: runFacts(run) },
      ...(canary ? serverBlocks(canary) : []),
      checksTable(checks),
      commandBlock([run]),
    ],
  };
  return {
    title: `Preflight of ${resource} ${onCluster(run)}`,
    verdict: outcome === 'pass' && Object.keys(endings).length > 0 ? 'inconclusive' : outcome,
    reasons: [...reasons, ...failures(endings)],
    caveats: canary?.standIn ? [`There were no ${resource} to try a watch on, so ${canary.standIn} stood in.`] : [],
    checks,
    answers: { available: { tone: VERDICT_TONES[outcome], headline, sentences: reasons } },
    sections: [overview, ...(advice ? [loadSection(load, advice, resource)] : [])],
    ...(load && load.total.objects > 0 && { summary: equalRangesTable(load) }),
    json: { canary, load, advice: advice && { ...advice, selectors: proposedSelectors(load, advice.key) } },
  };
}

function serverBlocks({ servers }: Canary): Block[] {
  const status = (filtering: Filtering): Text => ({
    status: filtering,
    tone: ({ filtered: 'good', ignored: 'bad', unproven: 'unsure' } as const)[filtering],
  });
  const rows = servers.map(({ name, version, gate, acknowledged, list, watch }) => [
    { code: name },
    version,
    gate === null ? 'not shown' : gate ? 'on' : 'off',
    acknowledged ? 'yes' : 'no',
    status(list),
    status(watch),
  ]);
  return [{ type: 'table', columns: ['API server', 'Version', 'Gate', 'shardInfo', 'List', 'Watch'], rows }];
}
