// The writer and the replicas are ServiceAccounts, as a real controller is, so priority and fairness applies to them.
import { KubeClient } from '../kube/client.js';
import { bearer, type Credentials, type Endpoint } from '../kube/endpoint.js';
import { apiGroup, type Resource } from '../kube/resource.js';

export type Role = 'writer' | 'replica';
export type Identities = Record<Role, Credentials>;

export const IDENTITY_NAMESPACE = 'shardbench-system';

const VERBS: Record<Role, string[]> = { writer: ['create', 'patch', 'delete'], replica: ['list', 'watch'] };
export const RBAC_GROUP = 'rbac.authorization.k8s.io';
// Longer than any run. The key that signs them goes with the cluster.
const TOKEN_SECONDS = 30 * 24 * 3600;

/** For a cluster that the harness started: the accounts are never removed. */
export async function createIdentities(admin: Endpoint, resource: Resource, signal: AbortSignal): Promise<Identities> {
  await using client = new KubeClient(admin);
  const post = (path: string, body: object): Promise<unknown> => client.json({ method: 'POST', path, body, signal });

  async function create(role: Role): Promise<Credentials> {
    const metadata = { name: `shardbench-${role}` };
    await post(`/api/v1/namespaces/${IDENTITY_NAMESPACE}/serviceaccounts`, { metadata: { name: role } });
    await post(`/apis/${RBAC_GROUP}/v1/clusterroles`, {
      metadata,
      rules: rulesFor(role, resource),
    });
    await post(`/apis/${RBAC_GROUP}/v1/clusterrolebindings`, {
      metadata,
      roleRef: { apiGroup: RBAC_GROUP, kind: 'ClusterRole', ...metadata },
      subjects: [{ kind: 'ServiceAccount', namespace: IDENTITY_NAMESPACE, name: role }],
    });
    return requestToken(client, { namespace: IDENTITY_NAMESPACE, name: role }, signal);
  }

  await post('/api/v1/namespaces', { metadata: { name: IDENTITY_NAMESPACE } });
  return { writer: await create('writer'), replica: await create('replica') };
}

export function rulesFor(role: Role, resource: Resource): object[] {
  return [{ apiGroups: [apiGroup(resource)], resources: [resource.plural], verbs: VERBS[role] }];
}

export async function requestToken(
  admin: KubeClient,
  { namespace, name }: { namespace: string; name: string },
  signal: AbortSignal,
): Promise<Credentials> {
  const { status } = await admin.json<{ status: { token: string } }>({
    method: 'POST',
    path: `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`,
    body: { spec: { expirationSeconds: TOKEN_SECONDS } },
    signal,
  });
  return bearer(status.token);
}
