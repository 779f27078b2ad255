import { subscribe } from 'node:diagnostics_channel';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { never } from '../../churn/fixtures/seeded.js';
import { KubeClient } from '../../kube/client.js';
import { objectPath, PODS } from '../../kube/resource.js';
import { sum } from '../../measure/samples.js';
import { scenarioSchema } from '../../scenario/schema.js';
import { buildRig } from '../rig.js';
import { audit } from './audit.js';
import { onPlane, onStage } from './stage.js';

const sockets = [];
subscribe('net.client.socket', ({ socket }) => sockets.push(socket));
const trafficBytes = () => sum(sockets.map(({ bytesRead, bytesWritten }) => bytesRead + (bytesWritten ?? 0)));

let rig, plane;
beforeAll(async () => {
  const scenario = scenarioSchema.parse({
    objects: { count: 40, size: 3000 },
    churn: { writers: 2, hot: { objects: 3, share: 0.5 } },
    replicas: 2,
  });
  const progress = { step() {}, expect() {}, notify() {} };
  rig = await buildRig({ scenario, clusterOptions: { cluster: 'local' }, gates: [true], progress, signal: never });
  plane = await rig.provider.start([true], never);
});
afterAll(async () => {
  await plane[Symbol.asyncDispose]();
  await rig[Symbol.asyncDispose]();
});

const staged = (perform) => onPlane(rig, plane, ['server-side'], perform);

async function meteredAudit(stage) {
  const before = trafficBytes();
  const [{ evidence }] = await audit(stage);
  return { ...evidence, bytes: trafficBytes() - before };
}

test('two writers send what one would, each to objects of its own', async () => {
  await staged(async (stage) => {
    await stage.arms[0].fleet.sync();
    const { planned, outcomes } = await stage.writer.churn({ ratePerSecond: 101, seconds: 1 });
    expect({ planned, outcomes }).toEqual({ planned: 101, outcomes: [{ acknowledged: 101, refused: 0, unknown: 0 }] });
    expect(await meteredAudit(stage)).toMatchObject({ eventsAudited: 101, findings: [] });
  });
});

test("the coordinator's traffic in an audit grows with the objects only when something is amiss", async () => {
  const afterWrites = async (stage) => {
    await stage.arms[0].fleet.sync();
    await stage.writer.burst('update', 20);
    return meteredAudit(stage);
  };
  const few = await staged(async (stage) => {
    const audited = await afterWrites(stage);
    await stage.writer.burst('create', 500);
    return audited;
  });
  const [many, tampered] = await staged(async (stage) => {
    const audited = await afterWrites(stage);
    await using admin = new KubeClient(plane.sides[0].admin);
    await admin.bytes({ method: 'DELETE', path: objectPath(PODS, stage.start.objects[0]) });
    return [audited, await meteredAudit(stage)];
  });
  expect(many).toMatchObject({ liveObjects: few.liveObjects + 500, eventsAudited: 20, findings: [] });
  // A UID alone is 36 bytes.
  expect(many.bytes - few.bytes).toBeLessThan(500 * 30);
  expect(tampered.bytes - few.bytes).toBeGreaterThan(500 * 36);
  expect(tampered.findings).toMatchObject([{ kind: 'ledger-mismatch', count: 1 }]);
});

test('on data that outlasts a stage, the next starts with as many objects as the scenario has', async () => {
  const provider = { start: async () => ({ ...plane, [Symbol.asyncDispose]: async () => undefined }) };
  const countThenDelete = (count) =>
    onStage({ ...rig, provider }, ['server-side'], async (stage) => {
      const { objects } = await stage.snapshot();
      await stage.writer.burst('delete', count);
      return objects.length;
    });
  expect([await countThenDelete(30), await countThenDelete(0)]).toEqual([40, 40]);
});
