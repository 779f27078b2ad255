import { percentile } from '../../harness/measure/samples.js';
import { formatValue } from '../../harness/report/format.js';
import type { Unit } from '../../harness/scenario/metrics.js';

export interface Row {
  name: string;
  against: string;
  unit: Unit;
  /** One pair for each round. */
  rounds: { ours: number; theirs: number }[];
  /** The highest ratio that passes. A row without one is only shown. */
  target?: number | undefined;
}

export function meetsTarget(row: Row): boolean {
  return row.target === undefined || ratioOf(row) <= row.target;
}

export function formatRow(row: Row): string {
  const side = (name: 'ours' | 'theirs'): string =>
    formatValue(median(row.rounds.map((round) => round[name])), row.unit);
  const outcome = row.target === undefined ? '' : `${meetsTarget(row) ? 'within' : 'MISSES'} ${row.target}`;
  const figures = `${side('ours')} against ${side('theirs')} (${row.against})`;
  return `${row.name.padEnd(48)} ${ratioOf(row).toFixed(3)}  ${outcome.padEnd(12)} ${figures}`;
}

function ratioOf({ rounds }: Row): number {
  return median(rounds.map(({ ours, theirs }) => ours / theirs));
}

function median(values: number[]): number {
  return percentile(values, 0.5) ?? NaN;
}
