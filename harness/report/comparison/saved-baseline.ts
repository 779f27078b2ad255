// `sharded` is judged against a live baseline. The saved one shows whether anything changed since it was made.
import type { MetricName } from '../../scenario/metrics.js';
import type { Block } from '../document.js';
import { capitalised, formatChange, formatDate, formatValue, listOf } from '../format.js';
import { mean, ratioInterval } from '../statistics.js';
import { HEADLINES, labelOf } from './effects.js';
import type { Findings } from './findings.js';

/** These do not move with the machine's speed or the layout of the servers, so they should repeat. */
const REPEATABLE: MetricName[] = [
  'network.bytes.sync',
  'network.bytes.steady',
  'informer.memory.settled',
  'informer.memory.peak',
];
const TOLERANCE = 0.1;

interface Beside {
  metric: MetricName;
  saved: number;
  live: number;
  /** Null where the two need not agree. */
  agrees: boolean | null;
}

export function savedBaselineFigures({ run, figures, paired, verdict }: Findings): Beside[] {
  if (!paired || verdict === 'invalid') return [];
  return [...new Set([...REPEATABLE, ...HEADLINES.keys()])].flatMap((metric) => {
    const saved = run.savedBaseline?.values.flatMap((values) => values[metric] ?? []) ?? [];
    const live = figures[metric].baseline;
    if (!live || saved.length === 0) return [];
    const { estimate = 1, low = null, high = null } = ratioInterval(saved, live.values, false) ?? {};
    const differs = Math.abs(estimate - 1) > TOLERANCE && ((low ?? estimate) > 1 || (high ?? estimate) < 1);
    return [{ metric, saved: mean(saved), live: live.mean, agrees: REPEATABLE.includes(metric) ? !differs : null }];
  });
}

export function savedBaselineCaveats(findings: Findings): string[] {
  const labels = savedBaselineFigures(findings).flatMap(({ metric, agrees }) =>
    agrees === false ? labelOf(metric) : [],
  );
  if (labels.length === 0) return [];
  return [`The saved baseline and the live one disagree on ${listOf(labels)}. The verdict rests on the live one.`];
}

export function savedBaselineBlocks(findings: Findings): Block[] {
  const { savedBaseline } = findings.run;
  const beside = savedBaselineFigures(findings);
  if (!savedBaseline || beside.length === 0) return [];
  return [
    { type: 'heading', text: 'The saved baseline beside the live one' },
    {
      type: 'paragraph',
      text: [
        'The baseline arm was run again beside the candidate. Its bytes and memory should agree with ',
        { code: savedBaseline.id },
        ` of ${formatDate(savedBaseline.startedAt)}. CPU and latency need not: they move with the machine's speed, ` +
          'and with how many servers share the writes.',
      ],
    },
    {
      type: 'table',
      columns: ['Metric', 'Saved', 'Live', 'Change', 'Agreement'],
      rows: beside.map(({ metric, saved, live, agrees }) => [
        capitalised(labelOf(metric)),
        ...[saved, live].map((value) => formatValue(value, findings.figures[metric].unit)),
        saved > 0 ? formatChange(live / saved) : '',
        agrees === null
          ? 'unpaired'
          : agrees
            ? { status: 'Agrees', tone: 'good' }
            : { status: 'Disagrees', tone: 'unsure' },
      ]),
    },
  ];
}
