import type { KubeClient } from '../../kube/client.js';
import type { ListMetadata } from '../../kube/codec.js';
import { collectionPath, NAMESPACES } from '../../kube/resource.js';
import { CannotRunError } from '../../process/errors.js';

/** The audit holds resource versions as numbers. etcd's are small, but Kubernetes lets another store use any length. */
export async function requireExactVersions(client: Pick<KubeClient, 'json'>, signal: AbortSignal): Promise<void> {
  const request = { path: collectionPath(NAMESPACES), query: { limit: 1 }, signal };
  const { resourceVersion } = (await client.json<{ metadata: ListMetadata }>(request)).metadata;
  if (Number.isSafeInteger(Number(resourceVersion))) return;
  throw new CannotRunError(
    `This cluster's resource versions, such as ${resourceVersion}, are not whole numbers below 2^53, so the audit ` +
      'could not match writes to events. Nothing was written. `shardbench preflight --save-scenario` makes a ' +
      'scenario in its likeness for the local cluster.',
  );
}
