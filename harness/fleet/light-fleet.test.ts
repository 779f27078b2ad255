import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Side } from '../cluster/provider.js';
import { buildRig, type Rig } from '../experiment/rig.js';
import { audit } from '../experiment/trial/audit.js';
import { onPlane } from '../experiment/trial/stage.js';
import { KubeClient } from '../kube/client.js';
import { sumOf } from '../measure/prometheus.js';
import { scenarioSchema } from '../scenario/schema.js';

const { signal } = new AbortController();
let rig: Rig;
let plane;

beforeAll(async () => {
  const scenario = scenarioSchema.parse({ objects: { count: 60, namespaces: 2 } });
  const progress = { step() {}, expect() {}, notify: console.error };
  rig = await buildRig({ scenario, clusterOptions: { cluster: 'local' }, gates: [true], progress, signal });
  plane = await rig.provider.start([true], signal);
});
afterAll(async () => {
  await plane[Symbol.asyncDispose]();
  await rig[Symbol.asyncDispose]();
});

function withWatchers(arm, settings, perform) {
  const scenario = scenarioSchema.parse({ ...settings, controller: { mode: 'light', ...settings.controller } });
  return onPlane({ ...rig, scenario }, plane, [arm], (stage) => perform(stage, stage.arms[0]!.fleet));
}

async function openWatches({ admin }: Side) {
  await using client = new KubeClient(admin);
  const metrics = (await client.bytes({ path: '/metrics', accept: 'text/plain' })).toString();
  return sumOf(metrics, 'apiserver_longrunning_requests', { resource: 'pods', verb: 'WATCH' })!;
}

test('one process holds 1,000 watchers, each with its own watch, and every event is audited', async () => {
  await withWatchers('server-side', { replicas: 1000 }, async (stage, fleet) => {
    await fleet.sync();
    await expect
      .poll(() => openWatches(plane.sides[0]), { timeout: 60_000, interval: 500 })
      .toBeGreaterThanOrEqual(1000);
    await stage.writer.burst('update', 30);
    const [{ coverage, evidence }] = await audit(stage);
    expect({ coverage, ...evidence }).toMatchObject({ coverage: 1, eventsAudited: 30, findings: [] });
    expect((await fleet.read())[999]).toMatchObject({ cpuSeconds: null, peakBytes: null });
    expect(await fleet.each((watcher) => watcher.settledBytes())).toEqual(Array(1000).fill(null));
  });
});

test.each([
  ['json', 'streaming', false],
  ['protobuf', 'paged', false],
  ['protobuf', 'streaming', true],
])('%s watchers with %s lists (gzip: %s) lose nothing across a restart and a 410', async (encoding, list, gzip) => {
  const settings = { replicas: 3, controller: { encoding }, wire: { list, gzip, pageSize: 20 } };
  await withWatchers('gate-only', settings, async (stage, fleet) => {
    await fleet.sync();
    await stage.writer.churn({ ratePerSecond: 60, seconds: 0.3 });
    await fleet.restart(1);
    expect((await fleet.each((watcher) => watcher.expire())).map(({ expired }) => expired)).toEqual([true, true, true]);
    await stage.writer.churn({ ratePerSecond: 60, seconds: 0.3 });
    const [{ coverage, evidence }] = await audit(stage);
    expect({ coverage, findings: evidence.findings }).toEqual({ coverage: 1, findings: [] });
    expect(evidence.eventsAudited).toBeGreaterThan(10);
  });
});
