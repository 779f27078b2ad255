// What a report says of the user's own controller, beyond the metrics that any controller has.
import { sum } from '../../measure/samples.js';
import type { ComparisonRun } from '../../run/comparison.js';
import { totalTraffic, type ConductFinding, type OwnEvidence, type ResourceTraffic } from '../../run/own-controller.js';
import { ARMS } from '../../scenario/arms.js';
import { mergeChecks, type Checks } from '../assessment.js';
import type { Section } from '../document.js';
import { formatNumber, formatValue } from '../format.js';
import { endingChecks } from '../validity.js';
import type { Comparison } from './sides.js';

export const INJECTION_IS_AN_ESTIMATE =
  'The proxy added the selector, so this is an estimate of cost, not proof of correctness: a controller that looks ' +
  "up other shards' objects will find them missing.";

const MEANINGS = [
  'Coverage and lag mean "delivered to a replica". What the controller then did with an object was not checked.',
  "CPU and memory are the operating system's figures for each replica's whole process tree. Settled memory is its resident size.",
  'Traffic takes in every resource, and the replies to writes. Where replicas are all sent everything, each extra copy of an event counts as a duplicate delivery.',
  "The proxy's CPU and memory are in no metric. Its delay is in event lag and in recovery times.",
];
const MAX_UNEVEN_WRITES = 1.25;

interface ArmSummary extends Omit<OwnEvidence, 'findings' | 'forbidden'> {
  arm: string;
  writes: number;
  conflicts: number;
}

/** A failure here is the controller's, and so fails a run without making it invalid. */
export function conductChecks(runs: ComparisonRun[]): Checks {
  return mergeChecks(runs.map(({ id, ending }) => [id, ending.state === 'failed' ? endingChecks(ending) : {}]));
}

export function ownCaveats(comparison: Comparison): string[] {
  const { scenario, candidate } = comparison;
  const { command, baselineCommand, selector } = scenario.controller;
  if (!command) return [];
  const { findings, forbidden, arms } = ownSummary(comparison) ?? { findings: [], forbidden: [], arms: {} };
  const writes = Object.values(arms).map((arm) => arm.writes);
  const wires = [...new Set(Object.values(arms).flatMap((arm) => arm.wires))];
  const isInjected = selector !== 'own';
  const isPadded = isInjected && !baselineCommand && ARMS[scenario.baseline].replicated && scenario.replicas > 1;
  return [
    isInjected && candidate && INJECTION_IS_AN_ESTIMATE,
    isPadded &&
      `The baseline is ${scenario.replicas} copies of the same command. Unless you run them so today, that flatters the result: use baseline: single.`,
    forbidden.length > 0 &&
      `The controller got a 403 for: ${forbidden.join('; ')}. Work that it could not do is not in these figures.`,
    ...findings.map(({ kind, detail }) => `${kind}: ${detail}`),
    Math.max(...writes) > MAX_UNEVEN_WRITES * Math.min(...writes) + scenario.churn.rate &&
      `The controller made ${writes.map((count) => formatNumber(Math.round(count))).join(' against ')} writes a trial, so its arms did not do the same work.`,
    wires.some((wire) => !wire.startsWith(scenario.wire.list)) &&
      `The controller uses ${wires.join(' and ')}, and list latency was timed with ${scenario.wire.list} lists. Set wire.list to match.`,
  ].filter((caveat) => typeof caveat === 'string');
}

/** Means over trials. Undefined for the built-in controller, or with no finished trial. */
export function ownSummary({
  sides,
}: Comparison): { findings: ConductFinding[]; forbidden: string[]; arms: Record<string, ArmSummary> } | undefined {
  const evidence = sides.map(({ role, arm, trials }) => ({
    role,
    arm,
    trials: trials.flatMap(({ own }) => own ?? []),
  }));
  const all = evidence.flatMap(({ trials }) => trials);
  if (evidence.some(({ trials }) => trials.length === 0)) return undefined;
  return {
    findings: [...new Map(all.flatMap(({ findings }) => findings).map((finding) => [finding.kind, finding])).values()],
    forbidden: [...new Set(all.flatMap(({ forbidden }) => forbidden))],
    arms: Object.fromEntries(evidence.map(({ role, arm, trials }) => [role, summarise(arm, trials)])),
  };
}

export function ownSections(comparison: Comparison): Section[] {
  const arms = Object.values(ownSummary(comparison)?.arms ?? {});
  if (arms.length === 0) return [];
  const count = (value: number): string => formatNumber(Math.round(value));
  const traffic = arms.flatMap(({ arm, resources }) =>
    resources.map(({ name, watched, sharded, bytes, writes, conflicts }) => [
      { code: arm },
      name,
      watched ? (sharded ? 'sharded' : 'whole') : 'no',
      formatValue(bytes, 'bytes'),
      count(writes),
      count(conflicts),
    ]),
  );
  const proxies = arms.map(({ arm, wires, proxy }) => [
    { code: arm },
    wires.join('; '),
    formatValue(proxy.addedSeconds, 'seconds'),
    formatValue(proxy.cpuSeconds, 'cpu-seconds'),
  ]);
  return [
    {
      title: "The controller's own traffic",
      blocks: [
        { type: 'paragraph', text: 'Totals for a whole trial, over all replicas. Bytes are response bodies as sent.' },
        { type: 'table', columns: ['Arm', 'Resource', 'Watched', 'Bytes', 'Writes', 'Conflicts'], rows: traffic },
        {
          type: 'table',
          columns: ['Arm', 'How it lists', 'Added by the proxy to a request', "The proxies' CPU"],
          rows: proxies,
        },
        { type: 'list', items: MEANINGS },
      ],
    },
  ];
}

function summarise(arm: string, trials: OwnEvidence[]): ArmSummary {
  const mean = (read: (trial: OwnEvidence) => number): number => sum(trials.map(read)) / trials.length;
  const perTrial = (total: ResourceTraffic): ResourceTraffic => ({
    ...total,
    bytes: total.bytes / trials.length,
    writes: total.writes / trials.length,
    conflicts: total.conflicts / trials.length,
  });
  const resources = totalTraffic(trials.flatMap((trial) => trial.resources)).map(perTrial);
  return {
    arm,
    resources,
    writes: sum(resources.map(({ writes }) => writes)),
    conflicts: sum(resources.map(({ conflicts }) => conflicts)),
    wires: [...new Set(trials.flatMap(({ wires }) => wires))],
    proxy: { cpuSeconds: mean(({ proxy }) => proxy.cpuSeconds), addedSeconds: mean(({ proxy }) => proxy.addedSeconds) },
  };
}
