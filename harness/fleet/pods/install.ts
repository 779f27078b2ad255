import { readFile } from 'node:fs/promises';
import { forEachConcurrently } from '../../churn/concurrently.js';
import type { KubeClient } from '../../kube/client.js';
import { collectionPath, type KubeObject } from '../../kube/resource.js';
import { CannotRunError, messageOf } from '../../process/errors.js';
import { packagePath } from '../../process/package.js';
import { copiedSecrets, type CopiedSecret } from '../../scenario/workers-schema.js';
import { BUNDLE_NAME } from '../../worker/pod/contract.js';
import { foundationManifests, namespaceManifest, type Contents } from './foundation.js';
import type { Manifest, PodPlan } from './plan.js';

export const BUNDLE_FILE = packagePath('dist', 'harness', 'worker', 'pod', BUNDLE_NAME);

const PULL_SECRET_TYPES = ['kubernetes.io/dockerconfigjson', 'kubernetes.io/dockercfg'];

/** Once for each cluster, after the objects' namespaces exist. */
export async function install(client: KubeClient, plan: PodPlan, token: string, signal: AbortSignal): Promise<void> {
  const pullSecrets = await Promise.all(
    copiedSecrets(plan.settings).map((secret) => readPullSecret(client, secret, signal)),
  );
  const program = await readFile(BUNDLE_FILE, 'utf8');
  const { uid: namespaceUid } = await create(client, namespaceManifest(plan), signal);
  const manifests = foundationManifests(plan, { namespaceUid, program, token, pullSecrets });
  // A binding is checked against its role, so the roles must be there first.
  const isBinding = ({ kind }: Manifest): boolean => kind.endsWith('Binding');
  for (const wave of [manifests.filter((each) => !isBinding(each)), manifests.filter(isBinding)]) {
    await forEachConcurrently(wave.length, async (index) => {
      await create(client, wave[index] as Manifest, signal);
    });
  }
}

/** A request that has been sent is left to finish, or its object could appear after the clean-up has looked. */
export async function create(client: KubeClient, body: Manifest, signal: AbortSignal): Promise<KubeObject['metadata']> {
  signal.throwIfAborted();
  const { apiVersion, kind, metadata } = body;
  const resource = { apiVersion, kind, plural: `${kind.toLowerCase()}s`, namespaced: 'namespace' in metadata };
  const path = collectionPath(resource, metadata.namespace);
  const created = await client.json<KubeObject>({ method: 'POST', path, body }).catch((error: unknown) => {
    throw new CannotRunError(`The cluster refused the workers' ${kind}: ${messageOf(error)}`);
  });
  return created.metadata;
}

async function readPullSecret(
  client: KubeClient,
  { source, namespace, name }: CopiedSecret,
  signal: AbortSignal,
): Promise<Contents['pullSecrets'][0]> {
  const refuse = (why: string): never => {
    throw new CannotRunError(`workers.imagePullSecrets names ${source}, which ${why}`);
  };
  const { type, data } = await client
    .json<Contents['pullSecrets'][0]>({ path: `/api/v1/namespaces/${namespace}/secrets/${name}`, signal })
    .catch((error: unknown) => refuse(`cannot be read: ${messageOf(error)}`));
  return PULL_SECRET_TYPES.includes(type) ? { type, data } : refuse(`is of type ${type}, and so is no pull secret.`);
}
