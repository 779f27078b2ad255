import { IDENTITY_NAMESPACE, RBAC_GROUP, requestToken } from '../../cluster/identities.js';
import { KubeClient } from '../../kube/client.js';
import type { Endpoint } from '../../kube/endpoint.js';
import { apiGroup, type Resource } from '../../kube/resource.js';
import { accountOf, type Account } from '../../scenario/manifests/account.js';
import type { ManifestDocument, WrittenObject } from '../../scenario/manifests/documents.js';
import { readSetup } from '../../scenario/manifests/setup.js';
import type { Scenario } from '../../scenario/schema.js';
import { applyManifests } from './apply.js';

const STAND_IN: Account = { namespace: IDENTITY_NAMESPACE, name: 'controller' };

/**
 * Creates the controller's account. Where the manifests name none, a stand-in gets their roles, and every right to
 * the run's resource, Leases and Events.
 */
export async function grantRights(
  admin: KubeClient,
  { scenario, setup, resource }: { scenario: Scenario; setup: ManifestDocument[]; resource: Resource },
  signal: AbortSignal,
): Promise<void> {
  const account = accountOf(scenario, setup);
  const objects: WrittenObject[] = [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { ...(account ?? STAND_IN) } },
  ];
  if (!account) {
    const own = standInRole(resource);
    const given = setup.map(({ object }) => object).filter(({ kind }) => kind === 'Role' || kind === 'ClusterRole');
    objects.push(own, ...[own, ...given].map(bindingOf));
  }
  const documents = objects.map((object) => ({ object, place: "The controller's rights" }));
  await applyManifests(admin, documents, signal);
}

export async function controllerAccount(scenario: Scenario): Promise<Account> {
  return accountOf(scenario, await readSetup(scenario)) ?? STAND_IN;
}

/** The server as the controller's account, and that account's namespace. */
export async function controllerIdentity(
  admin: Endpoint,
  scenario: Scenario,
  signal: AbortSignal,
): Promise<{ endpoint: Endpoint; namespace: string }> {
  const account = await controllerAccount(scenario);
  await using client = new KubeClient(admin);
  const credentials = await requestToken(client, account, signal);
  return { endpoint: { ...admin, credentials }, namespace: account.namespace };
}

function standInRole(resource: Resource): WrittenObject {
  const own = ['', '/status', '/finalizers'].map((subresource) => resource.plural + subresource);
  return {
    apiVersion: `${RBAC_GROUP}/v1`,
    kind: 'ClusterRole',
    metadata: { name: 'shardbench-controller' },
    rules: [
      { apiGroups: [apiGroup(resource)], resources: own, verbs: ['*'] },
      { apiGroups: ['', 'events.k8s.io', 'coordination.k8s.io'], resources: ['events', 'leases'], verbs: ['*'] },
    ],
  };
}

function bindingOf({ kind, metadata: { name, namespace } }: WrittenObject): WrittenObject {
  return {
    apiVersion: `${RBAC_GROUP}/v1`,
    kind: `${kind}Binding`,
    metadata: { name: `shardbench:${String(name)}`, namespace },
    roleRef: { apiGroup: RBAC_GROUP, kind, name },
    subjects: [{ kind: 'ServiceAccount', ...STAND_IN }],
  };
}
