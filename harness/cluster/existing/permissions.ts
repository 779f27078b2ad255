import type { KubeClient } from '../../kube/client.js';
import { apiGroup, type Resource } from '../../kube/resource.js';
import { CannotRunError } from '../../process/errors.js';
import { packagePath } from '../../process/package.js';
import type { Scenario } from '../../scenario/schema.js';
import { copiedSecrets } from '../../scenario/workers-schema.js';
import { RBAC_GROUP } from '../identities.js';

/** Without a namespace, the right must hold in all of them, since the run's do not exist yet. */
interface Need {
  verbs: string[];
  resource: string;
  group?: string;
  subresource?: string;
  namespace?: string;
  name?: string;
}

const REVIEWS = '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';

/** Names everything that is missing at once. */
export async function checkPermissions(
  client: KubeClient,
  loaded: Resource,
  forPods: Need[],
  signal: AbortSignal,
): Promise<void> {
  const forLoad: Need[] = [
    { resource: 'namespaces', verbs: ['create', 'list', 'delete'] },
    {
      group: apiGroup(loaded),
      resource: loaded.plural,
      verbs: ['list', 'watch', 'create', 'patch', 'delete', 'deletecollection'],
    },
  ];
  const missing: string[] = [];
  const files = new Set<string>();
  for (const need of [...forLoad, ...forPods]) {
    const denied = await deniedVerbs(client, need, signal);
    if (denied.length === 0) continue;
    missing.push(`${denied.join(', ')} ${describe(need)}`);
    if (need.name === undefined) files.add(rbacFile(forLoad.includes(need) ? 'bench' : 'workers'));
  }
  if (missing.length === 0) return;
  const remedy = files.size > 0 ? ` ${[...files].join(' with ')} grants what is needed.` : '';
  throw new CannotRunError(`This user may not ${missing.join('; nor ')}. Nothing was written.${remedy}`);
}

/** For workers that run as Jobs. */
export function podNeeds({ workers }: Scenario): Need[] {
  const verbs = ['create'];
  return [
    { group: 'batch', resource: 'jobs', verbs: ['create', 'delete'] },
    { resource: 'pods', verbs: ['get', 'list', 'delete'] },
    { resource: 'pods', subresource: 'proxy', verbs },
    { resource: 'events', verbs: ['list'] },
    ...['configmaps', 'secrets', 'serviceaccounts'].map((resource) => ({ resource, verbs })),
    ...['clusterroles', 'clusterrolebindings', 'rolebindings'].map((resource) => ({
      group: RBAC_GROUP,
      resource,
      verbs,
    })),
    ...copiedSecrets(workers).map(({ namespace, name }) => ({ resource: 'secrets', namespace, name, verbs: ['get'] })),
  ];
}

export function rbacFile(name: 'bench' | 'preflight' | 'workers'): string {
  return packagePath('clusters', 'rbac', `${name}.yaml`);
}

async function deniedVerbs(client: KubeClient, { verbs, ...target }: Need, signal: AbortSignal): Promise<string[]> {
  const denied: string[] = [];
  for (const verb of verbs) {
    const body = { spec: { resourceAttributes: { verb, ...target } } };
    const review = await client.json<{ status: { allowed: boolean } }>({ method: 'POST', path: REVIEWS, body, signal });
    if (!review.status.allowed) denied.push(verb);
  }
  return denied;
}

function describe({ resource, group, subresource, namespace, name }: Need): string {
  const one = name === undefined ? '' : ` ${String(namespace)}/${name}`;
  return `${resource}${group ? `.${group}` : ''}${subresource ? `/${subresource}` : ''}${one}`;
}
