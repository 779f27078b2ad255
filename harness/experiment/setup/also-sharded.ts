import type { KubeClient } from '../../kube/client.js';
import { discoverResources, qualifiedName, resourcesNamed } from '../../kube/discovery.js';
import { InputError } from '../../process/errors.js';
import type { Scenario } from '../../scenario/schema.js';

/** The qualified names of `controller.alsoShard`. */
export async function alsoSharded(admin: KubeClient, { controller }: Scenario, signal: AbortSignal): Promise<string[]> {
  if (!controller.alsoShard) return [];
  const served = await discoverResources(admin, signal);
  return controller.alsoShard.map((name) => {
    const matches = resourcesNamed(served, name);
    const [resource] = matches;
    if (resource?.namespaced && matches.length === 1) return qualifiedName(resource);
    const fault = !resource
      ? 'which this cluster does not serve'
      : matches.length > 1
        ? `which could be ${matches.map(qualifiedName).join(' or ')}`
        : 'which is cluster-scoped, so one replica would get all of it';
    throw new InputError(`controller.alsoShard names ${name}, ${fault}.`);
  });
}
