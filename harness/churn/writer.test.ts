import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { KubeClient } from '../kube/client.js';
import { PODS, objectPath } from '../kube/resource.js';
import { auditLedger } from '../measure/audit-ledger.js';
import { Findings } from '../measure/findings.js';
import { takeSnapshot } from '../measure/snapshot.js';
import { never, startSeededCluster, testWorkload, writerOver } from './fixtures/seeded.js';
import { Writer } from './writer.js';

let cluster, admin;
beforeAll(async () => {
  cluster = await startSeededCluster(300);
  admin = new KubeClient(cluster.admin);
});
afterAll(async () => {
  await admin[Symbol.asyncDispose]();
  await cluster[Symbol.asyncDispose]();
});

const emptyWriter = (clients, scenario, seed) =>
  new Writer(clients, { workload: testWorkload(scenario), inventory: { version: 0, objects: [] }, seed });

test('a page of Pods compresses about as real ones do', async () => {
  const page = await admin.bytes({ path: '/api/v1/pods' });
  // The API server uses level 1.
  const ratio = page.length / gzipSync(page, { level: 1 }).length;
  expect(ratio).toBeGreaterThan(4);
  expect(ratio).toBeLessThan(10);
});

test.each([3000, 4000, 6000, 10_000, 100_000])('Pods of %i bytes come back within 5% of that', async (size) => {
  const writer = emptyWriter([admin], { objects: { size } }, size);
  await writer.burst('create', 10);
  const pods = await Promise.all(writer.writes.map((write) => admin.bytes({ path: objectPath(PODS, write) })));
  expect(Buffer.concat(pods).length / 10 / size).toBeCloseTo(1, 1);
  await writer.burst('delete', 10);
});

test("the ledger accounts for the server's state after churn", async () => {
  const start = await takeSnapshot(admin, { resource: PODS }, never);
  const writer = await writerOver(
    [admin, admin],
    testWorkload({ churn: { patch: { metadata: { labels: { n: 'v{n}' } } } } }),
  );
  const { outcomes } = await writer.churn({ ratePerSecond: 60, seconds: 1 }, never);
  expect(outcomes).toEqual(Array(2).fill({ acknowledged: 30, refused: 0, unknown: 0 }));

  const findings = new Findings();
  auditLedger(start.objects, writer.writes, (await takeSnapshot(admin, { resource: PODS }, never)).objects, findings);
  expect(findings.list()).toEqual([]);
  const { items } = await admin.json({ path: '/api/v1/pods', query: { labelSelector: 'n' } });
  expect(items[0].metadata.labels.n).toMatch(/^v\d+$/);
});

test('writes to a single object wait for each other, and each makes a new version', async () => {
  const writer = emptyWriter([admin], {}, 1);
  await writer.burst('create', 1);
  await writer.burst('update', 20);
  const versions = writer.writes.map(({ earliestVersion }) => earliestVersion);
  expect(versions).toEqual([...new Set(versions)].sort((a, b) => a - b));
  await expect(writer.burst('delete', 2)).rejects.toThrow('No object is left to delete');
});

test('counts a refusal as refused, and a lost connection as unknown', async () => {
  await using readOnly = new KubeClient(cluster.replica);
  const closed = new KubeClient(cluster.writer);
  await closed[Symbol.asyncDispose]();
  const writer = await writerOver([readOnly, closed]);
  const { outcomes, firstFailure } = await writer.churn({ ratePerSecond: 100, seconds: 0.2 }, never);
  expect(outcomes).toEqual([
    { acknowledged: 0, refused: 10, unknown: 0 },
    { acknowledged: 0, refused: 0, unknown: 10 },
  ]);
  expect(firstFailure).toMatch(/a Pod failed/);
});

test('a refusal names the field, and quotes nothing of the object', async () => {
  const workload = testWorkload();
  const [pod] = workload.manifests;
  const container = { name: 'Top Secret', image: 'x', imagePullPolicy: 'classified' };
  const manifests = [{ ...pod, spec: { ...pod.spec, containers: [container] } }];
  const refusal = await (await writerOver([admin], { ...workload, manifests })).burst('create', 1).catch(String);
  expect(refusal).toContain('spec.containers[0].name: Invalid value: a lowercase RFC 1123 label');
  expect(refusal).not.toMatch(/Top Secret|classified/);
});
