import type { CapacityRun } from '../../run/capacity.js';
import { capacityOf } from '../../scenario/capacity.js';
import { METRICS } from '../../scenario/metrics.js';
import { labelOf, MIN_EFFECT } from '../comparison/effects.js';
import type { LineChart, Table, Text } from '../document.js';
import { capitalised, countOf, formatChange, formatInterval, formatNumber, formatRange } from '../format.js';
import { formatValue, listOf } from '../format.js';
import { forecastOf, projectionOf, type Forecast, type Projection } from './forecast.js';
import { COSTS, KINDS, type ForecastMetric, type Model } from './model.js';
import type { CapacityPart } from './part.js';
import { AXIS_LABELS, describeLoad } from '../load-wording.js';

const FORMULAS = `copies       = replicas if unsharded, 1 if sharded
deliveries   = events per write × rate × copies
steady CPU   = fixed CPU + CPU per write × rate + CPU per delivery × deliveries
traffic      = bytes per delivery × deliveries
storm CPU    = (CPU per list + CPU per object looked at × objects) × replicas
               + CPU per object sent × objects × copies
storm bytes  = objects × bytes per object listed × copies
memory       = empty replica + memory per object × objects / replicas`;

export function forecastPart(run: CapacityRun): CapacityPart | undefined {
  const forecast = forecastOf(run);
  if (!forecast) return undefined;
  if (forecast.state === 'withheld') {
    const text = `There is no forecast. ${forecast.reason}`;
    const section = { title: 'Forecast', blocks: [{ type: 'paragraph', text } as const] };
    return { section, sentences: [], caveats: [text], json: { forecast } };
  }
  const { target, checkedAt, trials, costs } = forecast;
  const shown = forecast.projections.filter(isShown);
  const sentences = [savingSentence(forecast), memorySentence(run, forecast)];
  const summary: Table = {
    type: 'table',
    columns: ['Forecast, not measured', 'At the target', 'Range', 'Error when checked'],
    rows: shown.map((each) => {
      const format = formatter(each.metric);
      return [
        nameOf(each),
        format(each.forecast.estimate),
        formatRange(each.forecast, format),
        formatChange(1 + each.check.error),
      ];
    }),
  };
  const method =
    `A forecast for ${describeLoad(target)}, on one API server with cores like this machine's, and enough of them. ` +
    `A range is the 95% interval over ${countOf(trials, 'trial')}, widened by the model's error in the check below. It ` +
    "cannot hold what appears only at scale, such as a larger heap to collect. Memory is Node's, and no forecast for Go.";
  const checked =
    `The model was then held against ${describeLoad(checkedAt)}: at least twice each point that it was fitted to, ` +
    'and left out of the fit. For memory, one replica held all of those objects.';
  return {
    section: {
      title: 'Forecast',
      blocks: [
        { type: 'paragraph', text: method },
        summary,
        { type: 'list', items: sentences },
        {
          type: 'charts',
          title: 'Forecast by replica count',
          caption: `Not measured. At ${describeLoad(target, 'replicas')}. Bands are the ranges.`,
          charts: [...new Set(shown.map(({ metric }) => metric))].map((metric) => chart(run, forecast, metric)),
        },
        { type: 'heading', text: 'The model' },
        { type: 'code', text: FORMULAS },
        {
          type: 'table',
          columns: ['Cost', 'Measured', '95% interval'],
          rows: Object.entries(COSTS).map(([name, [label, unit]]) => {
            const [cost, format] = [costs[name as keyof Model], (value: number): string => formatValue(value, unit)];
            return [label, format(cost.estimate), formatRange(cost, format) || 'none'];
          }),
        },
        { type: 'heading', text: 'The check' },
        { type: 'paragraph', text: checked },
        { type: 'table', columns: ['Figure', 'Predicted', 'Measured', 'Error', 'Aim'], rows: shown.map(checkRow) },
      ],
    },
    sentences,
    caveats: caveatsOf(forecast, shown),
    summary,
    json: { forecast },
  };
}

function caveatsOf({ costs }: Forecast, shown: Projection[]): string[] {
  const misses = shown.flatMap((each) =>
    each.check.withinTolerance ? [] : [`${nameOf(each)} by ${formatChange(1 + each.check.error)}`],
  );
  const uncompressed = costs.shardedListedBytes.estimate > 2 * costs.unshardedListedBytes.estimate;
  return [
    ...(misses.length > 0 ? [`The forecast missed its check: ${listOf(misses)}.`] : []),
    ...(uncompressed
      ? [
          "The measured shards were too small to be compressed, so the forecast of a sharded storm's traffic is too high. Raise objects.count.",
        ]
      : []),
  ];
}

function savingSentence({ savingFromReplicas, target }: Forecast): string {
  if (!savingFromReplicas)
    return 'Forecast: the cost of a delivery was lost in noise, so no steady CPU saving is shown.';
  return (
    `Forecast: at ${formatNumber(target.rate)} writes a second, sharding saves ${MIN_EFFECT * 100}% of a lone server's ` +
    `steady CPU from ${formatInterval(savingFromReplicas, formatNumber)} replicas.`
  );
}

function memorySentence({ scenario }: CapacityRun, { fewestReplicasInMemoryLimit: fewest, target }: Forecast): string {
  const limit = `${formatNumber(capacityOf(scenario).forecast.memoryLimitMiB)} MiB`;
  if (fewest === null)
    return `Forecast: no number of replicas fits ${limit} each, since a small one peaked above that.`;
  return (
    `Forecast: ${countOf(target.objects, 'object')} need at least ${countOf(fewest, 'replica')} to fit ${limit} each, ` +
    "with a store held twice during a relist and no room for Node's garbage."
  );
}

function checkRow(projection: Projection): Text[] {
  const { predicted, measured, error, tolerance, withinTolerance } = projection.check;
  const status = `${withinTolerance ? 'Within' : 'Beyond'} ${tolerance * 100}%`;
  return [
    nameOf(projection),
    ...[predicted, measured].map(formatter(projection.metric)),
    formatChange(1 + error),
    { status, tone: withinTolerance ? 'good' : 'bad' },
  ];
}

function chart({ calibrations }: CapacityRun, { target }: Forecast, metric: ForecastMetric): LineChart {
  const counts = [1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 4].map((factor) => Math.ceil(factor * target.replicas));
  return {
    type: 'lines',
    title: isMemory(metric) ? 'Settled memory of a replica, either way' : capitalised(labelOf(metric)),
    x: { unit: 'count', label: AXIS_LABELS.replicas, log: true },
    y: { unit: METRICS[metric].unit },
    series: KINDS.filter((kind) => isShown({ metric, kind })).map((kind) => ({
      name: kind,
      dashed: true,
      points: counts.map((x) => {
        const { estimate, low, high } = projectionOf(calibrations, { ...target, replicas: x }, metric, kind).forecast;
        return { x, y: estimate, low, high };
      }),
    })),
  };
}

function nameOf({ metric, kind }: Projection): string {
  return isMemory(metric) ? 'settled memory of one replica' : `${kind} ${labelOf(metric)}`;
}

// Both kinds of replica hold the same objects.
function isShown({ metric, kind }: Pick<Projection, 'metric' | 'kind'>): boolean {
  return !isMemory(metric) || kind === 'sharded';
}

function isMemory(metric: ForecastMetric): boolean {
  return metric === 'informer.memory.settled';
}

function formatter(metric: ForecastMetric): (value: number) => string {
  return (value) => formatValue(value, METRICS[metric].unit);
}
