/** Which one a writer is, of several that split the objects and the rate. */
export interface Part {
  index: number;
  count: number;
}

export const WHOLE: Part = { index: 0, count: 1 };

/** How many of `total` things fall to a part, when they are dealt out in turn. */
export function shareOf(total: number, { index, count }: Part): number {
  return Math.max(0, Math.ceil((total - index) / count));
}
