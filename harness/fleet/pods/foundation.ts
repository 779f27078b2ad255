// What a run's Jobs stand on. All of it goes when the workers' namespace and the objects' namespaces are deleted.
import { RUN_LABEL, workersNamespace } from '../../cluster/existing/confinement.js';
import { RBAC_GROUP, rulesFor, type Role } from '../../cluster/identities.js';
import { copiedSecrets } from '../../scenario/workers-schema.js';
import { BUNDLE_NAME } from '../../worker/pod/contract.js';
import type { Manifest, PodPlan } from './plan.js';

export const PROGRAM_NAME = 'worker-program';
export const TOKEN_NAME = 'worker-token';

export interface Contents {
  namespaceUid: string;
  program: string;
  token: string;
  /** One for each of `copiedSecrets`. */
  pullSecrets: { type: string; data: object }[];
}

export function namespaceManifest({ runId }: PodPlan): Manifest {
  const labels = { [RUN_LABEL]: runId, 'pod-security.kubernetes.io/enforce': 'restricted' };
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name: workersNamespace(runId), labels } };
}

/** In the order of their creation, after the namespace. */
export function foundationManifests(plan: PodPlan, contents: Contents): Manifest[] {
  const namespace = workersNamespace(plan.runId);
  const core = (kind: string, name: string, fields: object = {}): Manifest => ({
    apiVersion: 'v1',
    kind,
    metadata: { name, namespace },
    ...fields,
  });
  return [
    core('ConfigMap', PROGRAM_NAME, { immutable: true, data: { [BUNDLE_NAME]: contents.program } }),
    core('Secret', TOKEN_NAME, { immutable: true, stringData: { token: contents.token } }),
    ...copiedSecrets(plan.settings).map(({ source }, index) =>
      core('Secret', pullName(source), contents.pullSecrets[index]),
    ),
    ...(['writer', 'replica'] as const).flatMap((role) => [
      core('ServiceAccount', role),
      ...rightsOf(role, plan, contents.namespaceUid),
    ]),
  ];
}

/** What an entry of `workers.imagePullSecrets` is called in the workers' namespace. */
export function pullName(source: string): string {
  return source.replace('/', '.');
}

/** A replica lists across namespaces, as a controller does. A writer is held to the run's own. */
function rightsOf(role: Role, { runId, workload }: PodPlan, namespaceUid: string): Manifest[] {
  const apiVersion = `${RBAC_GROUP}/v1`;
  const home = workersNamespace(runId);
  const name = `shardbench-${runId}-${role}`;
  const ownerReferences = [{ apiVersion: 'v1', kind: 'Namespace', name: home, uid: namespaceUid }];
  const binding = {
    roleRef: { apiGroup: RBAC_GROUP, kind: 'ClusterRole', name },
    subjects: [{ kind: 'ServiceAccount', namespace: home, name: role }],
  };
  return [
    { apiVersion, kind: 'ClusterRole', metadata: { name, ownerReferences }, rules: rulesFor(role, workload.resource) },
    ...(role === 'writer' && workload.resource.namespaced
      ? workload.namespaces.map((namespace) => ({
          apiVersion,
          kind: 'RoleBinding',
          metadata: { name, namespace },
          ...binding,
        }))
      : [{ apiVersion, kind: 'ClusterRoleBinding', metadata: { name, ownerReferences }, ...binding }]),
  ];
}
