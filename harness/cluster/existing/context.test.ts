import { chmod, readFile, writeFile } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { KubeClient } from '../../kube/client.js';
import { discoverResources, qualifiedName, resourcesNamed } from '../../kube/discovery.js';
import { Workspace } from '../../process/workspace.js';
import { startTestCluster, type TestCluster } from '../fixtures/local-cluster.js';
import { openContext } from './context.js';
import { clientCertificate } from './fixtures/client-certificate.js';
import { writeKubeconfig } from './fixtures/kubeconfig.js';
import { startProxy } from './fixtures/proxies.js';
import { reachCluster } from './reach.js';
import { readServerRecords } from './server-records.js';

const { signal } = new AbortController();
const [ann, bob] = [await clientCertificate('ann'), await clientCertificate('bob')];
let cluster: TestCluster;
let port: number;

beforeAll(async () => {
  await using scratch = await Workspace.create();
  const authorities = join(scratch.directory, 'clients.crt');
  await writeFile(authorities, ann.cert + bob.cert);
  cluster = await startTestCluster({ flags: [`--client-ca-file=${authorities}`] });
  port = Number(new URL(cluster.admin.server).port);
});
afterAll(() => cluster[Symbol.asyncDispose]());
afterEach(() => void vi.useRealTimers().unstubAllEnvs());

const open = (kubeconfig?: string) => openContext({ kubeconfig, context: 'test' }, signal);
const tokenOf = (role: 'writer' | 'replica') =>
  (cluster[role].credentials as { headers: { authorization: string } }).headers.authorization.replace('Bearer ', '');

async function whoAmI(client: KubeClient) {
  const path = '/apis/authentication.k8s.io/v1/selfsubjectreviews';
  const review = await client.json<{ status: { userInfo: { username: string } } }>({ method: 'POST', path, body: {} });
  return review.status.userInfo.username.replace(/.*:/, '');
}

async function reach(kubeconfig: string) {
  const context = await open(kubeconfig);
  await using client = new KubeClient(context.endpoint);
  return await reachCluster(client, context, signal);
}

/** Only the clocks move: timers and sockets stay real. */
function advanceClocks(seconds: number) {
  if (!vi.isFakeTimers()) vi.useFakeTimers({ toFake: ['Date', 'performance'] });
  vi.advanceTimersByTime(seconds * 1000);
}

describe('credentials', () => {
  test('signs in with a client certificate, by paths relative to the kubeconfig', async () => {
    const file = await writeKubeconfig(cluster, { user: { 'client-certificate': 'a.crt', 'client-key': 'a.key' } });
    await writeFile(join(dirname(file), 'a.crt'), ann.cert);
    await writeFile(join(dirname(file), 'a.key'), ann.key);
    await using client = new KubeClient((await open(file)).endpoint);
    expect(await whoAmI(client)).toBe('ann');
  });

  test('reads a token file again as it is rotated', async () => {
    const file = await writeKubeconfig(cluster, { user: { tokenFile: 'token' } });
    await writeFile(join(dirname(file), 'token'), `${tokenOf('writer')}\n`);
    advanceClocks(0);
    await using client = new KubeClient((await open(file)).endpoint);
    expect(await whoAmI(client)).toBe('writer');
    await writeFile(join(dirname(file), 'token'), tokenOf('replica'));
    advanceClocks(11);
    expect(await whoAmI(client)).toBe('replica');
  });

  async function withPlugin() {
    const exec = { apiVersion: 'client.authentication.k8s.io/v1', command: './plugin' };
    const file = await writeKubeconfig(cluster, { user: { exec } });
    const plugin = join(dirname(file), 'plugin');
    await writeFile(plugin, '#!/bin/sh\necho "$KUBERNETES_EXEC_INFO" >> "$0.calls"\ncat "$0.answer"\n');
    await chmod(plugin, 0o700);
    const say = (text: string) => writeFile(`${plugin}.answer`, text);
    return {
      file,
      say,
      issue: (status: object) =>
        say(JSON.stringify({ status: { ...status, expirationTimestamp: new Date(Date.now() + 600_000) } })),
      calls: async () => (await readFile(`${plugin}.calls`, 'utf8')).trim().split('\n'),
    };
  }

  test("renews a plugin's token before it expires, and keeps the old one while the plugin fails", async () => {
    const plugin = await withPlugin();
    advanceClocks(0);
    await plugin.issue({ token: tokenOf('writer') });
    await using client = new KubeClient((await open(plugin.file)).endpoint);
    await whoAmI(client);
    advanceClocks(200);
    expect(await whoAmI(client)).toBe('writer');
    expect(await plugin.calls()).toEqual([expect.stringContaining('"apiVersion":"client.authentication.k8s.io/v1"')]);

    await plugin.say('');
    advanceClocks(150);
    expect(await whoAmI(client)).toBe('writer');
    await plugin.issue({ token: tokenOf('replica') });
    advanceClocks(150);
    expect(await whoAmI(client)).toBe('replica');
  });

  test('leaves its open connections when a plugin renews the certificate', async () => {
    const plugin = await withPlugin();
    advanceClocks(0);
    await plugin.issue({ clientCertificateData: ann.cert, clientKeyData: ann.key });
    await using client = new KubeClient((await open(plugin.file)).endpoint, { connections: 1 });
    expect(await whoAmI(client)).toBe('ann');
    await plugin.issue({ clientCertificateData: bob.cert, clientKeyData: bob.key });
    advanceClocks(301);
    expect(await whoAmI(client)).toBe('bob');
  });

  test("never quotes a plugin's output or a broken kubeconfig's text", async () => {
    const plugin = await withPlugin();
    await plugin.say('s3cret');
    await expect(reach(plugin.file)).rejects.toThrow(
      /plugin did not print an ExecCredential with a token or a certificate.$/,
    );
    await writeFile(plugin.file, 'users:\n- user: {token: "s3cret}\n');
    await expect(open(plugin.file)).rejects.toThrow(/config:\d: the kubeconfig is not valid YAML.$/);
  });

  test('says that a wrong token was refused', async () => {
    await expect(reach(await writeKubeconfig(cluster, { user: { token: 'wrong' } }))).rejects.toThrow(
      'refused the credentials',
    );
  });
});

