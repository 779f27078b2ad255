import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readFile, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { workloadOf, type Workload } from '../../churn/workload.js';
import { KubeClient } from '../../kube/client.js';
import { collectionPath, NAMESPACES } from '../../kube/resource.js';
import { scenarioSchema } from '../../scenario/schema.js';
import { ringPosition } from '../../sharding/hash.js';
import { equalRangeIndex } from '../../sharding/ranges.js';
import { startTestCluster, type TestCluster } from '../fixtures/local-cluster.js';
import { ExistingCluster, type ExistingOptions } from './cluster.js';
import { confine } from './confinement.js';
import { openContext } from './context.js';
import { shareCredentials } from './credential-file.js';
import { writeKubeconfig } from './fixtures/kubeconfig.js';

const { signal } = new AbortController();
const scenario = scenarioSchema.parse({ objects: { namespaces: 1 }, steadySeconds: 0.5 });
const pods = workloadOf(scenario);
let cluster: TestCluster;

beforeAll(async () => void (cluster = await startTestCluster()));
afterAll(() => cluster[Symbol.asyncDispose]());

async function fitted(workload: Workload, options: ExistingOptions, answers: boolean[] = []) {
  const ask = vi.fn<(question: string) => Promise<boolean | undefined>>(async () => answers.shift());
  const context = { workspace: cluster.workspace, scenario, notify: () => {}, ask };
  const provider = new ExistingCluster(
    { kubeconfig: await writeKubeconfig(cluster), context: 'test', ...options },
    context,
  );
  onTestFinished(() => provider[Symbol.asyncDispose]());
  await provider.fit(workload, signal);
  const seed = vi.fn(async () => {});
  return {
    provider,
    ask,
    seed,
    prepare: () => provider.prepare({ gates: [], resource: workload.resource, seed }, signal),
  };
}

test("the run's namespaces are valid, distinct, and in the same shards as the scenario's", () => {
  const namespaces = ['ns-0', 'ns-1', 'default', `${'a-'.repeat(31)}a`, `${'a-'.repeat(31)}b`];
  const own = confine({ ...pods, namespaces }, '0123abcd', scenario).namespaces;
  const shardOf = (name: string) => equalRangeIndex(ringPosition(name), scenario.replicas);
  expect(own.map(shardOf)).toEqual(namespaces.map(shardOf));
  expect(new Set(own.filter((name) => /^shardbench-0123abcd-[-a-z0-9]{0,42}[a-z0-9]$/.test(name))).size).toBe(5);
});

test('refuses a cluster-scoped kind', () => {
  expect(() => confine({ ...pods, resource: NAMESPACES }, '0123abcd', scenario)).toThrow('cluster-scoped');
});

test('a kind other than Pod needs a confirmation of its own, which --yes does not give', async () => {
  const resource = { apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps', namespaced: true };
  const workload = { ...pods, resource, manifests: [{ apiVersion: 'v1', kind: 'ConfigMap', metadata: {} }] };
  await expect((await fitted(workload, { yes: true })).prepare()).rejects.toThrow('pass --allow-kind ConfigMap');

  const declined = await fitted(workload, {}, [true, false]);
  await expect(declined.prepare()).rejects.toThrow('Nothing was written.');
  expect(declined.ask.mock.calls.map(([question]) => question)).toEqual([
    'Go ahead?',
    expect.stringContaining('each ConfigMap'),
  ]);
  await using admin = new KubeClient(cluster.admin);
  const query = { labelSelector: 'shardbench.io/run' };
  expect(await admin.json({ path: collectionPath(NAMESPACES), query })).toMatchObject({ items: [] });

  const allowed = await fitted(workload, { yes: true, allowKind: 'configmap' });
  await allowed.prepare();
  expect(allowed.seed).toHaveBeenCalledOnce();
});

test('creates no Pod that a scheduler would take', async () => {
  const manifest = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {},
    spec: { containers: [{ name: 'a', image: 'none' }] },
  };
  const { prepare, seed } = await fitted({ ...pods, manifests: [manifest] }, { yes: true });
  await expect(prepare()).rejects.toThrow('so they could run');
  expect(seed).not.toHaveBeenCalled();
});

test("keeps the workers' private credential file fresh", async () => {
  const kubeconfig = await writeKubeconfig(cluster, { user: { tokenFile: 'token' } });
  const folder = dirname(kubeconfig);
  await writeFile(join(folder, 'token'), 'first');
  await using shared = await shareCredentials(
    (await openContext({ kubeconfig, context: 'test' }, signal)).endpoint,
    folder,
    () => {},
  );
  const { file } = shared.endpoint.credentials as { file: string };
  await writeFile(join(folder, 'token'), 'second');
  await expect.poll(() => readFile(file, 'utf8'), { timeout: 30_000 }).toContain('Bearer second');
  expect((await stat(file)).mode & 0o077).toBe(0);
});

test('breaks off when a server stops being ready, and leaves no credential with the record for clean', async () => {
  const { provider, prepare } = await fitted(pods, { yes: true });
  await prepare();
  const { broken, sides } = await provider.start([true]);
  await Promise.all([once(broken, 'abort'), cluster.servers[0]!.kill()]);
  expect(broken.reason).toMatchObject({
    check: 'server-healthy',
    message: expect.stringContaining('3 readiness checks'),
  });
  await expect(provider[Symbol.asyncDispose]()).rejects.toThrow(/Could not delete the namespaces.*shardbench clean/);
  expect(existsSync((sides[0]!.admin.credentials as { file: string }).file)).toBe(false);
});
