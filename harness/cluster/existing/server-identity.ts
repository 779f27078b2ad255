import { hasCode } from '../../kube/api-error.js';
import type { KubeClient } from '../../kube/client.js';

/** The server behind one connection. */
export interface ServerIdentity {
  /** Its own, unless the cluster makes all its servers advertise one address. */
  address: string;
  version: string;
  /** These two are null if its metrics may not be read. */
  startedAtSeconds: number | null;
  gate: boolean | null;
}

interface ApiVersions {
  serverAddressByClientCIDRs?: { serverAddress: string }[];
}

/** `client` must be limited to one connection, or a balancer may show it several servers. */
export async function identifyServer(client: KubeClient, signal: AbortSignal): Promise<ServerIdentity> {
  const address = await advertisedAddress(client, signal);
  const { gitVersion: version } = await client.json<{ gitVersion: string }>({ path: '/version', signal });
  const metrics = await client
    .bytes({ path: '/metrics', accept: 'text/plain', gzip: true, signal })
    .then(String, (error: unknown) => {
      if (hasCode(error, 403, 404)) return '';
      throw error;
    });
  const started = /^process_start_time_seconds (\S+)$/m.exec(metrics)?.[1];
  const gate = /^kubernetes_feature_enabled\{name="ShardedListAndWatch".*\} (\d)$/m.exec(metrics)?.[1];
  return { address, version, startedAtSeconds: started ? Number(started) : null, gate: gate ? gate === '1' : null };
}

export async function advertisedAddress(client: KubeClient, signal: AbortSignal): Promise<string> {
  const { serverAddressByClientCIDRs } = await client.json<ApiVersions>({ path: '/api', signal });
  return serverAddressByClientCIDRs?.[0]?.serverAddress ?? 'unnamed server';
}

/**
 * How many servers these surely are. Servers that advertise one address differ by their start times, but one that
 * started after `sinceMs` may be an earlier one, restarted.
 */
export function countServers(identities: readonly ServerIdentity[], sinceMs: number): number {
  const starts = new Map<string, Set<number>>();
  for (const { address, startedAtSeconds } of identities) {
    const known = starts.get(address) ?? new Set();
    if (startedAtSeconds !== null && startedAtSeconds * 1000 < sinceMs) known.add(startedAtSeconds);
    starts.set(address, known);
  }
  return [...starts.values()].reduce((count, { size }) => count + Math.max(1, size), 0);
}
