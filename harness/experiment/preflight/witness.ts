import { hasCode } from '../../kube/api-error.js';
import type { KubeClient } from '../../kube/client.js';
import { metadataCodec } from '../../kube/codec.js';
import { createListWatch, listPages } from '../../kube/list-watch.js';
import { NAMESPACES, type ObjectMeta, type Resource } from '../../kube/resource.js';

/** One real object. A server that filters returns it for its own place on the ring, and for no other. */
export interface Witness {
  resource: Resource;
  metadata: ObjectMeta;
}

type Candidate = ObjectMeta & { creationTimestamp?: string; deletionTimestamp?: string };

const CANDIDATES = 50;

/** An object of `resource`, or failing that a namespace, which can still show how a server treats a selector. */
export async function findWitness(
  client: KubeClient,
  resource: Resource,
  signal: AbortSignal,
): Promise<Witness | undefined> {
  return (
    (await longLived(client, resource, signal)) ??
    longLived(client, NAMESPACES, signal).catch((error: unknown) => {
      if (hasCode(error, 403)) return undefined;
      throw error;
    })
  );
}

// The oldest of a page is the least likely to be deleted while it is being asked for. The first of a namespace comes
// last, because it is also what an unfiltered watch without the cache delivers first.
async function longLived(client: KubeClient, resource: Resource, signal: AbortSignal): Promise<Witness | undefined> {
  const source = createListWatch(client, { resource }, metadataCodec());
  for await (const { items } of listPages(source, { limit: CANDIDATES }, signal)) {
    const page: Candidate[] = items.map((item) => item.metadata);
    const rank = (candidate: Candidate): string => {
      const isFirst = page.find(({ namespace }) => namespace === candidate.namespace) === candidate;
      return [Boolean(candidate.deletionTimestamp), isFirst].map(Number).join('') + (candidate.creationTimestamp ?? '');
    };
    const [metadata] = page.toSorted((a, b) => rank(a).localeCompare(rank(b)));
    if (metadata) return { resource, metadata };
  }
  return undefined;
}
