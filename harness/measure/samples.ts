export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** Undefined if any part is missing or there is none, because a partial sum would pass for a saving. */
export function sumIfComplete(values: readonly (number | null | undefined)[]): number | undefined {
  return values.length > 0 && values.every((value) => typeof value === 'number') ? sum(values) : undefined;
}

/** By nearest rank, so that the result is a value that was really seen. Undefined with no samples. */
export function percentile(samples: readonly number[], fraction: number): number | undefined {
  return Float64Array.from(samples).sort()[Math.max(0, Math.ceil(fraction * samples.length) - 1)];
}

export function maximum(samples: readonly number[]): number | undefined {
  return percentile(samples, 1);
}

export function growth(before: number | null | undefined, after: number | null | undefined): number | undefined {
  return typeof before === 'number' && typeof after === 'number' ? after - before : undefined;
}
