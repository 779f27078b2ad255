import { once } from 'node:events';
import { request } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { never, startSeededCluster, testWorkload, writerOver } from '../../churn/fixtures/seeded.js';
import { createCertificates } from '../../cluster/local/secrets.js';
import { Informer } from '../../controller/informer.js';
import { KubeClient } from '../../kube/client.js';
import { jsonCodec } from '../../kube/codec.js';
import { bearer } from '../../kube/endpoint.js';
import { createListWatch } from '../../kube/list-watch.js';
import { protobufIdentityCodec } from '../../kube/protobuf-codec.js';
import { PODS } from '../../kube/resource.js';
import { digestOf, takeSnapshot } from '../../measure/snapshot.js';
import { formatSelector } from '../../sharding/selector.js';
import { equalShard, owns } from '../../sharding/shard.js';
import { proxyService } from './service.js';

const half = equalShard('uid', 0, 2);
const injection = { selector: formatSelector(half), resources: ['pods'] };
const [mine, theirs] = testWorkload().namespaces;

let cluster, admin;
beforeAll(async () => {
  cluster = await startSeededCluster(200);
  admin = new KubeClient(cluster.admin);
});
afterAll(async () => {
  await admin[Symbol.asyncDispose]();
  await cluster[Symbol.asyncDispose]();
});

async function startProxy(settings = {}) {
  const { ca, ...tls } = await createCertificates();
  const { calls } = proxyService();
  const port = await calls.configure({ upstream: cluster.admin, resource: 'pods', token: 'sesame', tls, ...settings });
  return { proxy: calls, endpoint: { server: `https://127.0.0.1:${port}`, ca, credentials: bearer('sesame') } };
}

async function send({ server, ca, credentials }, path, { method = 'GET', headers = {} } = {}) {
  const sent = request(server, {
    path,
    method,
    ca,
    agent: false,
    headers: { ...credentials.headers, ...headers },
  }).end();
  return (await once(sent, 'response'))[0];
}

test('asks for the credential', async () => {
  const { endpoint } = await startProxy();
  expect((await send({ ...endpoint, credentials: bearer('guess') }, '/api/v1/pods')).statusCode).toBe(401);
  expect((await send({ ...endpoint, credentials: {} }, '/version')).statusCode).toBe(401);
});

test.each(['application/json', 'application/vnd.kubernetes.protobuf'])(
  'passes gzipped %s through unchanged',
  async (accept) => {
    const { proxy, endpoint } = await startProxy();
    const { version } = await takeSnapshot(admin, { resource: PODS }, never);
    const path = `/api/v1/pods?resourceVersion=${version}&resourceVersionMatch=Exact`;
    const headers = { accept, 'accept-encoding': 'gzip' };
    const proxied = await send(endpoint, path, { headers });
    const body = await buffer(proxied);
    expect(proxied.headers).toMatchObject({ 'content-type': accept, 'content-encoding': 'gzip' });
    expect(body.equals(await buffer(await send(cluster.admin, path, { headers })))).toBe(true);
    expect(proxy.read().resources).toMatchObject([{ name: 'pods', bytes: body.length }]);
  },
);

test.each([
  ['paged', jsonCodec],
  ['paged', protobufIdentityCodec],
  ['streaming', jsonCodec],
  ['streaming', protobufIdentityCodec],
])('knows what an informer holds after %s lists (%#), churn and a 410', async (list, codec) => {
  const { proxy, endpoint } = await startProxy();
  await using client = new KubeClient(endpoint);
  const source = createListWatch(client, { resource: PODS, gzip: true }, codec());
  const informer = new Informer({ source, shard: half, filtering: 'server', list, pageSize: 30 });
  const stop = new AbortController();
  const running = informer.run(stop.signal);
  await expect.poll(() => proxy.read().current, { timeout: 20_000 }).not.toBeNull();

  const churning = (await writerOver([admin])).churn({ ratePerSecond: 100, seconds: 1 }, never);
  proxy.expire();
  proxy.stopTrace();
  await churning;
  const { objects } = await takeSnapshot(admin, { resource: PODS }, never);
  const expected = digestOf(objects.filter((object) => owns(half, object)));
  const held = () => digestOf([...informer.store.values()].map(({ metadata }) => metadata));
  await expect.poll(() => [proxy.digest(), held()], { timeout: 20_000 }).toEqual([expected, expected]);
  expect(proxy.read()).toMatchObject({ findings: [], stats: { expirations: 1, foreignObjects: 0 } });
  stop.abort();
  await running;
});

test('a watch that is resumed counts as a reconnect, unless the one before had run its time', async () => {
  const { proxy, endpoint } = await startProxy();
  const { metadata } = JSON.parse(await buffer(await send(endpoint, '/api/v1/pods')));
  const watch = (seconds) =>
    send(endpoint, `/api/v1/pods?watch=true&resourceVersion=${metadata.resourceVersion}&timeoutSeconds=${seconds}`);
  await buffer(await watch(1));
  (await watch(60)).destroy();
  expect(proxy.read().stats.reconnects).toBe(0);
  (await watch(60)).destroy();
  expect(proxy.read().stats.reconnects).toBe(1);
});

test('never adds the selector to a delete', async () => {
  const { proxy, endpoint } = await startProxy({ injection });
  await buffer(await send(endpoint, `/api/v1/namespaces/${mine}/pods?dryRun=All`, { method: 'DELETE' }));
  expect(proxy.read().resources).toMatchObject([{ name: 'pods', writes: 1, sharded: false }]);
});

test("when confined, refuses writes outside the run's namespaces and names them", async () => {
  const { proxy, endpoint } = await startProxy({ confinedTo: [mine] });
  const remove = async (path) => (await send(endpoint, `${path}?dryRun=All`, { method: 'DELETE' })).resume().statusCode;
  expect(await remove(`/api/v1/namespaces/${mine}/pods`)).toBe(200);
  expect(await remove(`/api/v1/namespaces/${theirs}/pods`)).toBe(403);
  expect(await remove(`/api/v1/namespaces/${mine}`)).toBe(403);
  expect(await remove('/api/v1/nodes')).toBe(403);
  expect(await remove(`/api/v1/namespaces/${mine}/../${theirs}/pods`)).toBe(400);
  expect(proxy.read().forbidden).toContain("deletecollection pods (it is outside the run's namespaces)");
});

test('reads from the server no faster than the controller reads', async () => {
  const configMaps = `/api/v1/namespaces/${mine}/configmaps`;
  const body = { metadata: { generateName: 'big-' }, data: { text: 'x'.repeat(1e6) } };
  for (let made = 0; made < 40; made++) await admin.bytes({ method: 'POST', path: configMaps, body });
  const { proxy, endpoint } = await startProxy();
  const unread = await send(endpoint, configMaps);
  await sleep(700);
  // The kernel's buffers hold a few megabytes.
  expect(proxy.read().bytesReceived).toBeLessThan(20e6);
  expect((await buffer(unread)).length).toBeGreaterThan(40e6);
});
