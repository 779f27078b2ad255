import { basename } from 'node:path';
import { sum } from '../../measure/samples.js';
import type { ArmTrial } from '../../run/comparison.js';
import { ARMS, replicaCount } from '../../scenario/arms.js';
import type { Scenario } from '../../scenario/schema.js';
import type { Block, Section, Text } from '../document.js';
import { capitalised, countOf, formatDate, formatDuration, formatNumber, formatValue } from '../format.js';
import { runFacts, verdictStatus } from '../run-blocks.js';
import type { Findings } from './findings.js';
import { departuresFromDefaults } from './limit-changes.js';

const EARLIER_RUNS_SHOWN = 8;
const TWINS =
  'Each arm has its own API server on one shared etcd. It holds all of its watches but takes half of the writes, so ' +
  "a percentage of its steady CPU is up to twice a lone server's. The difference in millicores carries over.";

export function testedSection(findings: Findings): Section {
  const { run, runs, scenario, sides, trials, paired } = findings;
  const { controller } = run;
  const all = sides.flatMap((side) => side.trials);
  const wires = [...new Set(all.flatMap(({ own }) => own?.wires ?? []))];
  const events = sum(all.map(({ audit }) => audit.eventsAudited));
  const observed = formatDuration(sum(all.map(({ observedSeconds }) => observedSeconds)) / sides.length);
  const order =
    sides.length === 1
      ? ''
      : !paired
        ? ', in separate runs'
        : run.layout === 'twins'
          ? ', paired on twin servers'
          : ', paired, taking turns';
  const facts: [string, Text][] = [
    ...sides.map(({ role, arm }): [string, Text] => {
      const { gate, filtering } = ARMS[arm];
      const replicas = countOf(replicaCount(arm, scenario.replicas), 'replica');
      const asking = filtering === 'server' ? 'asking for its own range' : 'asking for everything';
      return [capitalised(role), [{ code: arm }, `: gate ${gate ? 'on' : 'off'}, ${replicas}, each ${asking}`]];
    }),
    ['Controller', `${controller.name}, on ${controller.runtime}; ${controller.mode}`],
    ['Workers', workersFact(run)],
    ...loadFacts(scenario, wires),
    ['Trials', `${trials}${order}, each with ${formatNumber(scenario.steadySeconds)} s of steady churn`],
    ['Audited', `${countOf(events, 'event')} in all, observing each arm for ${observed}`],
    ...clockFacts(all),
    ...runs.filter((other) => other !== run).flatMap((other) => runFacts(other).slice(0, 1)),
    ...runFacts(run),
  ];
  const twins = run.layout === 'twins' && !run.differences.some((each) => /twin/i.test(each)) ? [TWINS] : [];
  return {
    title: 'What was tested',
    blocks: [
      { type: 'facts', facts },
      ...titledList('How this differs from production', [
        ...(run.cluster?.differences ?? []),
        ...run.differences,
        ...twins,
      ]),
      ...titledList('Limits that are not the default', departuresFromDefaults(findings)),
      ...titledList('Earlier runs of this scenario in the same folder', earlierRuns(findings)),
    ],
  };
}

function clockFacts(trials: ArmTrial[]): [string, Text][] {
  const clocks = trials.flatMap((trial) => trial.clocks ?? []);
  if (clocks.length === 0) return [];
  const worst = (name: keyof (typeof clocks)[0]): number => Math.max(...clocks.map((each) => each[name]));
  const offset = worst('largestOffsetSeconds');
  const corrected = offset > 0 ? `Corrected for offsets of up to ${formatValue(offset, 'seconds')}` : 'No offset found';
  const uncertainty = formatValue(worst('uncertaintySeconds'), 'seconds');
  return [["Workers' clocks", `${corrected}; lags and recoveries are certain to within ${uncertainty}`]];
}

function workersFact({ pods }: Findings['run']): string {
  if (!pods) return 'processes on the machine below';
  const where = pods.nodes > 0 ? `, on ${countOf(pods.nodes, 'node')}, with Node ${pods.runtimes.join(' and ')}` : '';
  return `Pods of Kubernetes Jobs in the cluster${where}. The machine below coordinated them.`;
}

/** `wires` are those that the user's own controller was seen to use. */
function loadFacts({ objects, churn, key, wire }: Scenario, wires: string[]): [string, Text][] {
  const namespaces =
    typeof objects.namespaces === 'number' ? objects.namespaces : Object.keys(objects.namespaces).length;
  const weights = Object.entries(churn.mix).filter(([, weight]) => weight > 0);
  const total = sum(weights.map(([, weight]) => weight));
  const mix = weights.map(([kind, weight]) => `${formatNumber((100 * weight) / total)}% ${kind}s`).join(', ');
  const what = objects.template
    ? `${countOf(objects.count, 'object')} copied from ${basename(objects.template)},`
    : `${countOf(objects.count, objects.kind ? `${objects.kind} object` : 'Pod')} ${objects.kind ? 'from a template ' : ''}of ${objects.kind && objects.size === 1000 ? 'at most' : 'about'} ${formatValue(objects.size, 'bytes')}`;
  const hot = churn.hot
    ? `; ${formatNumber(100 * churn.hot.share)}% of updates go to ${countOf(churn.hot.objects, 'hot object')}`
    : '';
  const writers = churn.writers > 1 ? `, from ${churn.writers} writers` : '';
  const lists = wire.list === 'paged' ? `lists in pages of ${formatNumber(wire.pageSize)}` : 'streaming lists';
  return [
    ['Objects', `${what} in ${countOf(namespaces, 'namespace')}`],
    ['Churn', `${countOf(churn.rate, 'write')} a second${writers}: ${mix}${hot}`],
    ['Shard key', key],
    ['Wire', wires.join('; ') || `${lists}, gzip ${wire.gzip ? 'on' : 'off'}`],
  ];
}

/** Repeating a run until it passes must show, so the runs that are not listed are still counted by verdict. */
function earlierRuns({ run: { earlier } }: Findings): Text[] {
  const older = earlier.slice(0, -EARLIER_RUNS_SHOWN).map(({ verdict }) => verdict ?? 'no verdict');
  const tally = [...new Set(older)].map((verdict) => `${older.filter((each) => each === verdict).length} ${verdict}`);
  return [
    ...(older.length > 0 ? [`${countOf(older.length, 'older run')}: ${tally.join(', ')}`] : []),
    ...earlier
      .slice(-EARLIER_RUNS_SHOWN)
      .map(({ id, startedAt, verdict }) => [verdictStatus(verdict), ` ${formatDate(startedAt)}, `, { code: id }]),
  ];
}

function titledList(title: string, items: Text[]): Block[] {
  return items.length > 0
    ? [
        { type: 'heading', text: title },
        { type: 'list', items },
      ]
    : [];
}
