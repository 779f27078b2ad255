import { hasCode } from '../kube/api-error.js';
import type { KubeClient } from '../kube/client.js';
import { collectionPath, type Resource } from '../kube/resource.js';

interface Watched {
  resource: Resource;
  namespace?: string | undefined;
  labelSelector?: string | undefined;
  fieldSelector?: string | undefined;
}

/** Rejects for a wrong address, kind, selector or permission, which retries would only hide. */
export async function requireListable(client: KubeClient, watched: Watched, signal: AbortSignal): Promise<void> {
  const { resource, namespace, labelSelector, fieldSelector } = watched;
  // An absent name makes this cheap.
  const query = { labelSelector, fieldSelector: ['metadata.name=none', fieldSelector].filter(Boolean).join() };
  await client.bytes({ path: collectionPath(resource, namespace), query, signal }).catch((error: unknown) => {
    if (!signal.aborted && !hasCode(error, 429))
      throw new Error(`Cannot list ${resource.plural}: ${(error as Error).message}`, { cause: error });
  });
}
