import { setTimeout as sleep } from 'node:timers/promises';
import { KubeConfig } from '@kubernetes/client-node';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { never, startSeededCluster, writerOver } from '../churn/fixtures/seeded.js';
import { installController, ACCOUNT } from '../experiment/drills/reference/install.js';
import { installWidgets, WIDGETS } from '../experiment/preflight/fixtures/objects.js';
import { KubeClient } from '../kube/client.js';
import { collectionPath, objectPath, PODS } from '../kube/resource.js';
import { takeSnapshot } from '../measure/snapshot.js';
import { equalRange } from '../sharding/ranges.js';
import { Controller } from './controller.js';
import { ConfigMapEffectStore } from './effects/config-map-store.js';
import { STANDARD_PARTS } from './parts.js';
import { everything, includes, isEmpty, subtract } from './protocol/territory.js';

const patiently = { timeout: 60_000, interval: 50 };
const COMMON = { namespace: ACCOUNT, resource: PODS, leaseSeconds: 2, checkSeconds: 0.5, effectBuckets: 4 };

let cluster, admin, endpoint;
beforeAll(async () => {
  cluster = await startSeededCluster(150);
  admin = new KubeClient(cluster.admin);
  endpoint = { ...cluster.admin, credentials: await installController(admin, PODS, never) };
});

afterAll(async () => {
  await admin[Symbol.asyncDispose]();
  await cluster[Symbol.asyncDispose]();
});

const versions = (objects) => objects.map(({ uid, resourceVersion }) => `${uid}@${resourceVersion}`).sort();
const live = async () => (await takeSnapshot(admin, { resource: PODS }, never)).objects;
const storeOf = (name: string, buckets = 4) =>
  new ConfigMapEffectStore(admin, { name, namespace: ACCOUNT, buckets, timeoutMs: 30_000 });
const metric = async (controller, name: string) =>
  (await controller.registry.getSingleMetric(`shardbench_controller_${name}`).get()).values[0]?.value;

async function expectAllRecorded(name: string) {
  await expect.poll(async () => versions(await storeOf(name).effects()), patiently).toEqual(versions(await live()));
}

function run(controller) {
  const stopping = new AbortController();
  const running = controller.run(stopping.signal);
  const stop = () => (stopping.abort(), running);
  onTestFinished(stop);
  return stop;
}

function start(name: string, { as = endpoint, ...options } = {}, parts = {}) {
  const [events, errors] = [[], []];
  const hooks = { onEvent: (event) => events.push(event), onError: (error) => errors.push(error.message) };
  const controller = new Controller(
    as,
    { ...COMMON, name, reconcile: ({ commit }) => commit(), ...hooks, ...options },
    { ...STANDARD_PARTS, reconnectBackoff: { initialMs: 50, maxMs: 200 }, ...parts },
  );
  return { controller, events, errors, stop: run(controller) };
}

/** Its watches stay open and deliver nothing while `isDeaf` says so. */
const deafWhen = (isDeaf: () => boolean) => ({
  wrapSource: (source) => ({
    ...source,
    watch: (query, observer, signal) =>
      source.watch(query, { ...observer, event: (event) => isDeaf() || observer.event(event) }, signal),
  }),
});

// etcd cannot be brought to such a version in a test's time.
test('refuses a cluster whose resource versions are too large to fence with', async () => {
  const list = vi.spyOn(KubeClient.prototype, 'json');
  onTestFinished(() => list.mockRestore());
  list.mockResolvedValueOnce({ metadata: { resourceVersion: '1873420918273645568' } });
  const controller = new Controller(endpoint, { ...COMMON, name: 'large', reconcile() {} });
  await expect(controller.run(never)).rejects.toThrow('pass 2^53');
});

