import { sum } from '../../measure/samples.js';
import { metricsOf, type MetricName } from '../../scenario/metrics.js';
import type { Block, Section, Table, Text } from '../document.js';
import { capitalised, formatNumber, formatRange, formatValue, listOf } from '../format.js';
import { checksTable, commandBlock, verdictStatus } from '../run-blocks.js';
import { mean } from '../statistics.js';
import { losses } from './coverage.js';
import { effectOf, formatComparison, labelOf } from './effects.js';
import type { Findings } from './findings.js';
import { describeBound, formatMeasured } from './judgement.js';
import { savedBaselineBlocks } from './saved-baseline.js';
import type { Side } from './sides.js';

const PER_REPLICA: Partial<Record<MetricName, 'steadyCores' | 'settledBytes' | 'peakBytes'>> = {
  'controller.cpu.steady': 'steadyCores',
  'informer.memory.settled': 'settledBytes',
  'informer.memory.peak': 'peakBytes',
};

export function limitsSection({ judgements, figures }: Findings): Section {
  const rows = judgements.map((judgement): Text[] => {
    const { metric, kind, measured, outcome } = judgement;
    const format = formatMeasured(judgement);
    const range = measured ? formatRange(measured, format) || (kind === 'maxRatio' ? 'none' : 'worst trial') : '';
    return [
      capitalised(labelOf(metric)),
      describeBound(judgement),
      measured ? format(measured.estimate) : 'not measured',
      marked(range, kind === 'maxRatio' && figures[metric].unpaired),
      verdictStatus(outcome),
    ];
  });
  const table: Table = { type: 'table', columns: ['Metric', 'Limit', 'Measured', '95% interval', 'Outcome'], rows };
  return { title: 'Limits', blocks: rows.length > 0 ? [table] : [] };
}

export function measurementsSection(findings: Findings): Section {
  const { figures, sides } = findings;
  const names = metricsOf(findings.run.scenario);
  const byReason = new Map<string, MetricName[]>();
  for (const name of names) {
    const { unavailable } = figures[name];
    if (unavailable) byReason.set(unavailable, [...(byReason.get(unavailable) ?? []), name]);
  }
  const saturated = sides.filter(({ trials }) => trials.some(({ storm }) => storm.saturated)).map(({ label }) => label);
  const notes = [
    'Values are means over the trials. Controller figures are summed over the replicas.',
    ...(findings.paired ? [] : ['Storm totals are extended, at the steady rate, to the longest window of either run.']),
    ...(saturated.length > 0
      ? [`Storms of ${listOf(saturated)} used every core of the machine, so those peaks are floors.`]
      : []),
    ...[...byReason].map(
      ([reason, lacking]) => `Unavailable (${reason.replace(/\.$/, '')}): ${listOf(lacking.map(labelOf))}.`,
    ),
  ];
  return {
    title: 'All measurements',
    blocks: [metricsTable(findings, names, true), { type: 'list', items: notes }, ...savedBaselineBlocks(findings)],
  };
}

export function metricsTable({ figures, sides }: Findings, names: readonly MetricName[], detailed: boolean): Table {
  const compared = sides.length > 1;
  const rows = names.map((name): Text[] => {
    const figure = figures[name];
    const values = sides.map((side) => {
      const sample = figure[side.role];
      const largest = detailed && (side.trials[0]?.replicas.length ?? 0) > 1 ? largestReplica(side, name) : undefined;
      if (!sample) return 'unavailable';
      const beside = largest === undefined ? [] : [{ aside: `largest ${formatValue(largest, figure.unit)}` }];
      return [formatValue(sample.mean, figure.unit), ...beside];
    });
    const [change, range] = formatComparison(figure);
    const notable = ['fell', 'rose'].includes(effectOf(figure));
    const comparison = [notable ? { strong: change } : change, marked(range, figure.unpaired)];
    return [capitalised(labelOf(name)), ...values, ...(compared ? comparison : [])];
  });
  const columns = ['Metric', ...sides.map(({ label }) => label), ...(compared ? ['Change', '95% interval'] : [])];
  return { type: 'table', columns, rows };
}

function marked(range: string, unpaired: boolean): Text {
  return range && unpaired ? [range, { aside: 'unpaired' }] : range;
}

/** The mean, over the trials, of the largest replica's part of a summed metric. */
export function largestReplica({ trials }: Side, name: MetricName): number | undefined {
  const field = PER_REPLICA[name];
  if (!field) return undefined;
  const largest = trials.flatMap(({ replicas }) => {
    const values = replicas.flatMap((replica) => replica[field] ?? []);
    return values.length > 0 ? Math.max(...values) : [];
  });
  return largest.length > 0 ? mean(largest) : undefined;
}

export function evidenceSection({ checks, sides, runs }: Findings): Section {
  const audited = sides.filter(({ trials }) => trials.length > 0);
  const faults = audited.flatMap(({ label, trials }) =>
    trials.flatMap(({ audit }, index) => losses(audit).map((loss) => `Trial ${index + 1}, ${label}: ${loss}`)),
  );
  const audit: Block[] = [
    { type: 'heading', text: 'Coverage audit' },
    {
      type: 'table',
      columns: ['Arm', 'Trials', 'Objects checked', 'Events checked', 'Faults'],
      rows: audited.map(({ label, trials }) => [
        label,
        ...[
          trials.length,
          sum(trials.map(({ audit }) => audit.liveObjects)),
          sum(trials.map(({ audit }) => audit.eventsAudited)),
          sum(trials.flatMap(({ audit }) => audit.findings.map(({ count }) => count))),
        ].map(formatNumber),
      ]),
    },
    { type: 'list', items: faults },
  ];
  return {
    title: 'Validity and audit',
    blocks: [
      checksTable(checks),
      ...(audited.length > 0 ? audit : []),
      { type: 'heading', text: 'Repeat this run' },
      commandBlock(runs),
    ],
  };
}