describe('addresses', () => {
  test('checks the certificate against tls-server-name', async () => {
    const named = (name: string) => writeKubeconfig(cluster, { cluster: { 'tls-server-name': name } });
    expect(await reach(await named('localhost'))).toMatch(/^v1\./);
    await expect(reach(await named('other.invalid'))).rejects.toThrow(/other\.invalid.*altnames/);
  });

  test.each(['http', 'socks5'] as const)('goes through a proxy-url (%s), and still counts the bytes', async (kind) => {
    const proxy = await startProxy(kind, port);
    const server = `https://localhost:${port}`;
    const file = await writeKubeconfig(cluster, {
      cluster: { server, 'proxy-url': `${kind}://ann:p%40ss@${proxy.address}` },
    });
    await using client = new KubeClient((await open(file)).endpoint);
    const { length } = await client.bytes({ path: '/metrics', accept: 'text/plain' });
    expect(proxy.asked).toEqual([`localhost:${port}`]);
    expect(client.bytesReceived).toBeGreaterThan(length);
    expect(client.bytesReceived / proxy.tunnelledBytes()).toBeCloseTo(1, 3);
  });

  test("reports a proxy's refusal without its password", async () => {
    const { address } = await startProxy('http', port);
    const file = await writeKubeconfig(cluster, { cluster: { 'proxy-url': `http://ann:s3cret@${address}` } });
    await expect(reach(file)).rejects.toThrow(`The proxy ${address} gave no tunnel to 127.0.0.1:${port}: HTTP 407`);
  });
});

describe('choosing a context', () => {
  test('never assumes the current context, and lists those that there are', async () => {
    const kubeconfig = await writeKubeconfig(cluster);
    await expect(openContext({ kubeconfig }, signal)).rejects.toThrow('--context');
    await expect(openContext({ kubeconfig, context: 'prod' }, signal)).rejects.toThrow('The contexts there: test.');
  });

  test('merges KUBECONFIG as kubectl does: the first of a name wins, and a missing file is skipped', async () => {
    const files = [
      await writeKubeconfig(cluster, { user: ann.user }),
      await writeKubeconfig(cluster, { user: bob.user }),
    ];
    vi.stubEnv('KUBECONFIG', [`${files[0]}.missing`, ...files].join(delimiter));
    await using client = new KubeClient((await open()).endpoint);
    expect(await whoAmI(client)).toBe('ann');
  });
});

describe("a cluster's own account", () => {
  test('finds a resource by any name that kubectl takes', async () => {
    await using client = new KubeClient(cluster.admin);
    const served = await discoverResources(client, signal);
    const names = ['po', 'Pod', 'events', 'deploy', 'deployments.v1.apps', 'events.events.k8s.io', 'pods.apps'];
    expect(names.map((name) => resourcesNamed(served, name).map(qualifiedName).join())).toEqual([
      'pods',
      'pods',
      'events',
      'deployments.apps',
      'deployments.apps',
      'events.events.k8s.io',
      '',
    ]);
  });

  test("reads the servers from their own leases and from the kubernetes Service's endpoints", async () => {
    await using client = new KubeClient(cluster.admin);
    expect(await readServerRecords(client, signal)).toEqual({ count: 1, addresses: [cluster.admin.server] });

    // Endpoints may not be loopback addresses. These are reserved for documentation, and nothing here dials them.
    const body = {
      metadata: { name: 'kubernetes', labels: { 'kubernetes.io/service-name': 'kubernetes' } },
      addressType: 'IPv6',
      endpoints: [{ addresses: ['2001:db8::1'] }, { addresses: ['2001:db8::2'] }],
      ports: [{ port: 6443 }],
    };
    await client.json({ method: 'POST', path: '/apis/discovery.k8s.io/v1/namespaces/default/endpointslices', body });
    expect(await readServerRecords(client, signal)).toEqual({
      count: 2,
      addresses: [cluster.admin.server, 'https://[2001:db8::1]:6443', 'https://[2001:db8::2]:6443'],
    });
  });
});
