import { maximum, sumIfComplete } from '../../measure/samples.js';
import type { CapacityRun, ShapedStorm } from '../../run/capacity.js';
import { ROLES } from '../../scenario/arms.js';
import { STORM_SHAPES, type StormShape } from '../../scenario/capacity-schema.js';
import { capacityOf, loadOf } from '../../scenario/capacity.js';
import type { Unit } from '../../scenario/metrics.js';
import type { LineChart, Table, Text } from '../document.js';
import { countOf, formatRange, formatValue } from '../format.js';
import { meanInterval, type Interval } from '../statistics.js';
import type { CapacityPart } from './part.js';
import { keptUp } from './strain.js';
import { armLabel, describeLoad } from '../load-wording.js';

type Column = [label: string, unit: Unit, read: (storm: ShapedStorm) => number | null | undefined];

const COSTS = {
  peakCores: ['Peak CPU', 'cores', ({ evidence }) => maximum(evidence.series.flatMap(({ cores }) => cores ?? []))],
  peakBytesPerSecond: [
    'Peak traffic',
    'bytes/s',
    ({ evidence }) => maximum(evidence.series.map((at) => at.bytesPerSecond)),
  ],
  cpuSeconds: ['Total CPU', 'cpu-seconds', ({ cpuSeconds }) => cpuSeconds],
  bytes: ['Total traffic', 'bytes', ({ bytes }) => bytes],
} satisfies Record<string, Column>;

const EFFECTS = {
  recoverySeconds: ['Recovery', 'seconds', ({ recoverySeconds }) => recoverySeconds],
  rejected: ['429s', 'count', ({ rejected }) => rejected],
  worstWriteSeconds: ['Slowest write', 'seconds', ({ worstWriteSeconds }) => worstWriteSeconds],
  failedWrites: ['Failed writes', 'count', ({ failedWrites }) => failedWrites],
} satisfies Record<string, Column>;

const COLUMNS = { ...COSTS, ...EFFECTS };

export function stormsPart({ scenario, storms: trials }: CapacityRun): CapacityPart | undefined {
  if (trials.length === 0) return undefined;
  if (!trials.every(({ windows }) => windows.every(keptUp))) {
    const text =
      'The storms have no figures: even the steady churn before them was not carried. Lower churn.rate or replicas.';
    const section = { title: 'Storm shapes', blocks: [{ type: 'paragraph', text } as const] };
    return { section, sentences: [], caveats: [text], json: { storms: null } };
  }
  const { budget, jitterSeconds } = capacityOf(scenario).storms;
  const all = trials.flatMap(({ shapes }) => shapes);
  const shapes = STORM_SHAPES.filter((shape) => all.some((storm) => storm.shape === shape));
  const results = shapes.flatMap((shape) =>
    ROLES.map((role) => {
      const storms = all.filter((storm) => storm.shape === shape && storm.role === role);
      const figures = Object.entries(COLUMNS).map(
        ([name, [, , read]]) => [name, intervalOf(storms.map(read))] as const,
      );
      const saturated = storms.some(({ evidence }) => evidence.saturated);
      return { shape, role, saturated, figures: Object.fromEntries(figures) };
    }),
  );
  const table = (columns: [string, Column][]): Table => ({
    type: 'table',
    columns: ['Storm', 'Arm', ...columns.map(([, [label]]) => label)],
    rows: results.map(({ shape, role, saturated, figures }) => [
      shape,
      armLabel(scenario, role),
      ...columns.map(([name, [, unit]]) => cell(figures[name], unit, saturated && name.startsWith('peak'))),
    ]),
  });
  const meanings: Record<StormShape, string> = {
    'all-at-once': 'every watch expires at the same moment.',
    rolling: 'each replica lists when the one before it has finished.',
    jittered: `the lists start evenly over ${formatValue(jitterSeconds, 'seconds')}.`,
    budgeted: `at most ${countOf(budget, 'list')} at once. Agreeing on turns costs nothing here.`,
    'server-restart':
      "the API server is killed and started again, and the replicas back off as client-go does. The figures include the server's own start. Writes pause until it is ready.",
  };
  const chart = (shape: StormShape): LineChart => ({
    type: 'lines',
    title: shape,
    stepped: true,
    x: { unit: 'seconds' },
    y: { unit: 'cores' },
    series: ROLES.map((role) => ({
      name: armLabel(scenario, role),
      points: (all.find((storm) => storm.shape === shape && storm.role === role)?.evidence.series ?? []).flatMap(
        ({ seconds, cores }) => (cores === null ? [] : [{ x: seconds, y: cores }]),
      ),
    })),
  });
  const method =
    `${countOf(trials.length, 'trial')} with ${describeLoad(loadOf(scenario))}. Totals leave out what the writes would ` +
    'have cost anyway. Those writes are the bystander. A peak marked "at least" met the end of this machine\'s cores.';
  return {
    section: {
      title: 'Storm shapes',
      blocks: [
        { type: 'paragraph', text: method },
        { type: 'list', items: shapes.map((shape) => [{ strong: shape }, `: ${meanings[shape]}`]) },
        table(Object.entries(COSTS)),
        table(Object.entries(EFFECTS)),
        {
          type: 'charts',
          title: 'API server CPU in the first trial',
          caption: 'A line ends when its arm has recovered. Each panel has its own scales.',
          charts: shapes.map(chart),
        },
      ],
    },
    sentences: [],
    caveats: trials.length === 1 ? ['Each storm shape ran once, so its figures have no interval.'] : [],
    summary: table(Object.entries(COLUMNS)),
    json: { storms: results },
  };
}

function intervalOf(values: (number | null | undefined)[]): Interval | null {
  return sumIfComplete(values) === undefined ? null : meanInterval(values as number[]);
}

function cell(interval: Interval | null | undefined, unit: Unit, isFloor: boolean): Text {
  if (!interval) return 'unavailable';
  const format = (value: number): string => formatValue(Math.max(0, value), unit);
  const range = formatRange(interval, format);
  return [`${isFloor ? 'at least ' : ''}${format(interval.estimate)}`, ...(range ? [{ aside: range }] : [])];
}
