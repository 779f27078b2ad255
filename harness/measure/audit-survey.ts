import { isWritersOwn } from '../churn/names.js';
import { KubeClient } from '../kube/client.js';
import type { ObjectMeta } from '../kube/resource.js';
import { equalRangeIndex } from '../sharding/ranges.js';
import { objectPosition, type ShardKey } from '../sharding/shard.js';
import type { ListRequest } from './list-latency.js';
import { digestOf, takeSnapshot } from './snapshot.js';

/** An unsharded list, boiled down to what the audit needs when all is well. */
export interface Survey {
  objects: number;
  /** The digest of the objects that the writers answer for. */
  written: string;
  /** For each replica count that was asked for, the digest of each shard. */
  shards: string[][];
}

export async function survey(request: ListRequest, replicaCounts: number[]): Promise<Survey> {
  await using client = new KubeClient(request.endpoint);
  const { objects } = await takeSnapshot(client, request, new AbortController().signal);
  return {
    objects: objects.length,
    written: digestOf(objects.filter(isWritersOwn)),
    shards: replicaCounts.map((count) => intoShards(objects, request.key, count).map(digestOf)),
  };
}

export function intoShards(objects: readonly ObjectMeta[], key: ShardKey, count: number): ObjectMeta[][] {
  const shards = Array.from({ length: count }, (): ObjectMeta[] => []);
  for (const object of objects) shards[equalRangeIndex(objectPosition(key, object), count)]?.push(object);
  return shards;
}
