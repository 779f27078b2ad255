export const RING_SIZE = 1n << 64n;

/** Half-open: `start` is included and `end` is not. */
export interface Range {
  start: bigint;
  end: bigint;
}

export function equalRange(index: number, count: number): Range {
  const boundary = (position: number): bigint => (RING_SIZE * BigInt(position)) / BigInt(count);
  return { start: boundary(index), end: boundary(index + 1) };
}

/** The index of the one of `count` equal ranges that holds `position`. */
export function equalRangeIndex(position: bigint, count: number): number {
  return Number(((position + 1n) * BigInt(count) - 1n) / RING_SIZE);
}

export function contains(range: Range, position: bigint): boolean {
  return position >= range.start && position < range.end;
}
