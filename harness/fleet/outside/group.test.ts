import { afterAll, beforeAll, expect, test } from 'vitest';
import { never } from '../../churn/fixtures/seeded.js';
import { openOwnGroup } from '../../experiment/own-controller.js';
import { buildRig } from '../../experiment/rig.js';
import { supervise } from '../../experiment/supervise.js';
import { packagePath } from '../../process/package.js';
import { scenarioSchema } from '../../scenario/schema.js';
import { localLauncher } from '../local-launcher.js';
import { asWorker } from './as-worker.js';

const FIXTURE = packagePath('harness/fleet/outside/fixtures/controller.js');
const scenarioWith = (fault, settings = {}) =>
  scenarioSchema.parse({
    objects: { count: 100, namespaces: 2 },
    replicas: 2,
    controller: { command: [process.execPath, FIXTURE, fault], selector: 'own', ...settings },
  });

let rig, plane;
beforeAll(async () => {
  const progress = { step() {}, expect() {}, notify() {} };
  rig = await buildRig({
    scenario: scenarioWith('none'),
    clusterOptions: { cluster: 'local' },
    gates: [true],
    progress,
    signal: never,
  });
  plane = await rig.provider.start([true], never);
});
afterAll(async () => {
  await plane[Symbol.asyncDispose]();
  await rig[Symbol.asyncDispose]();
});

/** Two replicas through a sync and a storm. Gives the error that stopped them, or else what was seen. */
function tryOut(fault, settings = {}) {
  return supervise([], async (supervision) => {
    const casting = { arm: 'server-side', side: plane.sides[0], isTwin: false, supervision };
    const launch = localLauncher(rig.workspace, supervision);
    await using group = await openOwnGroup({ ...rig, scenario: scenarioWith(fault, settings) }, { ...casting, launch });
    const replicas = group.replicas.map((replica) => asWorker(replica).api);
    await Promise.all(replicas.map((replica) => replica.sync()));
    await Promise.all(replicas.map((replica) => replica.expire()));
    return { findings: await group.inspect(), readings: await Promise.all(replicas.map((replica) => replica.read())) };
  }).catch((error) => error);
}

test('a controller with no sharding code is sent its range alone, and relists after a real 410', async () => {
  const { findings, readings } = await tryOut('unsharded', { selector: 'inject' });
  expect(findings).toEqual([]);
  expect(readings[0].objects + readings[1].objects).toBe(100);
  for (const { stats } of readings)
    expect(stats).toMatchObject({ foreignObjects: 0, expirations: 1, listsCompleted: 2 });
});

test.each([
  ['unsharded', 'selector-missing'],
  ['short-bounds', 'selector-invalid'],
  ['list-only', 'selector-on-list-only'],
  ['watch-only', 'selector-on-watch-only'],
  ['first-page', 'selector-on-first-page-only'],
  ['hole', 'range-hole'],
  ['overlap', 'range-overlap'],
  ['no-version', 'watch-not-resumed'],
  ['no-relist', 'no-relist-after-410'],
])('the fault %s fails the run as %s', async (fault, kind) => {
  expect(await tryOut(fault)).toMatchObject({ name: 'ControllerFailure', findings: [{ kind }] });
});

test('retries with no backoff are named, and do not fail the run', async () => {
  const outcome = await tryOut('no-backoff');
  expect(outcome).not.toBeInstanceOf(Error);
  expect(outcome.findings).toMatchObject([{ kind: 'retry-without-backoff' }]);
});

test('a controller that never lists fails the run when its time is up', async () => {
  const { message } = await tryOut('asleep', { syncSeconds: 1 });
  expect(message).toMatch(/^never-synced: .* within 1 s .* No request of its reached the proxy/);
});

test('replicas that contend for a Lease make the run invalid, with the remedy', async () => {
  const error = await tryOut('leader');
  expect(error.check).toBe('no-leader-election');
  expect(error.message).toContain('default/leader');
  expect(error.message).toContain('--leader-elect=false');
});
