// Finds a cluster's API servers: each at its own address where one is known, and over fresh connections to the
// cluster's address, behind which a balancer may hide them. It sends nothing but GET requests.
import { KubeClient } from '../../kube/client.js';
import type { Endpoint, RefreshingEndpoint } from '../../kube/endpoint.js';
import { messageOf } from '../../process/errors.js';
import type { Canary } from '../../run/canary.js';
import { advertisedAddress, areDistinct, identifyServer, type ServerIdentity } from './server-identity.js';
import { readServerRecords } from './server-records.js';

export interface CensusTarget {
  /** The cluster as its clients reach it, which may be through a balancer. */
  endpoint: Endpoint | RefreshingEndpoint;
  /** URLs of servers to ask directly, with the endpoint's credentials. Default: those in the cluster's records. */
  namedServers?: readonly string[] | undefined;
  /** How many servers there are, where the records say too few or nothing. */
  serverCount?: number | undefined;
}

/** Asks over one connection. `checkServer` notices if another server has begun to answer on it. */
export type Question<T> = (client: KubeClient, checkServer: () => Promise<void>, signal: AbortSignal) => Promise<T>;

export interface Visit<T> {
  url: string;
  /** Null if the address spreads single requests over servers, so that the answer belongs to none of them. */
  identity: ServerIdentity | null;
  answer: T;
}

export interface Census<T> extends Pick<Canary, 'expected' | 'sampledConnections' | 'unreached'> {
  visits: Visit<T>[];
  /** One visit for each server that was told apart: a direct one, if there was any. */
  servers: Visit<T>[];
}

const WAVE_CONNECTIONS = 6;
// Made even when every server seems to have been seen, since servers that share a host name share one record.
const MIN_CONNECTIONS = 12;
// With this many connections for each server, a random balancer hides a given one at most once in 3,000 runs.
const CONNECTIONS_PER_SERVER = 8;
const VISIT_LIMIT_MS = 30_000;

/** Rejects only if the cluster's own address does not answer. */
export async function takeCensus<T>(
  target: CensusTarget,
  question: Question<T>,
  signal: AbortSignal,
): Promise<Census<T>> {
  const { endpoint, namedServers = [], serverCount = 0 } = target;
  const startedAtMs = Date.now();
  await using client = new KubeClient(endpoint);
  const records = await readServerRecords(client, signal);
  const expected = Math.max(records.count ?? 0, namedServers.length, serverCount);

  const unreached = new Map<string, Canary['unreached'][number]>();
  const visitAll = async (urls: readonly string[]): Promise<Visit<T>[]> => {
    const visits = urls.map(async (url) => {
      const limit = AbortSignal.timeout(VISIT_LIMIT_MS);
      try {
        return [await visit({ ...endpoint, server: url }, question, AbortSignal.any([signal, limit]))];
      } catch (error) {
        const reason = limit.aborted ? `no answer in ${VISIT_LIMIT_MS / 1000} s` : messageOf(error);
        unreached.set(url, { address: url, reason, named: namedServers.includes(url) });
        return [];
      }
    });
    const results = (await Promise.all(visits)).flat();
    signal.throwIfAborted();
    return results;
  };

  // Whoever may write a lease in kube-system can record any host, and a public authority would vouch for it. Only a
  // certificate from the context's own authority shows that an address belongs to this cluster and may get credentials.
  const recorded = endpoint.ca && !endpoint.insecureSkipTlsVerify ? records.addresses : [];
  const direct = await visitAll(namedServers.length > 0 ? namedServers : recorded);
  const sampled: Visit<T>[] = [];
  const distinct = (): Visit<T>[] => oneForEachServer([...direct, ...sampled], startedAtMs);

  let sampledConnections = 0;
  const mayFindMore = (): boolean =>
    distinct().length < expected && sampledConnections < expected * CONNECTIONS_PER_SERVER;
  while (sampledConnections < MIN_CONNECTIONS || mayFindMore()) {
    sampled.push(...(await visitAll(Array<string>(WAVE_CONNECTIONS).fill(endpoint.server))));
    sampledConnections += WAVE_CONNECTIONS;
    // Where one connection met two servers, the others met only one by chance.
    if (sampled.some(({ identity }) => !identity)) for (const each of sampled) each.identity = null;
  }
  return {
    visits: [...direct, ...sampled],
    servers: distinct(),
    expected: expected || null,
    sampledConnections,
    unreached: [...unreached.values()],
  };
}

async function visit<T>(
  endpoint: CensusTarget['endpoint'],
  question: Question<T>,
  signal: AbortSignal,
): Promise<Visit<T>> {
  await using client = new KubeClient(endpoint, { connections: 1 });
  // Asked twice in a row, because checks some requests apart can all fall on one turn of a round robin.
  const addresses = new Set([await advertisedAddress(client, signal)]);
  const identity = await identifyServer(client, signal);
  addresses.add(identity.address);
  const answer = await question(
    client,
    async () => void addresses.add(await advertisedAddress(client, signal)),
    signal,
  );
  return { url: endpoint.server, identity: addresses.size === 1 ? identity : null, answer };
}

function oneForEachServer<T>(visits: readonly Visit<T>[], sinceMs: number): Visit<T>[] {
  const firsts = new Map<ServerIdentity, Visit<T>>();
  for (const each of visits) {
    const { identity } = each;
    if (identity && [...firsts.keys()].every((other) => areDistinct(identity, other, sinceMs)))
      firsts.set(identity, each);
  }
  return [...firsts.values()];
}
