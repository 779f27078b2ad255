import type { DrillResult, Holding } from '../../run/drills.js';
import { RING_SIZE } from '../../sharding/ranges.js';
import type { Block, Table, TimelineChart } from '../document.js';
import { formatNumber } from '../format.js';

const CAPTION =
  'Who served each part of the ring. A blank is time with no owner at work, and the numbers are the steps below. ' +
  'An owner whose watch is broken still shows as serving.';

/** The drill's steps, and each change in what a replica serves. The exact ranges are in run.json. */
export function timelineTable({ steps, holdings }: DrillResult): Table {
  const changes = byReplica(holdings).map(({ atSeconds, replica, ranges, generation }) => {
    const shares = ringsOf([{ ranges }]).map(
      (ring) => `${formatNumber(Math.round(shareOf(ranges, ring) * 1000) / 10)}% of ${ring ?? 'the ring'}`,
    );
    const served = ranges.length === 0 ? 'nothing' : `${shares.join(' and ')} (generation ${String(generation)})`;
    return { atSeconds, label: `${replica} serves ${served}` };
  });
  const numbered = steps.map(({ atSeconds, label }, index) => ({
    atSeconds,
    label: { strong: `Step ${index + 1}: ${label}` },
  }));
  const rows = [...changes, ...numbered]
    .sort((a, b) => a.atSeconds - b.atSeconds)
    .map(({ atSeconds, label }) => [atSeconds.toFixed(2), label]);
  return { type: 'table', columns: ['Seconds', 'What happened'], rows };
}

/** Unbroken bars would say that all was well, when such a drill breaks the streams and leaves ownership alone. */
export function timelineCharts(drill: DrillResult): Block {
  if (drill.holdings.every(({ atSeconds }) => atSeconds === 0)) {
    return { type: 'paragraph', text: 'No range changed owner.' };
  }
  return { type: 'charts', caption: CAPTION, charts: ringsOf(drill.holdings).map((ring) => ringChart(drill, ring)) };
}

function ringChart({ holdings, seconds, steps }: DrillResult, ring: string | undefined): TimelineChart {
  const spans: TimelineChart['spans'] = [];
  const sorted = byReplica(holdings);
  for (const [index, { replica: name, ranges, atSeconds: fromSeconds }] of sorted.entries()) {
    const next = sorted[index + 1];
    const toSeconds = next?.replica === name ? next.atSeconds : Math.max(fromSeconds, seconds);
    for (const range of ranges.filter(({ namespace }) => namespace === ring)) {
      const [start, end] = [fractionOf(range.start), fractionOf(range.end)];
      const continued = spans.find(
        (span) => span.name === name && span.start === start && span.end === end && span.toSeconds === fromSeconds,
      );
      if (continued) continued.toSeconds = toSeconds;
      else spans.push({ name, start, end, fromSeconds, toSeconds });
    }
  }
  return {
    type: 'timeline',
    title: ring === undefined ? 'The hash ring' : `The UIDs in ${ring}`,
    seconds: Math.max(seconds, ...holdings.map(({ atSeconds }) => atSeconds)),
    spans,
    stepSeconds: steps.map(({ atSeconds }) => atSeconds),
  };
}

// In this order, a replica keeps its colour from one drill to the next.
function byReplica(holdings: Holding[]): Holding[] {
  return holdings.toSorted((one, other) => one.replica.localeCompare(other.replica, 'en', { numeric: true }));
}

function ringsOf(holdings: Pick<Holding, 'ranges'>[]): (string | undefined)[] {
  return [...new Set(holdings.flatMap(({ ranges }) => ranges.map(({ namespace }) => namespace)))];
}

function shareOf(ranges: Holding['ranges'], ring: string | undefined): number {
  return ranges.reduce(
    (sum, { namespace, start, end }) => (namespace === ring ? sum + fractionOf(end) - fractionOf(start) : sum),
    0,
  );
}

function fractionOf(bound: string): number {
  return Number(BigInt(bound)) / Number(RING_SIZE);
}
