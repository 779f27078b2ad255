import { describe, expect, test } from 'vitest';
import { newEnvelope } from '../../experiment/record.js';
import { forecastLoads } from '../../scenario/capacity.js';
import { scenarioSchema } from '../../scenario/schema.js';
import { buildReport } from '../report.js';
import { forecastOf } from './forecast.js';
import { limitOf, nextRate } from './search.js';
import { bottleneckOf } from './strain.js';

const scenario = scenarioSchema.parse({});
const envelope = { ...newEnvelope('made-up', new Date(0), []), ending: { state: 'completed' }, scenario };
const runOf = (parts) => ({
  ...envelope,
  host: { ...envelope.host, cores: 8 },
  ...{ kind: 'capacity', layout: 'twins', resumes: null, sweep: [], probes: [], calibrations: [], storms: [] },
  ...parts,
});

/** A server on which a write costs 2 ms, a delivery 20 µs, a list 3 ms, and a listed object 10 µs to look at and 90 µs to send. */
function pointAt(load, arm = 'client-side', changes = {}) {
  const copies = arm === 'server-side' ? 1 : load.replicas;
  const [deliveriesPerSecond, objectsSent] = [load.rate * copies, load.objects * copies];
  return {
    arm,
    load,
    deliveriesPerSecond,
    busiestReplicaCores: 0.1,
    values: {
      'apiserver.cpu.steady': 0.05 + 0.002 * load.rate + 20e-6 * deliveriesPerSecond,
      'network.bytes.steady': 6000 * deliveriesPerSecond,
      'write.latency.p99': 0.01,
      'event.lag.p99': 0.01,
    },
    steady: {
      seconds: 10,
      achievedRate: load.rate,
      writes: { refused: 0, unknown: 0 },
      otherCores: { etcd: 0.1, writers: 0.1, coordinator: 0 },
    },
    relist: {
      objectsSent,
      bytes: 1000 * objectsSent,
      cpuSeconds: 90e-6 * objectsSent + (0.003 + 10e-6 * load.objects) * load.replicas,
      seconds: 1,
    },
    audit: { findings: [] },
    ...changes,
  };
}

describe('the forecast', () => {
  const loads = forecastLoads(scenario);
  const pairAt = (load) => ({ unsharded: pointAt(load), sharded: pointAt(load, 'server-side') });
  const memoryAt = ({ objects }) => ({ objects, settledBytes: 1e7 + 1e4 * objects, peakBytes: 112 * 2 ** 20 });
  const calibration = () => ({
    ...{ slow: pointAt(loads.slow), fast: pointAt(loads.fast), wide: pairAt(loads.wide), check: pairAt(loads.check) },
    empty: { cpuSeconds: 0.003 * loads.empty.replicas },
    memory: { slow: memoryAt(loads.slow), fast: memoryAt(loads.fast), check: memoryAt(loads.check) },
  });

  test('is checked on a point at least twice as large, in every way, as each that it was fitted to', () => {
    const { check, ...fitted } = loads;
    for (const load of Object.values(fitted)) {
      for (const axis of Object.keys(load)) expect(check[axis]).toBeGreaterThanOrEqual(2 * load[axis]);
    }
  });

  test('recovers known costs, and projects them', () => {
    const forecast = forecastOf(runOf({ calibrations: [calibration()] }));
    const expected = [2.69, 2.07, 192e6, 6e6, 480.096, 61.596, 4.8e9, 150e6, 56.875e6, 56.875e6];
    expect(forecast.projections.map((each, index) => each.forecast.estimate / expected[index])).toEqual(
      expected.map(() => expect.closeTo(1, 6)),
    );
    // At 7 replicas 120 of 2,190 millicores are saved, and at 6 only 100 of 2,170.
    expect(forecast.savingFromReplicas.estimate).toBe(7);
    // 3 GB of stores in a relist, and 400 MiB of room in each replica.
    expect(forecast.fewestReplicasInMemoryLimit).toBe(8);
  });

  test('does not learn from the point that checks it, and owns up to a miss', () => {
    const missed = calibration();
    missed.check.unsharded.values['apiserver.cpu.steady'] *= 2;
    const { json } = buildReport([runOf({ calibrations: [missed] })]);
    const [{ forecast, check }] = json.capacity.forecast.projections;
    expect([forecast.estimate, forecast.high, check.error]).toEqual(
      [2.69, 5.38, -0.5].map((each) => expect.closeTo(each)),
    );
    expect(json.caveats).toEqual([expect.stringContaining('unsharded steady API server CPU by -50%')]);
  });

  test('is withheld if a point did not carry its load', () => {
    const slow = calibration();
    slow.check.sharded.steady.achievedRate /= 2;
    expect(forecastOf(runOf({ calibrations: [slow] }))).toMatchObject({ state: 'withheld' });
  });
});

