import { hasCode } from '../kube/api-error.js';
import type { KubeClient } from '../kube/client.js';
import type { ListMetadata } from '../kube/codec.js';
import { collectionPath, type Resource } from '../kube/resource.js';

interface Watched {
  resource: Resource;
  namespace?: string | undefined;
  labelSelector?: string | undefined;
  fieldSelector?: string | undefined;
}

/**
 * Rejects for a wrong address, kind, selector or permission, which retries would only hide. Gives the collection's
 * version, unless the server was too busy to say.
 */
export async function requireListable(
  client: KubeClient,
  watched: Watched,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { resource, namespace, labelSelector, fieldSelector } = watched;
  // An absent name makes this cheap.
  const query = { labelSelector, fieldSelector: ['metadata.name=none', fieldSelector].filter(Boolean).join() };
  try {
    const request = { path: collectionPath(resource, namespace), query, signal };
    return (await client.json<{ metadata: ListMetadata }>(request)).metadata.resourceVersion;
  } catch (error) {
    if (signal.aborted || hasCode(error, 429)) return undefined;
    throw new Error(`Cannot list ${resource.plural}: ${(error as Error).message}`, { cause: error });
  }
}
