import type { Workload } from './workload.js';

/** The namespace of the nth object created. */
export type Placement = (index: number) => string | undefined;

// Its multiples fill the unit interval evenly from the start, so any stretch of objects follows the weights.
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

export function placement({
  namespaces,
  namespaceWeights,
}: Pick<Workload, 'namespaces' | 'namespaceWeights'>): Placement {
  if (!namespaceWeights) return (index) => namespaces[index % namespaces.length];
  let total = 0;
  const ends = namespaceWeights.map((weight) => (total += weight));
  return (index) => namespaces[firstAbove(ends, ((index * GOLDEN_RATIO) % 1) * total)];
}

function firstAbove(ascending: readonly number[], value: number): number {
  let [low, high] = [0, ascending.length - 1];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((ascending[middle] as number) > value) high = middle;
    else low = middle + 1;
  }
  return low;
}
