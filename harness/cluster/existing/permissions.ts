import type { KubeClient } from '../../kube/client.js';
import { qualifiedName } from '../../kube/discovery.js';
import { apiGroup, NAMESPACES, type Resource } from '../../kube/resource.js';
import { CannotRunError } from '../../process/errors.js';
import { packagePath } from '../../process/package.js';

const REVIEWS = '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';

/** Names everything that is missing at once. The rights must hold in all namespaces, since the run's do not exist yet. */
export async function checkPermissions(client: KubeClient, loaded: Resource, signal: AbortSignal): Promise<void> {
  const needs: [Resource, string[]][] = [
    [NAMESPACES, ['create', 'list', 'delete']],
    [loaded, ['list', 'watch', 'create', 'patch', 'delete', 'deletecollection']],
  ];
  const missing: string[] = [];
  for (const [resource, verbs] of needs) {
    const denied: string[] = [];
    for (const verb of verbs) {
      const body = { spec: { resourceAttributes: { verb, group: apiGroup(resource), resource: resource.plural } } };
      const review = await client.json<{ status: { allowed: boolean } }>({
        method: 'POST',
        path: REVIEWS,
        body,
        signal,
      });
      if (!review.status.allowed) denied.push(verb);
    }
    if (denied.length > 0) missing.push(`${denied.join(', ')} ${qualifiedName(resource)}`);
  }
  if (missing.length === 0) return;
  throw new CannotRunError(
    `This user may not ${missing.join('; nor ')}. Nothing was written. ${rbacFile('bench')} grants what is needed.`,
  );
}

export function rbacFile(name: 'bench' | 'preflight'): string {
  return packagePath('clusters', 'rbac', `${name}.yaml`);
}