test('the published entry point takes a KubeConfig, retries failures, and keeps to its concurrency', async () => {
  const { createController } = await import('shardbench/controller');
  const kubeConfig = new KubeConfig();
  kubeConfig.loadFromClusterAndUser(
    { name: 'test', server: endpoint.server, caData: btoa(endpoint.ca), skipTLSVerify: false },
    { name: 'test', token: endpoint.credentials.headers.authorization.replace('Bearer ', '') },
  );
  const tried = new Set();
  let [running, most] = [0, 0];
  const controller = await createController({
    ...COMMON,
    name: 'published',
    kubeConfig,
    concurrency: 5,
    async reconcile({ key, object, commit }) {
      most = Math.max(most, ++running);
      await sleep(1);
      running--;
      if (!tried.has(key.uid) && tried.add(key.uid)) throw new Error('The first try fails.');
      await commit(object.spec.containers.length);
    },
  });
  run(controller);
  await expectAllRecorded('published');
  expect([most, (await metric(controller, 'errors_total')) >= 150]).toEqual([5, true]);
  expect((await storeOf('published').effects())[0].value).toBeGreaterThan(0);
});

test('reports the deletions that happened while no replica was running', async () => {
  const first = start('absent');
  await expectAllRecorded('absent');
  await first.stop();
  const writer = await writerOver([admin]);
  await writer.burst('delete', 7);

  const deleted = new Set();
  start('absent', { reconcile: (work) => (work.deleted && deleted.add(work.key.uid), work.commit()) });
  await expectAllRecorded('absent');
  expect(deleted).toEqual(new Set(writer.writes.map(({ uid }) => uid)));
});

test('a handoff reaches its boundary by a list when the watch says nothing', async () => {
  const old = start('quiet');
  await expectAllRecorded('quiet');
  const writer = await writerOver([admin]);
  let lists = 0;
  // The old owner sees a write that the new one's first list lacks.
  const wrapSource = (source) => ({
    ...deafWhen(() => true).wrapSource(source),
    async listPage(query, signal) {
      const page = await source.listPage(query, signal);
      if (++lists > 1) return page;
      await writer.burst('update', 1);
      await expectAllRecorded('quiet');
      return page;
    },
  });
  const { events } = start('quiet', {}, { wrapSource });
  await expect.poll(() => events.some(({ type }) => type === 'adopted'), patiently).toBe(true);
  const { resourceVersion } = events.find(({ type }) => type === 'adopted');
  const { table } = events.findLast((event) => event.table?.cause === 'handoff');
  expect(Number(table.boundaries[old.controller.status.identity])).toBeGreaterThanOrEqual(
    writer.writes[0].earliestVersion,
  );
  expect(Number(resourceVersion)).toBeGreaterThanOrEqual(writer.writes[0].earliestVersion);
});

test('works on under the last valid table while the stored one is invalid, and starts anew when it is deleted', async () => {
  const { controller, errors } = start('invalid');
  await expectAllRecorded('invalid');
  const path = `/apis/coordination.k8s.io/v1/namespaces/${ACCOUNT}/leases/invalid-table`;
  const { annotations } = (await admin.json({ path })).metadata;
  const holed = annotations['shardbench.io/table'].replace('"0x0000000000000000"', '"0x0000000000000001"');
  await admin.json({ method: 'PATCH', path, body: { metadata: { annotations: { 'shardbench.io/table': holed } } } });
  await expect.poll(() => metric(controller, 'table_refused'), patiently).toBe(1);
  expect(errors.join()).toMatch(/refused.*hole at 0x0000000000000000.*invalid-table/);
  await (await writerOver([admin])).burst('update', 5);
  await expectAllRecorded('invalid');

  const { generation } = controller.status.table;
  await admin.json({ method: 'DELETE', path });
  await expect.poll(() => controller.status.selectorGeneration, patiently).toBeGreaterThan(generation);
  await (await writerOver([admin])).burst('update', 5);
  await expectAllRecorded('invalid');
});

