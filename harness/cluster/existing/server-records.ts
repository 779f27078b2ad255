import { hasCode } from '../../kube/api-error.js';
import type { KubeClient } from '../../kube/client.js';
import { authority } from '../../kube/tunnel.js';

/** What a cluster says about its own API servers. */
interface ServerRecords {
  /** Null if it has no records that may be read. */
  count: number | null;
  /** As URLs. They are addresses inside the cluster's network, and may lead nowhere from here. */
  addresses: string[];
}

interface Lease {
  metadata: { annotations?: Record<string, string> };
  spec: { renewTime?: string };
}

interface EndpointSlice {
  endpoints: { addresses: string[] }[] | null;
  ports: { port: number }[] | null;
}

const LEASES = '/apis/coordination.k8s.io/v1/namespaces/kube-system/leases';
const SLICES = '/apis/discovery.k8s.io/v1/namespaces/default/endpointslices';
// A server renews its lease every 10 s, but a departed server's lease stays for an hour or more.
const STALE_LEASE_MS = 120_000;

/** From the servers' identity leases and the endpoints of the `kubernetes` Service, whichever shows more. */
export async function readServerRecords(client: KubeClient, signal: AbortSignal): Promise<ServerRecords> {
  const list = <T>(path: string, labelSelector: string): Promise<T[]> =>
    client.json<{ items: T[] | null }>({ path, query: { labelSelector }, signal }).then(
      ({ items }) => items ?? [],
      (error: unknown) => {
        if (hasCode(error, 403, 404)) return [];
        throw error;
      },
    );
  const leases = current(await list<Lease>(LEASES, 'apiserver.kubernetes.io/identity=kube-apiserver'));
  const slices = await list<EndpointSlice>(SLICES, 'kubernetes.io/service-name=kubernetes');

  const peers = leases.flatMap(({ metadata }) => metadata.annotations?.['kubernetes.io/peer-advertise-address'] ?? []);
  const endpoints = slices.flatMap(addressesOf);
  return {
    count: Math.max(leases.length, endpoints.length) || null,
    addresses: [...new Set([...peers, ...endpoints])].map((address) => `https://${address}`),
  };
}

// Judged against the newest renewal, so that this machine's clock does not matter.
function current(leases: Lease[]): Lease[] {
  const renewedAtMs = ({ spec }: Lease): number => (spec.renewTime ? Date.parse(spec.renewTime) : 0);
  const newestMs = Math.max(...leases.map(renewedAtMs));
  return leases.filter((lease) => newestMs - renewedAtMs(lease) < STALE_LEASE_MS);
}

function addressesOf({ endpoints, ports }: EndpointSlice): string[] {
  const port = ports?.[0]?.port ?? 443;
  return (endpoints ?? []).flatMap(({ addresses }) => addresses.slice(0, 1).map((host) => authority({ host, port })));
}
