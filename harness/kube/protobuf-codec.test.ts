import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startTestCluster, type TestCluster } from '../cluster/fixtures/local-cluster.js';
import { seeded } from '../sharding/fixtures/fuzz.js';
import { KubeClient } from './client.js';
import { identityCodec } from './identity-codec.js';
import { createListWatch, listPages } from './list-watch.js';
import { protobufIdentityCodec } from './protobuf-codec.js';
import { NAMESPACES } from './resource.js';

const CONFIG_MAPS = { apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps', namespaced: true };
const PATH = '/api/v1/namespaces/default/configmaps';
const LOWER_HALF = "shardRange(object.metadata.uid, '0x0000000000000000', '0x8000000000000000')";
const { signal } = new AbortController();
let cluster: TestCluster;
let client: KubeClient;

beforeAll(async () => {
  cluster = await startTestCluster({
    async seed(admin) {
      await using seeder = new KubeClient(admin);
      for (let index = 0; index < 30; index++) {
        const body = { metadata: { name: `map-${index}` }, data: { text: 'é'.repeat(index * 500) } };
        await seeder.json({ method: 'POST', path: PATH, body });
      }
    },
  });
  client = new KubeClient(cluster.admin);
});
afterAll(async () => {
  await client[Symbol.asyncDispose]();
  await cluster[Symbol.asyncDispose]();
});

const sourceOf = (codec, collection = {}) =>
  createListWatch(client, { resource: CONFIG_MAPS, namespace: 'default', gzip: true, ...collection }, codec);
const onBothWires = (read) => Promise.all([read(protobufIdentityCodec()), read(identityCodec())]);

async function eventsOf(codec, query) {
  const events = [];
  await sourceOf(codec).watch({ ...query, timeoutSeconds: 1 }, { event: (event) => events.push(event) }, signal);
  return events;
}

test.each([
  ['a shard', {}, { shardSelector: LOWER_HALF, limit: 4 }],
  ['cluster-scoped objects', { resource: NAMESPACES, namespace: undefined }, { limit: 1 }],
])('the pages of %s read as they do in JSON', async (_, collection, query) => {
  const [protobuf, json] = await onBothWires(async (codec) => {
    const pages = [];
    for await (const { items, acknowledgedSelector } of listPages(sourceOf(codec, collection), query, signal)) {
      pages.push({ items, acknowledgedSelector });
    }
    return pages;
  });
  expect(protobuf.length).toBeGreaterThan(1);
  expect(protobuf).toEqual(json);
});

test('changes and streaming lists read as they do in JSON', async () => {
  const { resourceVersion } = await sourceOf(protobufIdentityCodec()).listPage({}, signal);
  await client.json({ method: 'POST', path: PATH, body: { metadata: { name: 'brief' } } });
  await client.json({ method: 'PATCH', path: `${PATH}/brief`, body: { data: { a: 'b' } } });
  await client.json({ method: 'DELETE', path: `${PATH}/brief` });
  const changes = async (codec) => (await eventsOf(codec, { resourceVersion })).filter((event) => event.object);
  const [protobuf, json] = await onBothWires(changes);
  expect(protobuf.map(({ type }) => type)).toEqual(['ADDED', 'MODIFIED', 'DELETED']);
  expect(protobuf).toEqual(json);

  const streamed = await eventsOf(protobufIdentityCodec(), {});
  expect(streamed.findIndex((event) => event.endsInitialEvents)).toBe(30);
});

test('a refusal and an ERROR event keep their code and message', async () => {
  const refused = sourceOf(protobufIdentityCodec()).listPage({ shardSelector: 'nonsense' }, signal);
  await expect(refused).rejects.toThrow(/^HTTP 500: invalid shard selector/);
  await expect(eventsOf(protobufIdentityCodec(), { resourceVersion: '1' })).rejects.toMatchObject({
    code: 410,
    reason: 'Expired',
  });
});

test('a watch reads the same wherever its chunks are cut, and a truncated page is an error', async () => {
  const codec = protobufIdentityCodec();
  const stream = await client.bytes({
    path: PATH,
    query: { watch: true, timeoutSeconds: 1 },
    accept: codec.acceptWatch,
  });
  const page = await client.bytes({ path: PATH, accept: codec.acceptList });
  const readInChunks = (cuts) => {
    const events = [];
    const read = codec.readEvents((event) => events.push(event));
    [0, ...cuts.sort((a, b) => a - b)].forEach((start, index) => read(stream.subarray(start, cuts[index])));
    return events;
  };
  const whole = readInChunks([]);
  expect(whole).toHaveLength(30);
  const cut = fc.oneof(fc.nat(8), fc.nat(stream.length));
  fc.assert(
    fc.property(fc.array(cut), fc.nat(page.length - 10), (cuts, length) => {
      expect(readInChunks(cuts)).toEqual(whole);
      expect(() => codec.readPage(page.subarray(0, length))).toThrow();
    }),
    seeded,
  );
});