test('an invalid table in mid-handoff leaves no range paused', async () => {
  let isStuck = false;
  const reconcile = async ({ commit }) => {
    while (isStuck) await sleep(10);
    await commit();
  };
  // The handoff cannot be committed while the old owner's calls are stuck, nor time out within this lease.
  const options = { reconcile, concurrency: 150, leaseSeconds: 8 };
  const old = start('stranded', options);
  await expectAllRecorded('stranded');
  isStuck = true;
  await (await writerOver([admin])).burst('update', 40);
  start('stranded', options);
  const isServingAll = () => isEmpty(subtract(everything('uid'), old.events.findLast((e) => e.territory).territory));
  await expect.poll(isServingAll, patiently).toBe(false);

  const path = `/apis/coordination.k8s.io/v1/namespaces/${ACCOUNT}/leases/stranded-table`;
  await admin.json({ method: 'PATCH', path, body: { metadata: { annotations: { 'shardbench.io/table': '{}' } } } });
  isStuck = false;
  await expect.poll(() => old.events.some(({ table }) => table?.cause === 'restore'), patiently).toBe(true);
  await (await writerOver([admin])).burst('update', 40);
  await expectAllRecorded('stranded');
});

test('a replica whose watches keep ending opens them no faster than the reconnect rate', async () => {
  const opensMs = [];
  const wrapSource = (source) => ({ ...source, watch: async () => void opensMs.push(performance.now()) });
  start('paced', { maxReconnectsPerSecond: 4 }, { wrapSource, reconnectBackoff: { initialMs: 1, maxMs: 1 } });
  await expect.poll(() => opensMs.length, patiently).toBeGreaterThanOrEqual(8);
  // The first watch is not a reconnect, and the first reconnect has no wait.
  expect(opensMs[7] - opensMs[0]).toBeGreaterThan(5 * 250);
});

test('the count and the probes each find a silent watch, and a missed probe heals it', async () => {
  let isDeaf = false;
  const template = { spec: { schedulerName: 'none', containers: [{ name: 'probe', image: 'none' }] } };
  const names = [];
  const probed = {
    as: cluster.admin,
    probes: { template, namespaces: [ACCOUNT] },
    reconcile: ({ key }) => names.push(key.name),
  };
  const { controller, stop } = start(
    'probed',
    probed,
    deafWhen(() => isDeaf),
  );
  const counted = start(
    'counted',
    {},
    deafWhen(() => isDeaf),
  ).controller;
  await expect.poll(() => metric(controller, 'probe_lag_seconds'), patiently).toBeTypeOf('number');
  await expect.poll(() => metric(counted, 'coverage_ratio'), patiently).toBe(1);
  expect([await metric(controller, 'probes_missed'), await metric(counted, 'probes_missed')]).toEqual([0, undefined]);

  isDeaf = true;
  await (await writerOver([admin])).burst('create', 20);
  await expect.poll(() => metric(counted, 'coverage_ratio'), patiently).toBeLessThan(0.95);
  await expect.poll(() => metric(controller, 'probes_missed'), patiently).toBe(1);
  await expect.poll(() => controller.objects().length, patiently).toBe((await live()).length);
  expect(names.filter((name) => name.includes('probe'))).toEqual([]);
  await stop();
  for (const probe of (await live()).filter(({ namespace }) => namespace === ACCOUNT)) {
    await admin.bytes({ method: 'DELETE', path: objectPath(PODS, probe) });
  }
});

