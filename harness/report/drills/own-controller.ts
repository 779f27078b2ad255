import type { DrillResult } from '../../run/drills.js';
import type { Check, Checks } from '../assessment.js';
import type { Table, Text } from '../document.js';
import { countOf, formatNumber, formatValue } from '../format.js';

export const OWN_KEY =
  "Lost: objects whose last state was not delivered to their replica. Duplicated: writes to objects outside a replica's " +
  "range. Writes and conflicts count from the fault on. Peak memory is the largest replica's, before the fault and at the end.";

export function ownTable(drills: DrillResult[], checks: Checks): Table {
  const count = (value: number | null | undefined): string => (typeof value === 'number' ? formatNumber(value) : 'n/a');
  const size = (bytes: number | null | undefined): string =>
    typeof bytes === 'number' ? formatValue(bytes, 'bytes') : 'n/a';
  return {
    type: 'table',
    columns: ['Drill', 'Result', 'Lost', 'Duplicated', 'Writes', 'Conflicts', 'Peak before', 'Peak after'],
    rows: drills.map(({ name, lost, duplicated, peakBytes, own }) => [
      { code: name },
      resultOf(checks[name]),
      ...[lost, duplicated, own?.writes, own?.conflicts].map(count),
      ...[own?.earlierPeakBytes, peakBytes].map(size),
    ]),
  };
}

export function resultOf(check: Check | undefined): Text {
  return check?.ok ? { status: 'OK', tone: 'good' } : { status: 'Failed', tone: 'bad' };
}

export function ownCaveats({ name, own, duplicated }: DrillResult): string[] {
  if (!own) return [];
  const trespass = duplicated
    ? [
        `Replicas made ${countOf(duplicated, 'write')} outside their own ranges. They must drop such objects themselves.`,
      ]
    : [];
  return [...trespass, ...own.notes].map((note) => `${name}: ${note}`);
}
