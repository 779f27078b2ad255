// The rollout canary: does every serving API server filter lists and watches? It sends nothing but GET requests.
import { countServers } from '../../cluster/existing/server-identity.js';
import { readServerRecords } from '../../cluster/existing/server-records.js';
import { KubeClient } from '../../kube/client.js';
import { qualifiedName } from '../../kube/discovery.js';
import type { Endpoint, RefreshingEndpoint } from '../../kube/endpoint.js';
import type { Resource } from '../../kube/resource.js';
import { messageOf } from '../../process/errors.js';
import type { Canary, ServerFinding } from '../../run/canary.js';
import { probeServer, type Probe } from './probe.js';
import { findWitness } from './witness.js';

export interface CanaryTarget {
  /** The cluster as its clients reach it, which may be through a balancer. */
  endpoint: Endpoint | RefreshingEndpoint;
  resource: Resource;
  /** URLs of servers to ask directly, with the endpoint's credentials. Default: those in the cluster's records. */
  namedServers?: readonly string[] | undefined;
  /** How many servers there are, where the records say too few or nothing. */
  serverCount?: number | undefined;
}

const WAVE_CONNECTIONS = 6;
// Made even when every server seems to have been seen, since servers that share a host name share one record.
const MIN_CONNECTIONS = 12;
// With this many connections for each server, a random balancer hides a given one about once in 3,000 runs.
const CONNECTIONS_PER_SERVER = 8;
const PROBE_LIMIT_MS = 30_000;

/** `judgeCanary` gives the verdict. Rejects only if the endpoint itself does not answer. */
export async function runCanary(target: CanaryTarget, signal: AbortSignal): Promise<Canary> {
  const { endpoint, resource, namedServers = [], serverCount = 0 } = target;
  const startedAtMs = Date.now();
  await using client = new KubeClient(endpoint);
  const records = await readServerRecords(client, signal);
  const witness = await findWitness(client, resource, signal);
  const expected = Math.max(records.count ?? 0, namedServers.length, serverCount) || null;

  const unreached = new Map<string, Canary['unreached'][number]>();
  const probeAll = async (servers: readonly string[]): Promise<Probe[]> => {
    const probes = servers.map(async (server) => {
      const limit = AbortSignal.timeout(PROBE_LIMIT_MS);
      try {
        return [await probeServer({ ...endpoint, server }, { resource, witness }, AbortSignal.any([signal, limit]))];
      } catch (error) {
        const reason = limit.aborted ? `no answer in ${PROBE_LIMIT_MS / 1000} s` : messageOf(error);
        unreached.set(server, { address: server, reason, named: namedServers.includes(server) });
        return [];
      }
    });
    const results = (await Promise.all(probes)).flat();
    signal.throwIfAborted();
    return results;
  };

  // Only a verified certificate shows that an address from a record belongs to this cluster and may get credentials.
  const recorded = endpoint.insecureSkipTlsVerify ? [] : records.addresses;
  const direct = await probeAll(namedServers.length > 0 ? namedServers : recorded);
  const sampled: Probe[] = [];
  const attributable = (): Probe[] => [
    ...direct.filter(({ moved }) => !moved),
    ...(sampled.some(({ moved }) => moved) ? [] : sampled),
  ];
  const seen = (): number =>
    countServers(
      attributable().map(({ identity }) => identity),
      startedAtMs,
    );

  let sampledConnections = 0;
  const isShort = (): boolean =>
    seen() < (expected ?? 0) && sampledConnections < (expected ?? 0) * CONNECTIONS_PER_SERVER;
  while (sampledConnections < MIN_CONNECTIONS || isShort()) {
    sampled.push(...(await probeAll(Array<string>(WAVE_CONNECTIONS).fill(endpoint.server))));
    sampledConnections += WAVE_CONNECTIONS;
  }

  return {
    servers: findings([...direct, ...sampled], new Set(attributable())),
    seen: seen(),
    expected,
    sampledConnections,
    balancesRequests: sampled.some(({ moved }) => moved),
    unreached: [...unreached.values()],
    standIn: witness && witness.resource !== resource ? qualifiedName(witness.resource) : null,
  };
}

/** One for each server, or more if it answered in more ways than one. */
function findings(probes: readonly Probe[], attributable: ReadonlySet<Probe>): ServerFinding[] {
  const merged = new Map<string, ServerFinding>();
  for (const probe of probes) {
    const { address, version, gate, startedAtSeconds } = probe.identity;
    const server = attributable.has(probe)
      ? { name: address, version, gate }
      : { name: 'a server behind the balancer', version: 'unknown', gate: null };
    const key = JSON.stringify([server, attributable.has(probe) && startedAtSeconds, probe.observation]);
    merged.set(key, { ...server, ...probe.observation, connections: (merged.get(key)?.connections ?? 0) + 1 });
  }
  return [...merged.values()].sort((a, b) => a.name.localeCompare(b.name));
}
