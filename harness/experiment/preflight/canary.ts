// The rollout canary: does every serving API server filter lists and watches? It sends nothing but GET requests.
import { takeCensus, type CensusTarget, type Visit } from '../../cluster/existing/server-census.js';
import { KubeClient } from '../../kube/client.js';
import { qualifiedName } from '../../kube/discovery.js';
import type { Resource } from '../../kube/resource.js';
import type { Canary, ServerFinding } from '../../run/canary.js';
import { probe, type Observation } from './probe.js';
import { findWitness } from './witness.js';

export interface CanaryTarget extends CensusTarget {
  resource: Resource;
}

/** `judgeCanary` gives the verdict. Rejects only if the endpoint itself does not answer. */
export async function runCanary(target: CanaryTarget, signal: AbortSignal): Promise<Canary> {
  const { endpoint, resource } = target;
  await using client = new KubeClient(endpoint);
  const witness = await findWitness(client, resource, signal);
  const { visits, servers, ...coverage } = await takeCensus(target, probe(resource, witness), signal);
  return {
    ...coverage,
    seen: servers.length,
    servers: findings(visits),
    balancesRequests: visits.some(({ identity }) => !identity),
    standIn: witness && witness.resource !== resource ? qualifiedName(witness.resource) : null,
  };
}

/** One for each advertised address, or more if it answered in more ways than one. */
function findings(visits: readonly Visit<Observation>[]): ServerFinding[] {
  const merged = new Map<string, ServerFinding>();
  for (const { url, identity, answer } of visits) {
    const { address: name = `a server behind ${url}`, version = 'unknown', gate = null } = identity ?? {};
    const key = JSON.stringify([name, version, gate, answer]);
    merged.set(key, { name, version, gate, ...answer, connections: (merged.get(key)?.connections ?? 0) + 1 });
  }
  return [...merged.values()].sort((a, b) => a.name.localeCompare(b.name));
}
