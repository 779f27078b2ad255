import type { Batch, LoadtestRun } from '../../run/loadtest.js';
import { ROLES } from '../../scenario/arms.js';
import type { Unit } from '../../scenario/metrics.js';
import type { Block, DotChart, Table } from '../document.js';
import { capitalised, formatChange, formatInterval } from '../format.js';
import { armLabel } from '../load-wording.js';
import { pairedCells, pairedFigure, type PairedFigure } from '../paired.js';

type Measure = [label: string, unit: Unit, read: (batch: Batch) => number | null];

const LATENCIES: Record<string, Measure> = {
  p50Seconds: ['median latency', 'seconds', ({ p50Seconds }) => p50Seconds],
  p99Seconds: ['p99 latency', 'seconds', ({ p99Seconds }) => p99Seconds],
};
const TESTS = {
  'list-latency': { headline: 'p99Seconds', measures: LATENCIES },
  throughput: {
    headline: 'perSecond',
    measures: {
      perSecond: ['requests a second', 'count', ({ succeeded, seconds }) => succeeded / seconds],
      cpuSeconds: [
        'API server CPU per request',
        'seconds',
        (batch) => batch.serverCpuSeconds && batch.serverCpuSeconds / batch.succeeded,
      ],
      ...LATENCIES,
    },
  },
} satisfies Record<string, { headline: string; measures: Record<string, Measure> }>;

interface Results {
  table: Table;
  blocks: Block[];
  sentences: string[];
  json: { requests: string; measure: string; unit: Unit; figure: PairedFigure }[];
}

export function resultsOf({ test, scenario, trials }: LoadtestRun): Results {
  const { headline, measures } = TESTS[test];
  const names = trials[0]?.baseline.map(({ name }) => name) ?? [];
  const results = names.flatMap((requests) =>
    Object.entries<Measure>(measures).flatMap(([measure, [label, unit, read]]) => {
      const valueIn = (batches: Batch[]): number | null | undefined =>
        batches.filter(({ name }) => name === requests).map(read)[0];
      const figure = pairedFigure(trials, valueIn);
      return figure ? [{ requests, measure, unit, figure, title: `${capitalised(requests)}: ${label}`, valueIn }] : [];
    }),
  );
  const table: Table = {
    type: 'table',
    columns: ['Figure', ...ROLES.map((role) => armLabel(scenario, role)), 'Change', '95% interval'],
    rows: results.map(({ title, figure, unit }) => [title, ...pairedCells(figure, unit)]),
  };
  const charts = results.map(({ title, unit, valueIn }): DotChart => ({
    type: 'dots',
    title,
    unit,
    series: ROLES.map((role) => ({
      name: armLabel(scenario, role),
      values: trials.flatMap((trial) => valueIn(trial[role]) ?? []),
    })),
  }));
  return {
    table,
    blocks: [table, { type: 'charts', title: 'Each trial', charts }],
    sentences: results.flatMap(({ measure, title, figure: { ratio } }) => {
      if (measure !== headline || !ratio) return [];
      const sure = ratio.low !== null && (ratio.low > 1 || ratio.high < 1);
      return [`${title} ${formatInterval(ratio, formatChange)}${sure ? '' : ', which shows no sure change'}.`];
    }),
    json: results.map(({ requests, measure, unit, figure }) => ({ requests, measure, unit, figure })),
  };
}
