import { KubeConfig } from '@kubernetes/client-node';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { never, startSeededCluster, writerOver } from '../churn/fixtures/seeded.js';
import { KubeClient } from '../kube/client.js';
import { collectionPath } from '../kube/resource.js';
import { createInformer, PODS } from './index.js';

const patiently = { timeout: 60_000, interval: 50 };
const kubeConfig = new KubeConfig();

let cluster, admin;
beforeAll(async () => {
  cluster = await startSeededCluster(150);
  admin = new KubeClient(cluster.admin);
  const { server, ca, credentials } = cluster.admin;
  kubeConfig.loadFromClusterAndUser(
    { name: 'test', server, caData: btoa(ca), skipTLSVerify: false },
    { name: 'test', token: credentials.headers.authorization.replace('Bearer ', '') },
  );
});

afterAll(async () => {
  await admin[Symbol.asyncDispose]();
  await cluster[Symbol.asyncDispose]();
});

async function synced(options) {
  let isListed = false;
  const informer = await createInformer({ kubeConfig, resource: PODS, onListed: () => (isListed = true), ...options });
  const stopping = new AbortController();
  const running = informer.run(stopping.signal);
  onTestFinished(() => (stopping.abort(), running));
  await expect.poll(() => isListed, patiently).toBe(true);
  return informer;
}

const byUid = (pods) => Object.fromEntries(pods.map(({ metadata, spec }) => [metadata.uid, { metadata, spec }]));

test("shards that the server filters decode, between them, to the server's objects, through churn", async () => {
  const shards = await Promise.all([0, 1, 2].map((index) => synced({ shard: { index, count: 3 }, pageSize: 40 })));
  await (await writerOver([admin])).churn({ ratePerSecond: 100, seconds: 1 }, never);
  const { items } = await admin.json({ path: collectionPath(PODS) });

  const held = () => shards.flatMap(({ store }) => [...store.values()].map((pod) => pod.decode()));
  await expect.poll(() => byUid(held()), patiently).toEqual(byUid(items));
  expect(held()).toHaveLength(items.length);
  expect(shards.map(({ stats }) => [stats.foreignObjects, stats.watchEvents > 0])).toEqual(Array(3).fill([0, true]));
});

test.each([
  ['throws', () => JSON.parse('')],
  ['rejects', async () => JSON.parse('')],
])('a handler that %s is reported, and still hears of every object', async (_, onChange) => {
  const errors = [];
  const { store } = await synced({ onChange, onError: (error) => errors.push(error) });
  expect(store.size).toBeGreaterThan(100);
  expect(errors).toHaveLength(store.size);
});

test('wrong options and selectors are refused by name', async () => {
  await expect(synced({ shard: { index: 3, count: 3 } })).rejects.toThrow(/less than count\s+→ at shard.index/);
  const informer = await createInformer({ kubeConfig, resource: PODS, fieldSelector: 'spec.colour=red' });
  await expect(informer.run()).rejects.toThrow(/Cannot list pods: .*spec.colour/);
});
