import { ringPosition } from './hash.js';
import { contains, equalRange, type Range } from './ranges.js';

export const SHARD_KEYS = ['uid', 'namespace'] as const;
export type ShardKey = (typeof SHARD_KEYS)[number];

/** The objects whose key hashes into one of the ranges. */
export interface Shard {
  key: ShardKey;
  ranges: readonly Range[];
}

export interface ShardedFields {
  uid: string;
  namespace?: string | undefined;
}

export function equalShard(key: ShardKey, index: number, count: number): Shard {
  return { key, ranges: [equalRange(index, count)] };
}

export function objectPosition(key: ShardKey, metadata: ShardedFields): bigint {
  return ringPosition(metadata[key] ?? '');
}

export function owns(shard: Shard, metadata: ShardedFields): boolean {
  const position = objectPosition(shard.key, metadata);
  return shard.ranges.some((range) => contains(range, position));
}
