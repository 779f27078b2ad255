import { hasCode } from '../kube/api-error.js';
import type { KubeClient } from '../kube/client.js';
import { collectionPath, NAMESPACES, type Resource } from '../kube/resource.js';
import { ringPosition } from '../sharding/hash.js';
import { equalRangeIndex } from '../sharding/ranges.js';
import { forEachConcurrently } from './concurrently.js';

const SERVICE_ACCOUNTS: Resource = {
  apiVersion: 'v1',
  kind: 'ServiceAccount',
  plural: 'serviceaccounts',
  namespaced: true,
};

/**
 * One name in each of `count` equal ranges of the ring. Plain numbering would not do: names that differ only at the
 * end hash close together, and `ns-0` to `ns-99` all fall in one of four shards.
 */
export function spreadNamespaces(count: number, suffix: string): string[] {
  const names = new Map<number, string>();
  for (let candidate = 0; names.size < count; candidate++) {
    const name = `team-${candidate}-${suffix}`;
    const range = equalRangeIndex(ringPosition(name), count);
    if (!names.has(range)) names.set(range, name);
  }
  return [...names.values()];
}

export async function createNamespaces(client: KubeClient, names: string[], signal: AbortSignal): Promise<void> {
  async function create(path: string, name: string | undefined): Promise<void> {
    await client.bytes({ method: 'POST', path, body: { metadata: { name } }, signal }).catch((error: unknown) => {
      // A scenario may name a namespace that every cluster has, such as `default`.
      if (!hasCode(error, 409)) throw error;
    });
  }

  await forEachConcurrently(names.length, (index) => create(collectionPath(NAMESPACES), names[index]));
  // Admission refuses Pods until the account is there, and a controller manager makes only 20 a second. This is a
  // second pass, because admission holds a write for 50 ms if it has not yet heard of the namespace.
  await forEachConcurrently(names.length, (index) => create(collectionPath(SERVICE_ACCOUNTS, names[index]), 'default'));
}
