// Deletes by the run's label alone, which holds a random id, so it cannot touch what anyone else made.
import { setTimeout as sleep } from 'node:timers/promises';
import { backoffMs, RECONNECT_BACKOFF } from '../../controller/backoff.js';
import { hasCode } from '../../kube/api-error.js';
import type { KubeClient, KubeRequest, Query } from '../../kube/client.js';
import { acceptMetadata } from '../../kube/codec.js';
import { collectionPath, NAMESPACES, objectPath, type KubeObject, type Resource } from '../../kube/resource.js';
import { RUN_LABEL } from './confinement.js';

const ANSWER_LIMIT_MS = 20_000;
const MAX_ATTEMPTS = 5;

/** Safe to repeat. The namespaces stay Terminating until the cluster's controller manager has looked at them. */
export async function removeRun(client: KubeClient, runId: string, resource: Resource): Promise<void> {
  const query = { labelSelector: `${RUN_LABEL}=${runId}` };
  const { items } = await patiently(() =>
    client.json<{ items: KubeObject[] }>({
      path: collectionPath(NAMESPACES),
      query,
      signal: AbortSignal.timeout(ANSWER_LIMIT_MS),
    }),
  );
  const remove = (request: KubeRequest): Promise<void> =>
    patiently(() => client.stream({ ...request, method: 'DELETE' }, { data: () => undefined })).catch(
      (error: unknown) => {
        // It has gone, or is going already.
        if (!hasCode(error, 404, 409)) throw error;
      },
    );

  // Namespaces first: that refuses any create still on its way, and lets the cluster finish the job if this cannot.
  for (const { metadata } of items) {
    await remove({ path: objectPath(NAMESPACES, metadata), body: { preconditions: { uid: metadata.uid } } });
  }
  for (const { metadata } of items) {
    await remove({ path: collectionPath(resource, metadata.name), query });
    await releaseFinalizers(client, resource, metadata.name, query);
  }
}

/** The user's controller may have added some, and it is no longer there to remove them. */
async function releaseFinalizers(
  client: KubeClient,
  resource: Resource,
  namespace: string,
  query: Query,
): Promise<void> {
  const accept = acceptMetadata('PartialObjectMetadataList');
  const path = collectionPath(resource, namespace);
  const { items } = await patiently(() => client.json<{ items: KubeObject[] | null }>({ path, query, accept }));
  const body = { metadata: { finalizers: null } };
  for (const { metadata } of items ?? []) {
    await patiently(() => client.bytes({ method: 'PATCH', path: objectPath(resource, metadata), body })).catch(
      (error: unknown) => {
        if (!hasCode(error, 404)) throw error;
      },
    );
  }
}

// A run often ends because the server is busy. A large deletecollection times out, and goes on from there next time.
async function patiently<Result>(request: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await request();
    } catch (error) {
      if (!hasCode(error, 429, 500, 503, 504) || attempt === MAX_ATTEMPTS) throw error;
      await sleep(backoffMs(RECONNECT_BACKOFF, attempt, error, Math.random));
    }
  }
}
