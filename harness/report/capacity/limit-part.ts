import { maximum } from '../../measure/samples.js';
import type { CapacityRun, Probe } from '../../run/capacity.js';
import { ROLES } from '../../scenario/arms.js';
import { capacityOf, loadOf } from '../../scenario/capacity.js';
import { METRICS } from '../../scenario/metrics.js';
import { labelOf } from '../comparison/effects.js';
import type { LineChart, Text } from '../document.js';
import { capitalised, formatNumber, formatValue, listOf } from '../format.js';
import type { CapacityPart } from './part.js';
import { brokenObjectives, limitOf, nextRate, type RateLimit } from './search.js';
import { armLabel, AXIS_LABELS, describeLoad, describeSize } from '../load-wording.js';

const CHARTED = ['write.latency.p99', 'event.lag.p99', 'apiserver.cpu.steady'] as const;

export function limitPart(run: CapacityRun): CapacityPart | undefined {
  const { scenario } = run;
  const searched = ROLES.filter((role) => run.probes.length > 0 && nextRate(run, role) === undefined);
  if (searched.length === 0) return undefined;
  const limits = searched.map((role) => ({ role, arm: armLabel(scenario, role), ...limitOf(run, role) }));
  const { writeSeconds, lagSeconds, listSeconds } = capacityOf(scenario).limit;
  const probes = ROLES.flatMap((role) =>
    run.probes.filter((probe) => probe.role === role).sort((a, b) => a.load.rate - b.load.rate),
  );
  const method =
    `One arm at a time on a lone server, with ${describeLoad(loadOf(scenario), 'rate')}. A rate holds if it is reached ` +
    `with no failed write, p99 write latency within ${seconds(writeSeconds)}, p99 event lag within ` +
    `${seconds(lagSeconds)} and every list within ${seconds(listSeconds)}. Each rate was tried once, for ` +
    `${seconds(scenario.steadySeconds)}, and the arms at different times: a small gap between them is no finding.`;
  const chart = (metric: (typeof CHARTED)[number]): LineChart => ({
    type: 'lines',
    title: capitalised(labelOf(metric)),
    x: { unit: 'count', label: AXIS_LABELS.rate },
    y: { unit: METRICS[metric].unit },
    series: ROLES.map((role) => ({
      name: armLabel(scenario, role),
      points: probes.flatMap(({ role: own, load, values: { [metric]: y } }) =>
        own === role && y !== undefined ? [{ x: load.rate, y }] : [],
      ),
    })),
  });
  return {
    section: {
      title: 'Highest write rate',
      blocks: [
        { type: 'paragraph', text: method },
        { type: 'list', items: limits.map((limit) => `${describe(limit)} ${cause(limit)}`) },
        {
          type: 'charts',
          title: 'As the rate rises',
          caption: 'By the rate that was asked for.',
          charts: CHARTED.map(chart),
        },
        {
          type: 'table',
          columns: ['Arm', 'Rate', 'Reached', 'p99 write', 'p99 lag', 'Slowest list', 'Outcome'],
          rows: probes.map((probe) => row(run, probe)),
        },
      ],
    },
    sentences: limits.map(describe),
    caveats: [],
    json: { limits },
  };
}

function describe({ arm, heldRate, reachedRate, bottleneck, lowerBound }: RateLimit & { arm: string }): string {
  if (heldRate === null || reachedRate === null)
    return `${capitalised(arm)} held its objectives at no rate that was tried.`;
  const held = `${capitalised(arm)} held ${describeSize('rate', Math.min(heldRate, Math.round(reachedRate)))}`;
  if (!bottleneck) return `${held}, the highest rate allowed, so that is a lower bound.`;
  const bound = lowerBound ? ' That is a lower bound: the harness and the shared cores were part of the limit.' : '';
  return `${held}; above that, ${bottleneck.part === 'etcd' ? '' : 'the '}${bottleneck.part} gave way.${bound}`;
}

function cause({ brokeRate, broken, bottleneck }: RateLimit): string {
  if (brokeRate === null || !bottleneck) return '';
  return `${bottleneck.detail} At ${formatNumber(brokeRate)} it had ${listOf(broken)}.`;
}

function row(run: CapacityRun, probe: Probe): Text[] {
  const { role, load, steady, values, listSeconds } = probe;
  return [
    armLabel(run.scenario, role),
    formatNumber(load.rate),
    formatNumber(steady.achievedRate),
    ...[values['write.latency.p99'], values['event.lag.p99'], maximum(listSeconds)].map(seconds),
    brokenObjectives(run, probe).length === 0 ? { status: 'Held', tone: 'good' } : { status: 'Broke', tone: 'bad' },
  ];
}

function seconds(value: number | undefined): string {
  return value === undefined ? 'unavailable' : formatValue(value, 'seconds');
}
