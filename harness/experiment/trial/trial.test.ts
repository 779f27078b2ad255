// Faults that no flag can cause are planted by changing what the cluster hands to the trial.
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { never } from '../../churn/fixtures/seeded.js';
import { buildReport } from '../../report/report.js';
import { scenarioSchema } from '../../scenario/schema.js';
import { newComparison } from '../compare.js';
import { newEnvelope } from '../record.js';
import { buildRig } from '../rig.js';
import { runTrial } from './trial.js';

const scenario = scenarioSchema.parse({
  objects: { count: 120 },
  churn: { rate: 40 },
  replicas: 2,
  trials: 1,
  steadySeconds: 1,
});
const progress = { step() {}, expect() {}, notify() {} };

let rig;
beforeAll(async () => {
  rig = await buildRig({
    scenario,
    clusterOptions: { cluster: 'local' },
    gates: [false, true],
    progress,
    signal: never,
  });
});
afterAll(() => rig[Symbol.asyncDispose]());

async function reportWith(layout, start, churn = {}) {
  const scenario = { ...rig.scenario, churn: { ...rig.scenario.churn, ...churn } };
  const request = { scenario, roles: ['baseline', 'candidate'], clusterOptions: { cluster: 'local' } };
  const run = { ...newComparison(newEnvelope('test', new Date(), []), request), layout, cluster: rig.cluster };
  run.trials.push(await runTrial({ ...rig, scenario, provider: { disposable: true, start } }, run));
  return { trial: run.trials[0], report: buildReport([{ ...run, ending: { state: 'completed' } }]).json };
}

test('a server that ignores the selector makes the run invalid, with no saving claimed and nothing lost', async () => {
  const { trial, report } = await reportWith('twins', (gates, signal) => rig.provider.start([false, false], signal));
  expect(report.verdict).toBe('invalid');
  expect(report.checks['gate-state'].ok).toBe(false);
  expect(report.checks['selector-honoured'].detail).toContain('the server ignored the shard selector');
  expect(report.metrics['network.bytes.steady'].ratio).toBeNull();
  expect(trial.candidate.values).toMatchObject({ coverage: 1, 'fallback.rate': expect.closeTo(0.5, 0.5) });
});

test("taking turns, and without /proc, the servers' own metrics give CPU and the rest is named as missing", async () => {
  const { trial, report } = await reportWith('turns', async (gates, signal) => {
    const plane = await rig.provider.start(gates, signal);
    const withoutPid = ({ name, endpoint }) => ({ name, endpoint });
    const sides = plane.sides.map((side) => ({ ...side, servers: side.servers.map(withoutPid) }));
    return { ...plane, sides, etcdPid: undefined };
  });
  expect(Object.entries(report.checks).filter(([, { ok }]) => !ok)).toEqual([]);
  expect(trial.candidate.values['apiserver.cpu.steady']).toBeGreaterThan(0.01);
  expect(trial.candidate.values['apiserver.cpu.storm']).toBeGreaterThan(0.01);
  expect(Object.keys(trial.candidate.unavailable)).toEqual(['apiserver.memory.peak', 'storm.peak.cpu']);
  for (const { planned, acknowledged } of Object.values(trial.candidate.faultWrites)) {
    expect([planned > 0, acknowledged]).toEqual([true, planned]);
  }
  expect(trial.candidate.storm.windowSeconds).toBe(trial.baseline.storm.windowSeconds);
});

test("two writers give a valid trial, with every time right though each worker's clock is wrong", async () => {
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('NODE_OPTIONS', `--import=${new URL('fixtures/wrong-clock.js', import.meta.url).href}`);
  const { trial, report } = await reportWith('twins', (...args) => rig.provider.start(...args), { writers: 2 });
  expect(Object.entries(report.checks).filter(([, { ok }]) => !ok)).toEqual([]);
  for (const { values, unavailable, clocks, storm } of [trial.baseline, trial.candidate]) {
    expect(unavailable).toEqual({});
    expect(values).toMatchObject({ coverage: 1, duplicates: 0 });
    // No clock is out by less than a minute.
    for (const metric of ['event.lag.p99', 'restart.recovery', 'storm.recovery', 'storm.write.latency.max']) {
      expect(values[metric], metric).toBeGreaterThan(0.0005);
      expect(values[metric], metric).toBeLessThan(30);
    }
    expect(values['storm.peak.bytes'] * storm.windowSeconds).toBeGreaterThan(values['network.bytes.storm'] / 2);
    expect(values['storm.peak.lists']).toBeGreaterThan(0);
    expect(clocks.largestOffsetSeconds).toBeGreaterThan(59);
    expect(clocks.uncertaintySeconds).toBeLessThan(1);
  }
});