describe('the limit search', () => {
  const probeAt = (rate, changes = {}) => ({
    ...pointAt({ objects: 1, rate, replicas: 1 }),
    ...{ role: 'baseline', listSeconds: [1], etcdShare: 0.2 },
    ...changes,
  });

  test.each([0, 3, 150, 777, 1500])('brackets a true limit of %d within a tenth', (limit) => {
    const run = runOf({});
    for (let rate; (rate = nextRate(run, 'baseline')) !== undefined;) {
      run.probes.push(probeAt(rate, { listSeconds: [rate > limit ? 31 : 1] }));
    }
    const { heldRate, brokeRate } = limitOf(run, 'baseline');
    expect(heldRate ?? 0).toBeLessThanOrEqual(limit);
    expect(brokeRate).toBeGreaterThan(limit);
    expect(brokeRate).toBeLessThanOrEqual(Math.max(1.1 * heldRate, heldRate + 1));
  });

  const { steady, values } = probeAt(100);
  test.each([
    ['API server', false, {}],
    ['API server', false, { etcdShare: 0.8 }],
    ['etcd', false, { etcdShare: 0.8, values: { ...values, 'write.latency.p99': 2 } }],
    ['API server', true, { values: { ...values, 'apiserver.cpu.steady': 7 } }],
    ['generator', true, { steady: { ...steady, otherCores: { ...steady.otherCores, writers: 1 } } }],
    ['replicas', true, { busiestReplicaCores: 1 }],
    ['replicas', false, { busiestReplicaCores: 1, values: { ...values, 'controller.cpu.steady': 2 } }],
  ])('names the %s (lower bound: %s)', (part, lowerBound, changes) => {
    expect(bottleneckOf(probeAt(100, changes), 8, 1)).toMatchObject({ part, lowerBound });
  });
});

describe('the sweep', () => {
  const load = { objects: 100, rate: 100, replicas: 64 };
  const reportOf = (changes) =>
    buildReport([runOf({ sweep: [[{ baseline: pointAt(load), candidate: pointAt(load, 'server-side', changes) }]] })])
      .json;

  test('shows no saving for replicas that fell behind', () => {
    const { sizes } = reportOf({ values: { 'apiserver.cpu.steady': 0.1 } }).capacity.sweep;
    expect(sizes).toEqual([
      { value: 64, trials: 1, notHeld: 'server-side had replicas that fell behind', metrics: {} },
    ]);
  });

  test('fails, with no figures, if an event was lost', () => {
    const json = reportOf({ audit: { findings: [{ kind: 'lost-event', count: 1, examples: [] }] } });
    expect([json.verdict, json.capacity]).toEqual(['fail', {}]);
  });
});

test.each([{ dropped: 1 }, { failed: 1 }, { succeeded: 99 }])('a list-latency test with %j is invalid', (fault) => {
  const batch = {
    name: 'paged',
    succeeded: 100,
    failed: 0,
    dropped: 0,
    p50Seconds: 1,
    p99Seconds: 2,
    thresholdHeld: true,
  };
  const reportOf = (candidate) =>
    buildReport([
      {
        ...envelope,
        kind: 'loadtest',
        test: 'list-latency',
        arrivalRate: 1,
        trials: [{ baseline: [batch], candidate: [candidate] }],
      },
    ]).json;
  expect(reportOf(batch).verdict).toBe('pass');
  expect(reportOf({ ...batch, ...fault })).toMatchObject({ verdict: 'invalid', listLatency: null });
});
