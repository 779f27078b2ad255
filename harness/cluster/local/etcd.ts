import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { KubeClient } from '../../kube/client.js';
import type { ManagedProcess } from '../../process/workspace.js';
import { retryUntil } from '../readiness.js';
import { freePort } from './ports.js';
import { LOOPBACK, type Secrets } from './secrets.js';
import type { Setup } from './setup.js';

export interface Etcd {
  process: ManagedProcess;
  port: number;
}

const QUOTA_BYTES = 64 * 2 ** 30;
// A watch from resource version 1 starts at revision 2.
const FIRST_KEPT_REVISION = 3;

export async function spawnEtcd({ workspace, binaries, secrets }: Setup, dataDirectory: string): Promise<Etcd> {
  const port = await freePort();
  const peerUrl = `https://${LOOPBACK}:${await freePort()}`;
  const flags = [
    `--data-dir=${dataDirectory}`,
    `--listen-client-urls=https://${LOOPBACK}:${port}`,
    `--advertise-client-urls=https://${LOOPBACK}:${port}`,
    `--listen-peer-urls=${peerUrl}`,
    `--initial-advertise-peer-urls=${peerUrl}`,
    `--initial-cluster=default=${peerUrl}`,
    ...['--', '--peer-'].flatMap((prefix) => [
      `${prefix}client-cert-auth`,
      `${prefix}trusted-ca-file=${secrets.files.ca}`,
      `${prefix}cert-file=${secrets.files.cert}`,
      `${prefix}key-file=${secrets.files.key}`,
    ]),
    // The disk's noise is not what is being measured.
    '--unsafe-no-fsync',
    `--quota-backend-bytes=${QUOTA_BYTES}`,
    // Even a lone member waits out an election, by default for up to a second.
    '--heartbeat-interval=40',
    '--election-timeout=200',
    '--log-level=error',
  ];
  // etcd reads any ETCD_* variable as a flag. Its heap is small, so by default it would spend much on collecting it.
  const options = { inheritEnv: false, env: { GOGC: '400' } };
  return { process: workspace.spawn('etcd', binaries.etcd, flags, options), port };
}

/** Enough for API servers to start: their connections queue until etcd serves, but a refusal costs them a second. */
export async function waitUntilListening({ port }: Etcd, signal: AbortSignal): Promise<void> {
  await retryUntil(
    'etcd to listen',
    async () => {
      const socket = connect({ host: LOOPBACK, port });
      await once(socket, 'connect');
      socket.destroy();
    },
    signal,
  );
}

/** Without this, a server that has no watch cache answers a watch from version 1 with all of history, and not a 410. */
export async function compactFirstRevisions(
  { port }: Etcd,
  { ca, files }: Secrets,
  signal: AbortSignal,
): Promise<void> {
  const credentials = { cert: await readFile(files.cert, 'utf8'), key: await readFile(files.key, 'utf8') };
  await using client = new KubeClient({ server: `https://${LOOPBACK}:${port}`, ca, credentials });
  const body = { revision: FIRST_KEPT_REVISION, physical: true };
  await client.bytes({ method: 'POST', path: '/v3/kv/compaction', body, signal });
}
