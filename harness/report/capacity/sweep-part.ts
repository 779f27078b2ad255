import type { CapacityRun } from '../../run/capacity.js';
import { ROLES } from '../../scenario/arms.js';
import { capacityOf, sweepLoads } from '../../scenario/capacity.js';
import { METRICS } from '../../scenario/metrics.js';
import { labelOf, MIN_EFFECT } from '../comparison/effects.js';
import type { Block, LineChart, Table, Text } from '../document.js';
import { capitalised, countOf, formatChange, formatInterval, formatNumber, formatValue } from '../format.js';
import { FEWEST_TRIALS, pairedCells } from '../paired.js';
import { curvesOf, measuredSavingFrom, SWEPT_METRICS, type SweptMetric, type SweptSize } from './curves.js';
import type { CapacityPart } from './part.js';
import { armLabel, AXIS_LABELS, describeLoad, describeSize } from '../load-wording.js';

const SUMMARISED = ['apiserver.cpu.steady', 'network.bytes.steady', 'apiserver.cpu.storm'] as const;

export function sweepPart(run: CapacityRun): CapacityPart | undefined {
  const { scenario, layout, sweep } = run;
  const [smallest] = sweepLoads(scenario);
  if (sweep.length === 0 || !smallest) return undefined;
  const { over } = capacityOf(scenario).sweep;
  const sizes = curvesOf(run);
  const savingFrom = measuredSavingFrom(sizes);
  const metrics = SWEPT_METRICS.filter((metric) => sizes.some((size) => size.metrics[metric]));
  const saving = `sure saving of ${MIN_EFFECT * 100}% or more in ${layout === 'twins' ? "a twin server's " : ''}steady CPU`;
  const method =
    `${countOf(sweep.length, 'trial')} with ${describeLoad(smallest, over)}. ` +
    'A storm here is every replica listing at once, with no writes going on.' +
    (layout === 'twins'
      ? " Each arm's twin server takes half of the writes, so its change in steady CPU is up to twice a lone server's" +
        ' as a percentage, and the same in millicores.'
      : '');
  return {
    section: {
      title: `Sweep over ${AXIS_LABELS[over].toLowerCase()}`,
      blocks: [
        { type: 'paragraph', text: method },
        {
          type: 'charts',
          title: 'Both arms at each size',
          caption: 'Bands are 95% intervals of the mean.',
          charts: metrics.map((metric) => chart(run, sizes, metric)),
        },
        ...metrics.flatMap((metric): Block[] => [
          { type: 'heading', text: capitalised(labelOf(metric)) },
          table(run, sizes, metric),
        ]),
      ],
    },
    sentences: [
      savingFrom === null
        ? `The sweep showed no ${saving}.`
        : `The sweep showed a ${saving} from ${describeSize(over, savingFrom)} up.`,
    ],
    caveats: [
      ...(sweep.length < FEWEST_TRIALS ? [`With ${countOf(sweep.length, 'trial')}, the sweep is exploratory.`] : []),
      ...sizes.flatMap(({ value, notHeld }) =>
        notHeld ? [`The sweep has no figures at ${describeSize(over, value)}, and went no further: ${notHeld}.`] : [],
      ),
    ],
    summary: {
      type: 'table',
      columns: [AXIS_LABELS[over], ...SUMMARISED.map((metric) => capitalised(labelOf(metric)))],
      rows: sizes.map(({ value, metrics: figures }) => [
        formatNumber(value),
        ...SUMMARISED.map((metric) => {
          const ratio = figures[metric]?.ratio;
          return ratio ? formatInterval(ratio, formatChange) : 'no figure';
        }),
      ]),
    },
    json: { sweep: { over, sizes, savingFrom } },
  };
}

function chart({ scenario }: CapacityRun, sizes: SweptSize[], metric: SweptMetric): LineChart {
  return {
    type: 'lines',
    title: capitalised(labelOf(metric)),
    x: { unit: 'count', label: AXIS_LABELS[capacityOf(scenario).sweep.over], log: true },
    y: { unit: METRICS[metric].unit },
    series: ROLES.map((role) => ({
      name: armLabel(scenario, role),
      points: sizes.flatMap(({ value: x, metrics }) => {
        const interval = metrics[metric]?.[role];
        if (!interval) return [];
        const { estimate: y, low, high } = interval;
        return [low === null ? { x, y } : { x, y, low: Math.max(0, low), high }];
      }),
    })),
  };
}

function table({ scenario }: CapacityRun, sizes: SweptSize[], metric: SweptMetric): Table {
  const { unit } = METRICS[metric];
  const axis = AXIS_LABELS[capacityOf(scenario).sweep.over];
  return {
    type: 'table',
    columns: [axis, ...ROLES.map((role) => armLabel(scenario, role)), 'Change', '95% interval', 'Difference'],
    rows: sizes.flatMap(({ value, metrics }): Text[][] => {
      const figure = metrics[metric];
      if (!figure) return [];
      const difference = formatInterval(figure.difference, (each) => formatValue(each, unit));
      return [[formatNumber(value), ...pairedCells(figure, unit), difference]];
    }),
  };
}