test('shards a custom resource by namespace, and calls an object deleted when it leaves the label selector', async () => {
  await installWidgets(admin);
  const widgets = ['default', 'kube-public', ACCOUNT].flatMap((namespace) =>
    ['a', 'b'].map((name) => ({ namespace, name })),
  );
  for (const { namespace, name } of widgets) {
    const body = { apiVersion: WIDGETS.apiVersion, kind: WIDGETS.kind, metadata: { name, labels: { in: 'yes' } } };
    await admin.json({ method: 'POST', path: collectionPath(WIDGETS, namespace), body });
  }
  const options = { as: cluster.admin, resource: WIDGETS, key: 'namespace', labelSelector: 'in=yes', pageSize: 2 };
  const replicas = [0, 1].map(() => start('widgets', options).controller);
  const recorded = async () => (await storeOf('widgets').effects()).length;
  await expect.poll(recorded, patiently).toBe(6);
  await admin.json({
    method: 'PATCH',
    path: objectPath(WIDGETS, widgets[0]),
    body: { metadata: { labels: { in: 'no' } } },
  });
  await expect.poll(recorded, patiently).toBe(5);
  const census = () => replicas.flatMap(({ status }) => status.census ?? []);
  await expect.poll(census, patiently).toEqual([{ total: 5, held: 5 }]);
  expect(await Promise.all(replicas.map((each) => metric(each, 'foreign_objects_total')))).toEqual([0, 0]);
});

test.each([
  [{ leaseSecond: 5 }, /Unrecognized key: "leaseSecond"/],
  [{ name: 'My Controller' }, /DNS label[^]*name/],
  [{ key: 'namespace', resource: { ...PODS, namespaced: false } }, /must be uid for a cluster-scoped kind/],
  [{ reconcile: undefined }, /need a reconcile function/],
])('refuses the options %o', (options, reason) => {
  expect(() => new Controller(endpoint, { ...COMMON, name: 'a', reconcile() {}, ...options })).toThrow(reason);
});

test.each([
  [{ resource: { ...PODS, plural: 'secrets' } }, /Cannot list secrets: HTTP 403/],
  [{ namespace: 'default' }, /Cannot create a Lease in default: HTTP 403/],
])('stops at once, and says why, without a permission for %o', async (options, reason) => {
  await expect(new Controller(endpoint, { ...COMMON, name: 'a', reconcile() {}, ...options }).run()).rejects.toThrow(
    reason,
  );
});

describe('the effect store', () => {
  const effect = (uid: string, version: number, generation: number, deleted = false) => ({
    uid,
    name: uid,
    resourceVersion: String(version),
    generation,
    deleted,
  });
  const bucketOf = (name: string) => admin.json({ path: `/api/v1/namespaces/${ACCOUNT}/configmaps/${name}-effects-0` });

  test('drops repeats and older versions, and keeps a deleted object deleted', async () => {
    const store = storeOf('order');
    const outcomes = [];
    for (const each of [
      effect('a', 9, 1),
      effect('a', 9, 1),
      effect('a', 10, 1),
      effect('a', 9, 1),
      effect('a', 10, 1, true),
      effect('a', 10, 1),
    ]) {
      outcomes.push(await store.apply(each));
    }
    expect(outcomes).toEqual(['applied', 'repeat', 'applied', 'older', 'applied', 'repeat']);
    expect(await store.effects()).toEqual([]);
  });

  test('fences only the interval raised, and every racing effect is either refused or returned', async () => {
    const [zombie, heir] = [storeOf('race'), storeOf('race')];
    const third = { key: 'uid', ranges: [equalRange(1, 3)], hot: [] };
    const effects = Array.from({ length: 120 }, (_, index) => effect(`${index}-uid`, 1, 1));
    await zombie.apply(effects[0]);
    const racing = effects.slice(1, 80).map(async (each, index) => (await sleep(index), zombie.apply(each)));
    const { effects: held } = await heir.raiseFence(third, 2);
    const outcomes = [
      'applied',
      ...(await Promise.all([...racing, ...effects.slice(80).map((each) => zombie.apply(each))])),
    ];

    const applied = effects.filter((_, index) => outcomes[index] === 'applied');
    expect(versions(held)).toEqual(versions(applied.filter((each) => includes(third, each))));
    expect(applied.filter((each) => !includes(third, each))).toEqual(effects.filter((each) => !includes(third, each)));
    expect(outcomes).toContain('fenced');
    await expect(zombie.raiseFence(everything('uid'), 1)).rejects.toThrow(/that 2 has fenced/);
    await expect(storeOf('race', 8).raiseFence(third, 3)).rejects.toThrow(/Set effectBuckets to 4/);
  });

  test('a boundary is past every deletion, even one that is no longer kept', async () => {
    const store = storeOf('deletions', 1);
    const [low, high] = [0, 1].map((index) => ({ key: 'uid', ranges: [equalRange(index, 2)], hot: [] }));
    const deletions = Array.from({ length: 100 }, (_, index) => effect(`${index}-uid`, 10 + index, 1, true));
    const last = deletions.findLast((each) => includes(low, each));
    await store.apply(last);
    expect(await store.raiseFence(low, 1)).toEqual({ effects: [], boundary: last.resourceVersion });

    await Promise.all(deletions.filter((each) => includes(high, each)).map((each) => store.apply(each)));
    const { data } = await bucketOf('deletions');
    expect(data.effects).not.toContain(`"${last.uid}"`);
    expect(Number((await store.raiseFence(low, 2)).boundary)).toBeGreaterThanOrEqual(Number(last.resourceVersion));
  });

  test('fences do not pile up in a bucket that no effect changes, and a late low one lowers none', async () => {
    const store = storeOf('idle', 1);
    for (let generation = 1; generation <= 40; generation++) await store.raiseFence(everything('uid'), generation);
    expect(Object.keys((await bucketOf('idle')).data).length).toBeLessThan(20);
    await expect(store.raiseFence(everything('uid'), 7)).rejects.toThrow(/that 40 has fenced/);
    expect([await store.apply(effect('a', 1, 39)), await store.apply(effect('a', 1, 40))]).toEqual([
      'fenced',
      'applied',
    ]);
    expect(await store.apply(effect('a', 2, 39))).toBe('fenced');
  });
});

