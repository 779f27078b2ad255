import type { KubeClient } from './client.js';
import { apiGroup, type Resource } from './resource.js';

interface ServedResource extends Resource {
  verbs: string[];
  /** Its plural, singular, kind and short names, in lower case. */
  aliases: string[];
}

interface GroupDiscovery {
  metadata: { name?: string };
  versions?: { version: string; resources?: ResourceDiscovery[] }[];
}

interface ResourceDiscovery {
  resource: string;
  responseKind?: { kind: string };
  scope: 'Namespaced' | 'Cluster';
  singularResource: string;
  shortNames?: string[];
  verbs?: string[];
}

// Aggregated discovery, which describes a whole cluster in two requests. v2 came with 1.30.
const ACCEPT = ['v2', 'v2beta1']
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`)
  .join(',');

/** Every version of every resource, in the server's order of preference. */
export async function discoverResources(client: KubeClient, signal: AbortSignal): Promise<ServedResource[]> {
  const read = (path: string): Promise<{ items: GroupDiscovery[] }> =>
    client.json({ path, accept: ACCEPT, gzip: true, signal });
  const groups = [...(await read('/api')).items, ...(await read('/apis')).items];
  return groups.flatMap(({ metadata: { name: group }, versions = [] }) =>
    versions.flatMap(({ version, resources = [] }) =>
      resources.map((resource) => servedResource(group ? `${group}/${version}` : version, resource)),
    ),
  );
}

/**
 * What a name means as kubectl reads it: `pods`, `po`, `Pod`, `deployments.apps` or `deployments.v1.apps`. The result
 * has one version from each group that serves the name, so more than one means that the name is ambiguous.
 */
export function resourcesNamed(served: readonly ServedResource[], name: string): ServedResource[] {
  const [alias = '', ...rest] = name.toLowerCase().split('.');
  const qualifier = rest.join('.');
  const byGroup = new Map<string, ServedResource>();
  for (const resource of served) {
    const group = apiGroup(resource);
    const qualifiers = ['', group, resource.apiVersion.split('/').reverse().join('.')];
    if (resource.aliases.includes(alias) && qualifiers.includes(qualifier) && !byGroup.has(group)) {
      byGroup.set(group, resource);
    }
  }
  const core = byGroup.get('');
  return core ? [core] : [...byGroup.values()];
}

/** `pods`, or `deployments.apps`. */
export function qualifiedName(resource: Resource): string {
  return [resource.plural, apiGroup(resource)].filter(Boolean).join('.');
}

function servedResource(apiVersion: string, discovered: ResourceDiscovery): ServedResource {
  const { resource: plural, responseKind, scope, singularResource, shortNames = [], verbs = [] } = discovered;
  const kind = responseKind?.kind ?? '';
  const aliases = [plural, singularResource, kind.toLowerCase(), ...shortNames].filter(Boolean);
  return { apiVersion, kind, plural, namespaced: scope === 'Namespaced', verbs, aliases };
}
