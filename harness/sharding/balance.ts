import { RING_SIZE, type Range } from './ranges.js';

export interface WeightedPosition {
  position: bigint;
  weight: number;
}

/** `count` ranges, in order, that cover the ring once and carry about equal weight. One position is never split. */
export function balancedRanges(positions: readonly WeightedPosition[], count: number): Range[] {
  const sorted = positions.toSorted((a, b) => Number(a.position - b.position));
  let weightLeft = sorted.reduce((sum, { weight }) => sum + weight, 0);
  const ranges: Range[] = [];
  let start = 0n;
  let carried = 0;
  let previous: bigint | undefined;
  for (const [index, { position, weight }] of sorted.entries()) {
    const rangesLeft = count - ranges.length;
    // The target is taken from what is left, so that one heavy position does not starve the ranges after it.
    const isFull = carried + weight / 2 > weightLeft / rangesLeft || sorted.length - index < rangesLeft;
    if (isFull && rangesLeft > 1 && previous !== undefined && position > previous) {
      ranges.push({ start, end: position });
      start = position;
      weightLeft -= carried;
      carried = 0;
    }
    carried += weight;
    previous = position;
  }
  ranges.push({ start, end: RING_SIZE });
  while (ranges.length < count) halveWidest(ranges);
  return ranges;
}

function halveWidest(ranges: Range[]): void {
  const widest = ranges.reduce((a, b) => (b.end - b.start > a.end - a.start ? b : a));
  const middle = (widest.start + widest.end) / 2n;
  ranges.splice(ranges.indexOf(widest), 1, { start: widest.start, end: middle }, { start: middle, end: widest.end });
}
