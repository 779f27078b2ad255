const BUCKETS = 512;
const RUNS_PER_BUCKET = 8;
const SAMPLED_BYTES = 16;
// With the buckets, this bounds what is remembered.
const MAX_LENGTH = 8192;

const buckets = Array.from({ length: BUCKETS }, (): string[] => []);

/**
 * Gives the same string for the same run of bytes, so that the Pods of one workload hold one copy of what they have in
 * common. It forgets old runs, which costs only a second copy.
 */
export function sharedLatin1(bytes: Buffer, start: number, end: number): string {
  const latin1 = bytes.toString('latin1', start, end);
  if (latin1.length > MAX_LENGTH) return latin1;
  const bucket = buckets[bucketOf(bytes, start, end)] ?? [];
  for (const run of bucket) if (run === latin1) return run;
  if (bucket.push(latin1) > RUNS_PER_BUCKET) bucket.shift();
  return latin1;
}

// A Map would hash every byte, which costs more than sharing saves.
function bucketOf(bytes: Buffer, start: number, end: number): number {
  const step = Math.ceil((end - start) / SAMPLED_BYTES);
  let hash = end - start;
  for (let position = start; position < end; position += step) hash = (hash * 31 + (bytes[position] as number)) | 0;
  return hash & (BUCKETS - 1);
}
