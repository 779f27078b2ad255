import type { DrillResult, Holding } from '../../run/drills.js';
import { contains, equalRange, RING_SIZE } from '../../sharding/ranges.js';
import type { Table, TimelineChart } from '../document.js';
import { formatNumber } from '../format.js';

const SAMPLES_PER_RING = 16;

/** The drill's steps, and each change in what a replica serves. The exact ranges are in run.json. */
export function timelineTable({ steps, holdings }: DrillResult): Table {
  const changes = holdings.map(({ atSeconds, replica, ranges, generation }) => {
    const shares = ringsOf([{ ranges }]).map(
      (ring) => `${formatNumber(Math.round(shareOf(ranges, ring) * 1000) / 10)}% of ${ring ?? 'the ring'}`,
    );
    const served = ranges.length === 0 ? 'nothing' : `${shares.join(' and ')} (generation ${String(generation)})`;
    return { atSeconds, label: `${replica} serves ${served}` };
  });
  const rows = [...changes, ...steps.map((step) => ({ ...step, label: { strong: step.label } }))]
    .sort((a, b) => a.atSeconds - b.atSeconds)
    .map(({ atSeconds, label }) => [atSeconds.toFixed(2), label]);
  return { type: 'table', columns: ['Seconds', 'What happened'], rows };
}

/** Who served each of some evenly spaced positions. A blank is a time when nobody did. */
export function timelineChart({ holdings, seconds }: DrillResult): TimelineChart {
  const spans: TimelineChart['spans'] = [];
  for (const ring of ringsOf(holdings)) {
    for (let sample = 0; sample < SAMPLES_PER_RING; sample++) {
      const position = equalRange(sample * 2 + 1, SAMPLES_PER_RING * 2).start;
      const row = `${ring ?? ''} 0x${position.toString(16).padStart(16, '0').slice(0, 2)}`.trim();
      for (const [index, { replica, ranges, atSeconds }] of holdings.entries()) {
        const serves = ranges.some(
          ({ namespace, start, end }) =>
            namespace === ring && contains({ start: BigInt(start), end: BigInt(end) }, position),
        );
        const toSeconds = holdings.slice(index + 1).find((later) => later.replica === replica)?.atSeconds ?? seconds;
        if (serves) spans.push({ row, name: replica, fromSeconds: atSeconds, toSeconds });
      }
    }
  }
  return { type: 'timeline', title: 'Who served each part of the ring', spans };
}

function ringsOf(holdings: Pick<Holding, 'ranges'>[]): (string | undefined)[] {
  return [...new Set(holdings.flatMap(({ ranges }) => ranges.map(({ namespace }) => namespace)))];
}

function shareOf(ranges: Holding['ranges'], ring: string | undefined): number {
  const width = ranges.reduce(
    (sum, { namespace, start, end }) => (namespace === ring ? sum + BigInt(end) - BigInt(start) : sum),
    0n,
  );
  return Number(width) / Number(RING_SIZE);
}
