import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { never } from '../../churn/fixtures/seeded.js';
import { buildReport } from '../../report/report.js';
import { loadScenario } from '../../scenario/load.js';
import { newEnvelope } from '../record.js';
import { buildRig } from '../rig.js';
import { Driller } from './run-drills.js';

let rig, driller;
beforeAll(async () => {
  const scenario = await loadScenario(undefined, ['objects.count=100', 'churn.rate=30', 'replicas=2']);
  const progress = { step() {}, expect() {}, notify() {} };
  rig = await buildRig({ scenario, clusterOptions: { cluster: 'local' }, gates: [true], progress, signal: never });
  driller = new Driller(rig);
});

afterEach(() => vi.unstubAllEnvs());

afterAll(async () => {
  await driller[Symbol.asyncDispose]();
  await rig[Symbol.asyncDispose]();
});

async function drill(name, fault: string, patienceSeconds = 60) {
  vi.stubEnv('NODE_OPTIONS', `--import=${new URL(`fixtures/faulty-controller.js?${fault}`, import.meta.url)}`);
  const result = await driller.perform(name, { leaseSeconds: 2, patienceSeconds });
  const run = {
    ...newEnvelope('id', new Date(), []),
    kind: 'drill',
    ending: { state: 'completed' },
    scenario: rig.scenario,
  };
  const { json } = buildReport([{ ...run, controller: fault, leaseSeconds: 2, planned: [name], drills: [result] }]);
  expect([json.verdict, json.answers.safe.tone]).toEqual(['fail', 'bad']);
  return { ...result, detail: json.checks[name].detail };
}

test('replica-kill catches ownership by ordinal', async () => {
  const { detail, lost } = await drill('replica-kill', 'by-ordinal', 4);
  expect(detail).toMatch(/\[fixed-ownership\].*ordinal.*\[lost-objects\] In the side effects/);
  expect(lost).toBeGreaterThan(0);
});

test('expired-version catches a selector on the watch only', async () => {
  const { detail } = await drill('expired-version', 'watch-selector-only');
  expect(detail).toMatch(/\[selector-missing\] (\d+) of \1 list requests carried no shard selector/);
});

test('handoff-abort catches moving a range at once', async () => {
  const { detail } = await drill('handoff-abort', 'moving-at-once');
  expect(detail).toMatch(/\[moved-at-once\].*before it had listed.*with no boundary/);
});

test('replica-pause catches a store with no fence', async () => {
  const { detail, fenced } = await drill('replica-pause', 'no-fencing');
  expect([detail, fenced]).toEqual([expect.stringMatching(/\[no-fencing\].*no fence refused it/), 0]);
});

test('gate-off catches trusting a server that ignores the selector', async () => {
  const { detail, lost } = await drill('gate-off', 'trusting', 5);
  expect(detail).toMatch(/\[trusts-the-server\] Replicas kept \d+ objects from outside their ranges.*overlap/);
  expect(lost).toBeGreaterThan(0);
});
