import type { KubeClient } from '../../kube/client.js';
import { scrape, START_TIME_TOLERANCE_SECONDS } from '../../measure/scrape.js';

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
  const { startedAtSeconds = null, gate = null } = (await scrape(client, signal)) ?? {};
  return { address, version, startedAtSeconds, gate };
}

export async function advertisedAddress(client: KubeClient, signal: AbortSignal): Promise<string> {
  const { serverAddressByClientCIDRs } = await client.json<ApiVersions>({ path: '/api', signal });
  return serverAddressByClientCIDRs?.[0]?.serverAddress ?? 'unnamed server';
}

/**
 * Servers that advertise one address are told apart by their start times. One that started after `sinceMs` may be an
 * earlier one, restarted.
 */
export function areDistinct(a: ServerIdentity, b: ServerIdentity, sinceMs: number): boolean {
  if (a.address !== b.address) return true;
  if (a.startedAtSeconds === null || b.startedAtSeconds === null) return false;
  const bothEarlier = Math.max(a.startedAtSeconds, b.startedAtSeconds) * 1000 < sinceMs;
  return bothEarlier && Math.abs(a.startedAtSeconds - b.startedAtSeconds) > START_TIME_TOLERANCE_SECONDS;
}
