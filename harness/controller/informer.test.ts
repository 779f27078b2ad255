import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { never, startSeededCluster, writerOver } from '../churn/fixtures/seeded.js';
import { KubeClient } from '../kube/client.js';
import { jsonCodec } from '../kube/codec.js';
import { createListWatch } from '../kube/list-watch.js';
import { PODS } from '../kube/resource.js';
import { takeSnapshot } from '../measure/snapshot.js';
import { equalShard, owns } from '../sharding/shard.js';
import { ExpirableSource } from '../worker/expirable-source.js';
import { Informer } from './informer.js';

let cluster, admin, gateOn, gateOff;
beforeAll(async () => {
  cluster = await startSeededCluster(120, { gates: [true, false] });
  admin = new KubeClient(cluster.admin);
  [gateOn, gateOff] = cluster.sides.map((side) => new KubeClient(side.replica));
});

afterAll(async () => {
  for (const each of [admin, gateOn, gateOff, cluster]) await each[Symbol.asyncDispose]();
});

const pods = (client, gzip = false) => createListWatch(client, { resource: PODS, gzip }, jsonCodec());
const versions = (objects) => [...objects].map(({ uid, resourceVersion }) => `${uid}@${resourceVersion}`).sort();
const patiently = { timeout: 30_000 };

function start(options) {
  const stop = new AbortController();
  const changes = [];
  const shard = options.shard ?? equalShard('uid', 1, 3);
  const onChange = (change) => changes.push(change);
  const informer = new Informer({ shard, filtering: 'server', list: 'paged', pageSize: 7, onChange, ...options });
  // Deferred, so that a source may refer to the informer.
  const running = Promise.resolve().then(() => informer.run(stop.signal));
  onTestFinished(() => stop.abort());
  const holdsItsShard = async () => {
    const { objects } = await takeSnapshot(admin, { resource: PODS }, never);
    const held = () => versions([...informer.store.values()].map(({ metadata }) => metadata));
    await expect.poll(held, patiently).toEqual(versions(objects.filter((object) => owns(shard, object))));
  };
  return { informer, changes, running, holdsItsShard };
}

async function churn() {
  const writer = await writerOver([admin]);
  for (const type of ['create', 'update', 'delete']) await writer.burst(type, 25);
}

test.each([
  ['uid', 'paged', false],
  ['namespace', 'paged', true],
  ['uid', 'streaming', true],
  ['namespace', 'streaming', false],
])('by %s, with a %s list and gzip %s, each shard gets its own objects and no others', async (key, list, gzip) => {
  const shards = [0, 1, 2].map((index) =>
    start({ source: pods(gateOn, gzip), shard: equalShard(key, index, 3), list }),
  );
  for (const { holdsItsShard } of shards) await holdsItsShard();
  await churn();
  for (const { informer, holdsItsShard } of shards) {
    await holdsItsShard();
    expect(informer.stats).toMatchObject({ foreignObjects: 0, unacknowledgedPages: 0, listsCompleted: 1 });
    expect(informer.stats.acknowledgedPages > 1).toBe(list === 'paged');
  }
});

test('filters locally, and counts it, when the server ignores the selector', async () => {
  const { informer, holdsItsShard } = start({ source: pods(gateOff) });
  await churn();
  await holdsItsShard();
  expect(informer.stats.foreignObjects).toBeGreaterThan(50);
  expect(informer.stats.unacknowledgedPages).toBeGreaterThan(0);
  expect(informer.stats.acknowledgedPages).toBe(0);
});

test('goes on past an empty page, and misses nothing written between the list and the watch', async () => {
  const real = pods(gateOn);
  let emptied = false;
  const source = {
    // The server gives an empty page only by chance, so one is put before the first.
    async listPage(query, signal) {
      if (emptied) return real.listPage({ ...query, continue: query.continue.replace(/^start$/, '') }, signal);
      emptied = true;
      return { ...(await real.listPage(query, signal)), items: [], continueToken: 'start' };
    },
    async watch(...args) {
      await churn();
      return real.watch(...args);
    },
  };
  const { informer, changes, holdsItsShard } = start({ source });
  await expect.poll(() => informer.state, patiently).toBe('watching');
  await holdsItsShard();
  expect(changes.filter((change) => change.source === 'watch').length).toBeGreaterThan(5);
});

test('a real 410 relists once, keeps the old store until the last page, and reveals missed deletions', async () => {
  const real = pods(gateOn);
  const sizesDuringRelist = new Set();
  const source = new ExpirableSource({
    watch: real.watch,
    async listPage(query, signal) {
      if (informer.stats.expirations > 0) {
        if (!query.continue) await churn();
        sizesDuringRelist.add(informer.store.size);
      }
      return real.listPage(query, signal);
    },
  });
  const { informer, changes, holdsItsShard } = start({ source });
  await holdsItsShard();
  const before = [...informer.store.values()];
  changes.length = 0;
  source.expire();
  await expect.poll(() => informer.stats.listsCompleted, patiently).toBe(2);
  await holdsItsShard();

  expect(source.replayed).toBe(false);
  expect(informer.stats).toMatchObject({ expirations: 1, listsStarted: 2, errors: 0 });
  expect([...sizesDuringRelist]).toEqual([before.length]);
  const gone = before.filter(({ metadata }) => !informer.store.get(metadata));
  expect(gone.length).toBeGreaterThan(0);
  expect(changes.filter(({ type }) => type === 'deleted').map(({ object }) => object)).toEqual(gone);
});

test('gives up on a selector that the server refuses', async () => {
  const { running } = start({ source: pods(gateOn), shard: { key: 'uid', ranges: [{ start: 5n, end: 5n }] } });
  await expect(running).rejects.toThrow('invalid shard selector');
});
