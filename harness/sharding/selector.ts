import type { Shard } from './shard.js';

/** The `shardSelector` parameter, in the spelling that the server echoes in `shardInfo`. */
export function formatSelector({ key, ranges }: Shard): string {
  return ranges
    .map(({ start, end }) => `shardRange(object.metadata.${key}, '${formatBound(start)}', '${formatBound(end)}')`)
    .join(' || ');
}

export function formatBound(bound: bigint): string {
  return `0x${bound.toString(16).padStart(16, '0')}`;
}
