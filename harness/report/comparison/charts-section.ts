import type { ArmTrial } from '../../run/comparison.js';
import { METRIC_NAMES, type Unit } from '../../scenario/metrics.js';
import type { BarChart, Block, DotChart, LineChart, RatioChart, Section } from '../document.js';
import { capitalised } from '../format.js';
import { EFFECT_TONES, effectOf, HEADLINES, labelOf } from './effects.js';
import type { Findings } from './findings.js';
import type { Side } from './sides.js';

type Point = ArmTrial['storm']['series'][number];
type Replica = ArmTrial['replicas'][number];

export function chartsSection(findings: Findings): Section {
  const { sides, figures } = findings;
  const typical = typicalTrial(findings);
  const shown = sides.flatMap(({ label, trials }) =>
    trials[typical] ? [{ name: label, trial: trials[typical] }] : [],
  );
  const which = `Trial ${typical + 1}, whose recovery was the middle one.`;

  const overTime = (title: string, unit: Unit, field: Exclude<keyof Point, 'seconds'>): LineChart => ({
    type: 'lines',
    title,
    x: { unit: 'seconds' },
    y: { unit },
    stepped: true,
    series: shown.map(({ name, trial }) => ({
      name,
      points: trial.storm.series.flatMap(({ seconds, [field]: y }) => (y === null ? [] : [{ x: seconds, y }])),
    })),
  });
  const perShard = (title: string, unit: Unit, field: keyof Replica): BarChart => ({
    type: 'bars',
    title,
    xLabel: 'replica',
    unit,
    series: shown.map(({ name, trial }) => {
      const values = trial.replicas.flatMap((replica) => replica[field] ?? []);
      return { name, values: values.length === trial.replicas.length ? values : [] };
    }),
  });
  const dots = (title: string, unit: Unit, read: (side: Side) => number[]): DotChart => ({
    type: 'dots',
    title,
    unit,
    series: sides.map((side) => ({ name: side.label, values: read(side) })),
  });

  const blocks: Block[] = [
    {
      type: 'charts',
      title: 'Candidate over baseline',
      caption: 'Left of the line at 1 is better. Bars are 95% intervals, and a tick marks a limit.',
      charts: [ratioChart(findings)],
    },
    {
      type: 'charts',
      title: 'The relist storm',
      caption: `Every replica's watch expires at time 0. ${which}`,
      charts: [
        overTime('API server CPU', 'cores', 'cores'),
        overTime('Traffic', 'bytes/s', 'bytesPerSecond'),
        overTime('Lists in flight', 'count', 'lists'),
      ],
    },
    {
      type: 'charts',
      title: 'Each shard',
      caption: `Trial ${typical + 1}.`,
      charts: [
        perShard('Objects held', 'count', 'objects'),
        perShard('Events received in the steady phase', 'count', 'steadyEvents'),
        perShard('Peak memory', 'bytes', 'peakBytes'),
      ],
    },
    {
      type: 'charts',
      title: 'Every trial',
      caption: 'One dot for each trial; in the last chart, one for each list.',
      charts: [
        ...[...HEADLINES.keys()].map((name) =>
          dots(capitalised(labelOf(name)), figures[name].unit, ({ role }) => figures[name][role]?.values ?? []),
        ),
        dots('List latency, every list', 'seconds', ({ trials }) => trials.flatMap(({ listSeconds }) => listSeconds)),
      ],
    },
  ];
  return { title: 'Charts', blocks };
}

function ratioChart({ figures, judgements }: Findings): RatioChart {
  const rows = METRIC_NAMES.flatMap((name) => {
    const figure = figures[name];
    const limit = judgements.find(({ metric, kind }) => metric === name && kind === 'maxRatio')?.value;
    const label = capitalised(labelOf(name)) + (figure.unpaired ? ' (unpaired)' : '');
    return figure.ratio ? [{ label, ...figure.ratio, tone: EFFECT_TONES[effectOf(figure)], limit }] : [];
  });
  return { type: 'ratios', title: 'Ratio of each metric, candidate over baseline', rows };
}

/** A mean over trials would flatten the peaks, which come at a different moment in each. */
function typicalTrial({ sides, trials }: Findings): number {
  const recoveries = (sides[0]?.trials ?? []).slice(0, trials).map(({ values }) => values['storm.recovery'] ?? 0);
  return Math.max(
    0,
    recoveries.indexOf(recoveries.toSorted((a, b) => a - b)[Math.floor(recoveries.length / 2)] ?? NaN),
  );
}