// Last, because it restarts the server.
test('both fallbacks keep to their shard with the gate off, and end by themselves when it is on again', async () => {
  const [server] = cluster.servers;
  const restart = async (gate: boolean) => (await server.kill(), server.start({ gate }, never));
  await restart(false);
  const pairs = ['backpressure', 'disable'].map((fallback) => {
    const lists = [];
    const wrapSource = (source) => ({
      ...source,
      listPage: (query, signal) => (lists.push(query), source.listPage(query, signal)),
    });
    return {
      lists,
      replicas: [0, 1].map(() => start(fallback, { fallback, pageSize: 120 }, { wrapSource }).controller),
    };
  });
  const all = pairs.flatMap(({ replicas }) => replicas);
  await expect.poll(() => Promise.all(all.map((each) => metric(each, 'fallback'))), patiently).toEqual([1, 1, 1, 1]);
  for (const { replicas } of pairs) {
    const held = () => versions(replicas.flatMap((each) => each.objects().map(({ metadata }) => metadata)));
    await expect.poll(held, patiently).toEqual(versions(await live()));
  }
  const [pressed, disabled] = pairs.map(({ lists }) => lists.findLast((query) => query.continue));
  expect(pressed).toMatchObject({ limit: 100, shardSelector: expect.stringContaining('shardRange') });
  expect(disabled).toMatchObject({ limit: 120, shardSelector: undefined });

  await restart(true);
  await expect.poll(() => all.every(({ status }) => status.isWatching && !status.inFallback), patiently).toBe(true);
  const foreign = () => Promise.all(all.map((each) => metric(each, 'foreign_objects_total')));
  await expect
    .poll(async () => {
      const before = await foreign();
      await (await writerOver([admin])).burst('update', 20);
      await Promise.all(['backpressure', 'disable'].map(expectAllRecorded));
      return (await foreign()).map((count, index) => count - before[index]);
    }, patiently)
    .toEqual([0, 0, 0, 0]);
});
