import { ARMS, replicaCount } from '../../scenario/arms.js';
import type { MetricName } from '../../scenario/metrics.js';
import type { Rehearsals, RolloutStep } from '../assessment.js';
import type { Block, Inline, Section, Text } from '../document.js';
import { capitalised, formatNumber, formatValue, listOf } from '../format.js';
import { labelOf } from './effects.js';
import type { Findings } from './findings.js';
import { formatMeasured } from './judgement.js';
import { largestReplica } from './tables.js';

const STEPS: Record<RolloutStep, Text> = {
  'gate-on': ['Rollout 1: turn on ', { code: 'ShardedListAndWatch' }, ' on every API server.'],
  canary: ['Rollout 2: run the canary, ', { code: 'shardbench preflight' }, ', until every server passes.'],
  'selectors-on': 'Rollout 3: have the replicas send their selectors.',
  'selectors-off': 'Rollback 1: have the replicas stop sending selectors.',
  'gate-off': 'Rollback 2: turn the gate off.',
};

export function rolloutSection(findings: Findings, rehearsals: Rehearsals): Section {
  const title = 'Rollout and rollback';
  const { candidate, checks } = findings;
  if (!candidate || ARMS[candidate.arm].filtering !== 'server') return { title, blocks: [] };

  const tried: Rehearsals = {
    ...rehearsals,
    'selectors-on': checks.coverage?.ok === true && rehearsals['selectors-on'] !== false,
  };
  return {
    title,
    blocks: [
      {
        type: 'paragraph',
        text: 'The feature is alpha and off by default. A server without the gate ignores the selector and sends everything, so keep to this order.',
      },
      {
        type: 'table',
        columns: ['Step', 'In this report'],
        rows: Object.entries(STEPS).map(([step, text]) => [text, rehearsal(tried[step as RolloutStep])]),
      },
      { type: 'heading', text: 'What to watch' },
      { type: 'table', columns: ['Signal', 'In this run', 'Roll back at'], rows: thresholds(findings) },
      ...withoutTheGate(findings),
    ],
  };
}

function rehearsal(wentWell: boolean | undefined): Inline {
  if (wentWell === undefined) return { status: 'Not tested', tone: 'neutral' };
  return wentWell ? { status: 'Tested', tone: 'good' } : { status: 'Failed', tone: 'bad' };
}

function thresholds({ judgements, figures }: Findings): Text[][] {
  const limits = judgements.map((judgement) => {
    const { metric, kind, value, measured } = judgement;
    const format = formatMeasured(judgement);
    const threshold =
      kind === 'maxRatio'
        ? `above ${value === 1 ? '' : `${formatNumber(value * 100)}% of `}today's`
        : `${kind === 'max' ? 'above' : 'below'} ${format(value)}`;
    return [capitalised(labelOf(metric)), measured ? format(measured.estimate) : 'not measured', threshold];
  });
  const alarms: [MetricName, string][] = [
    ['fallback.rate', 'any: a server is not filtering'],
    ['apiserver.rejected', "above today's"],
  ];
  return [
    ...limits,
    ...alarms
      .filter(([name]) => !judgements.some(({ metric }) => metric === name))
      .map(([name, threshold]) => {
        const { candidate, unit } = figures[name];
        return [capitalised(labelOf(name)), candidate ? formatValue(candidate.mean, unit) : 'not measured', threshold];
      }),
  ];
}

/** An unsharded baseline's replica already bears what a sharded one would get from a server that stops filtering. */
function withoutTheGate({ baseline, figures, scenario }: Findings): Block[] {
  const lead = { strong: 'If the gate goes off, every replica gets everything.' };
  if (!baseline || ARMS[baseline.arm].filtering === 'server') {
    return [{ type: 'paragraph', text: [lead, ' This run did not measure that.'] }];
  }
  const share = (name: MetricName): number | undefined => {
    const total = figures[name].baseline?.mean;
    return total === undefined ? undefined : total / replicaCount(baseline.arm, scenario.replicas);
  };
  const loads: [MetricName, (name: MetricName) => number | undefined, string][] = [
    ['network.bytes.steady', share, 'of events'],
    ['network.bytes.sync', share, 'for each relist'],
    ['controller.cpu.steady', (name) => largestReplica(baseline, name), 'of CPU'],
    ['informer.memory.peak', (name) => largestReplica(baseline, name), 'of memory at its peak'],
  ];
  const phrases = loads.flatMap(([name, read, what]) => {
    const value = read(name);
    return value === undefined ? [] : `${formatValue(value, figures[name].unit)} ${what}`;
  });
  return [
    {
      type: 'paragraph',
      text: [lead, ` At this load each must then bear what a ${baseline.arm} replica did: ${listOf(phrases)}.`],
    },
  ];
}
