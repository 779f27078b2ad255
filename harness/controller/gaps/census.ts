import { acceptMetadata } from '../../kube/codec.js';
import type { KubeClient } from '../../kube/client.js';
import { collectionPath } from '../../kube/resource.js';
import type { Settings } from '../options.js';
import type { View } from '../protocol/view.js';

/** The server's count of the whole collection, beside the sum of what the replicas say they hold. */
export interface Census {
  total: number;
  held: number;
}

interface Page {
  items: unknown[] | null;
  metadata: { continue?: string; remainingItemCount?: number };
}

/** With no label selector this reads one object, because the server counts the rest. */
export async function countObjects(client: KubeClient, settings: Settings, signal: AbortSignal): Promise<number> {
  const { resource, labelSelector, pageSize } = settings;
  const accept = acceptMetadata('PartialObjectMetadataList');
  let count = 0;
  let token: string | undefined;
  do {
    const query = { labelSelector, limit: token || labelSelector ? pageSize : 1, continue: token };
    const { items, metadata } = await client.json<Page>({ path: collectionPath(resource), query, accept, signal });
    count += items?.length ?? 0;
    if (metadata.remainingItemCount !== undefined) return count + metadata.remainingItemCount;
    token = metadata.continue;
  } while (token);
  return count;
}

export function countHeld({ members }: View): number {
  return [...members.values()].reduce((sum, { report }) => sum + report.load.objects, 0);
}
