import { sum } from '../../measure/samples.js';
import { ARMS } from '../../scenario/arms.js';
import { failures, type Answer, type Assessment } from '../assessment.js';
import { countOf, formatDuration, listOf } from '../format.js';
import { labelOf } from './effects.js';
import type { Findings } from './findings.js';
import type { Judgement } from './judgement.js';
import { conductChecks } from './own-controller.js';
import { worthAnswer } from './worth.js';

/** `drilled`: another run in the report speaks for this controller's safety. */
export function answersOf(findings: Findings, drilled: boolean): Assessment['answers'] {
  return { worth: worthAnswer(findings), safe: safeAnswer(findings, drilled), available: availableAnswer(findings) };
}

function safeAnswer({ verdict, checks, sides, judgements, run, runs }: Findings, drilled: boolean): Answer {
  const misconduct = failures(conductChecks(runs)).map((failure) => failure.split('\n')[0] ?? '');
  if (misconduct.length > 0) return { tone: 'bad', headline: 'No: the controller failed', sentences: misconduct };
  if (checks.coverage?.ok === false) {
    return { tone: 'bad', headline: 'No: the audit found faults', sentences: [checks.coverage.detail] };
  }
  if (verdict === 'invalid') {
    return { tone: 'unsure', headline: 'Unknown', sentences: ['The run is invalid, so it vouches for nothing.'] };
  }
  const named = (outcome: Judgement['outcome']): string =>
    listOf([...new Set(judgements.filter((each) => each.outcome === outcome).map(({ metric }) => labelOf(metric)))]);
  const sharded = sides.findLast(({ arm }) => ARMS[arm].filtering === 'server')?.trials ?? [];
  const events = sum(sharded.map(({ audit }) => audit.eventsAudited));
  const observed = formatDuration(sum(sharded.map(({ observedSeconds }) => observedSeconds)));
  const sentences =
    sharded.length === 0
      ? ['No finished trial used server-side sharding.']
      : [
          `Nothing was lost among ${countOf(events, 'event')} in ${observed} of sharded watching, through ` +
            `${countOf(sharded.length, 'forced relist storm')}.`,
          ...(drilled
            ? []
            : ['Resharding, failover and a half-finished rollout were not tested; "shardbench drill" does that.']),
          ...(run.controller.builtIn
            ? ["This speaks for the server and shardbench's own controller, not for yours."]
            : ['That means delivered to a replica. What the controller did with each object was not checked.']),
        ];
  if (named('fail')) return { tone: 'bad', headline: `No: over the limit on ${named('fail')}`, sentences };
  if (sharded.length === 0) return { tone: 'neutral', headline: 'Not tested', sentences };
  if (verdict !== 'pass')
    return { tone: 'unsure', headline: 'Nothing was lost, but the cost is not settled', sentences };
  if (run.scenario.controller.selector === 'inject') {
    return {
      tone: 'unsure',
      headline: 'The cost is within limits, but the controller is not shown to work sharded',
      sentences,
    };
  }
  const costJudged = judgements.some(({ metric }) => metric.startsWith('apiserver.cpu.'));
  return costJudged
    ? { tone: 'good', headline: 'Yes, as far as tested', sentences }
    : { tone: 'unsure', headline: "Nothing was lost, but the API server's cost was not judged", sentences };
}

function availableAnswer({ run, checks, sides }: Findings): Answer {
  const remedy = '"shardbench preflight" asks every API server of the target cluster.';
  if (run.cluster?.kind !== 'existing') {
    return { tone: 'neutral', headline: 'Not tested', sentences: [`This run did not touch it. ${remedy}`] };
  }
  const { name } = run.cluster;
  const selector = checks['selector-honoured'];
  if (selector?.ok === false) return { tone: 'bad', headline: `No, not on ${name}`, sentences: [selector.detail] };
  if (selector)
    return { tone: 'good', headline: `Yes, on the servers of ${name} that this run reached`, sentences: [remedy] };
  const gateOff = sides.at(-1)?.trials.some(({ servers }) => servers.some(({ gate }) => gate === false));
  return gateOff
    ? { tone: 'unsure', headline: 'Not yet', sentences: [`The gate is off on ${name}.`] }
    : { tone: 'neutral', headline: 'Not tested', sentences: ['No replica sent a selector.', remedy] };
}
