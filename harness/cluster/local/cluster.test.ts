import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { KubeClient, type KubeRequest } from '../../kube/client.js';
import type { Endpoint } from '../../kube/endpoint.js';
import { CannotRunError } from '../../process/errors.js';
import { birthmark } from '../../process/os-process.js';
import { readEntries } from '../../process/record.js';
import { acknowledgesShards } from '../fixtures/gate.js';
import { startTestCluster, type TestCluster } from '../fixtures/local-cluster.js';

const PODS = '/api/v1/namespaces/default/pods';
const { signal } = new AbortController();
let cluster: TestCluster;

beforeAll(async () => {
  // Either would stop its server from starting, if it got through.
  vi.stubEnv('ETCD_DATA_DIR', '/nowhere');
  vi.stubEnv('GOMEMLIMIT', 'malformed');
  cluster = await startTestCluster({
    gates: [false, true],
    flags: ['--default-not-ready-toleration-seconds=77'],
    seed: async (admin) => void (await createPod(admin, 'seeded')),
  });
});

afterAll(async () => {
  vi.unstubAllEnvs();
  await cluster[Symbol.asyncDispose]();
});

describe('twin servers', () => {
  test('each has the gate that was asked for', async () => {
    expect(await Promise.all(cluster.sides.map(({ replica }) => acknowledgesShards(replica)))).toEqual([false, true]);
  });

  test("share their storage, and both get the scenario's flags", async () => {
    for (const [index, { writer }] of cluster.sides.entries()) {
      const pod = await createPod(writer, `twin-${index}`);
      expect(JSON.stringify(pod)).toContain('"tolerationSeconds":77');
    }
    for (const { replica } of cluster.sides) expect(await podNames(replica)).toEqual(['seeded', 'twin-0', 'twin-1']);
  });
});

describe('access', () => {
  test('the writer cannot read, the replica cannot write, and neither reaches another resource', async () => {
    const forbidden = { code: 403 };
    await expect(podNames(cluster.writer)).rejects.toMatchObject(forbidden);
    await expect(createPod(cluster.replica, 'no')).rejects.toMatchObject(forbidden);
    await expect(call(cluster.replica, { path: '/api/v1/secrets' })).rejects.toMatchObject(forbidden);
    const deletion = { method: 'DELETE', path: '/api/v1/namespaces/kube-public' } as const;
    await expect(call(cluster.writer, deletion)).rejects.toMatchObject(forbidden);
  });

  test('priority and fairness treats the replica as a workload', async () => {
    await podNames(cluster.replica);
    await using client = new KubeClient(cluster.admin);
    const metrics = (await client.bytes({ path: '/metrics', accept: 'text/plain' })).toString();
    expect(metrics).toMatch(
      /dispatched_requests_total{flow_schema="service-accounts",priority_level="workload-low"} [1-9]/,
    );
  });

  test('an API server answers nobody without a credential, and is trusted only through its own authority', async () => {
    await expect(call({ ...cluster.admin, credentials: {} }, { path: '/version' })).rejects.toMatchObject({
      code: 401,
    });
    await expect(call({ ...cluster.admin, ca: undefined }, { path: '/version' })).rejects.toThrow(/certificate/);
  });

  test('secrets are in private files', () => {
    const { directory } = cluster.workspace;
    const secrets = join(
      directory,
      readdirSync(directory).find((name) => name.startsWith('secrets'))!,
    );
    const paths = [directory, secrets, ...readdirSync(secrets).map((name) => join(secrets, name))];
    expect(paths.length).toBeGreaterThan(4);
    expect(paths.filter((path) => statSync(path).mode & 0o077)).toEqual([]);
  });

  test.runIf(process.platform === 'linux')(
    'etcd listens on loopback only, and wants a client certificate',
    async () => {
      const flags = readFileSync(`/proc/${cluster.etcdPid}/cmdline`, 'utf8').split('\0');
      const flag = (name: string) => flags.find((text) => text.startsWith(`--${name}=`))!.split('=')[1]!;
      const credentials = {
        cert: readFileSync(flag('cert-file'), 'utf8'),
        key: readFileSync(flag('key-file'), 'utf8'),
      };
      for (const server of [flag('listen-client-urls'), flag('listen-peer-urls')]) {
        expect(server).toMatch(/^https:\/\/127\.0\.0\.1:\d+$/);
        const etcd = { server, ca: cluster.admin.ca };
        await expect(call({ ...etcd, credentials }, { path: '/version' })).resolves.toHaveProperty('etcdserver');
        await expect(call({ ...etcd, credentials: {} }, { path: '/version' })).rejects.toThrow();
      }
    },
  );
});

describe('starting and stopping', () => {
  test('a killed server comes back on its port with the other gate, and nothing counts as broken', async () => {
    const server = cluster.servers[0]!;
    const { pid } = server;
    await server.kill();
    expect(birthmark(pid!)).toBeUndefined();
    await server.start({ gate: true }, signal);
    expect(await acknowledgesShards(cluster.replica)).toBe(true);
    expect(cluster.broken.aborted).toBe(false);
  });

  test('every start has the seed and nothing later; a death is reported; disposal leaves nothing', async () => {
    const before = leftovers();
    {
      await using plane = await cluster.provider.start([true], signal);
      expect(await podNames(plane.sides[0]!.replica)).toEqual(['seeded']);
      process.kill(plane.etcdPid!, 'SIGKILL');
      await once(plane.broken, 'abort');
      expect(plane.broken.reason).toMatchObject({
        check: 'no-unplanned-restart',
        message: expect.stringMatching(/^etcd was killed/),
      });
    }
    expect(leftovers()).toEqual(before);
  });

  test.each([
    ['--no-such-flag=1', 'unknown flag: --no-such-flag'],
    ['--max-requests-inflight=-5', '--max-requests-inflight can not be negative'],
  ])('%s is reported in two lines, and stops the twin too', async (flag, complaint) => {
    const before = leftovers();
    const starting = cluster.provider.startServers([{ gate: true }, { gate: true, flags: [flag] }], signal);
    const error = await starting.catch((error) => error);
    expect(error).toBeInstanceOf(CannotRunError);
    expect(error.message.split('\n')).toEqual([expect.stringContaining(complaint), expect.stringContaining(flag)]);
    expect(leftovers()).toEqual(before);
  });

  test('an interrupted start leaves nothing', async () => {
    const before = leftovers();
    const interruption = AbortSignal.timeout(300);
    await expect(cluster.provider.start([true, false], interruption)).rejects.toMatchObject({ name: 'TimeoutError' });
    expect(leftovers()).toEqual(before);
  });

  test('Kubernetes 1.36 runs too', async () => {
    vi.unstubAllEnvs();
    let directory;
    {
      await using older = await startTestCluster({ kubernetes: '1.36' });
      directory = older.workspace.directory;
      expect(await call(older.admin, { path: '/version' })).toMatchObject({ minor: '36' });
      expect(await acknowledgesShards(older.replica)).toBe(true);
    }
    expect(existsSync(directory)).toBe(false);
  });
});

function leftovers() {
  const { directory } = cluster.workspace;
  return { files: readdirSync(directory), running: readEntries(directory) };
}

async function call<Body>(endpoint: Endpoint, request: KubeRequest) {
  await using client = new KubeClient(endpoint);
  return await client.json<Body>(request);
}

function createPod(endpoint: Endpoint, name: string) {
  const body = { metadata: { name }, spec: { containers: [{ name: 'main', image: 'none' }] } };
  return call(endpoint, { method: 'POST', path: PODS, body });
}

async function podNames(endpoint: Endpoint) {
  const { items } = await call<{ items: { metadata: { name: string } }[] }>(endpoint, { path: PODS });
  return items.map(({ metadata }) => metadata.name);
}
