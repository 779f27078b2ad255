import { spawnSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox, set, TINY, whenPrinted } from './fixtures/run-cli.js';

const SMALL = { ...TINY, 'objects.namespaces': 2, replicas: 3, steadySeconds: 0.5 };

test('an interrupted capacity run resumes, and sweeps, searches, forecasts and shapes storms', async () => {
  const cli = sandbox();
  const settings = {
    ...SMALL,
    capacity: {
      sweep: { values: [8, 2] },
      limit: { maxRate: 40 },
      forecast: { trials: 1 },
      storms: { budget: 2, jitterSeconds: 0.3 },
    },
  };
  const interrupted = cli.start(['capacity', ...set(settings), '--out', cli.out]);
  await whenPrinted(interrupted, 'Limit of client-side: start');
  interrupted.kill('SIGINT');
  expect((await interrupted).exitCode).toBe(130);
  const earlier = JSON.parse(cli.newest('run.json'));

  const { exitCode, stderr, report } = await cli.run(['capacity'], settings);
  expect(exitCode, stderr).toBe(0);
  expect(stderr).not.toContain('Sweep 1/1');
  const run = JSON.parse(cli.newest('run.json'));
  expect(run).toMatchObject({ resumes: earlier.id, sweep: earlier.sweep });
  expect(report.checks).toMatchObject({ coverage: { ok: true }, 'storm-forced': { ok: true } });

  const { sweep, limits, storms } = report.capacity;
  expect(sweep.sizes.map(({ value }) => value)).toEqual([2, 8]);
  for (const { value, metrics } of sweep.sizes) {
    expect(metrics['network.bytes.steady'].ratio.estimate * value).toBeCloseTo(1, 0);
    expect(metrics['controller.cpu.steady']).toBeUndefined();
  }
  expect(limits.map(({ arm }) => arm)).toEqual(['client-side', 'server-side']);
  const [{ check, memory }] = run.calibrations;
  expect(check.unsharded).toMatchObject({ load: { objects: 120, rate: 40 }, relist: { objectsSent: 32 * 120 } });
  expect(memory.check.settledBytes).toBeGreaterThan(memory.slow.settledBytes);
  expect(storms).toHaveLength(10);
  const mostLists = (shape) =>
    Math.max(
      ...run.storms[0].shapes
        .flatMap((storm) => (storm.shape === shape ? storm.evidence.series : []))
        .map(({ lists }) => lists),
    );
  expect(['rolling', 'budgeted', 'all-at-once'].map(mostLists)).toEqual([1, 2, 3]);
  expect(cli.newest('report.html')).toContain('Both arms at each size');
  await cli.expectNothingLeft();
}, 300_000);

test("kep-5866 judges upstream's objectives, and a throughput test joins its report", async () => {
  const cli = sandbox();
  const { report } = await cli.run(['bench', 'kep-5866'], { ...SMALL, 'objects.count': 30 });
  const judged = report.limits.filter(({ value }) => value === 1.05);
  expect(judged.map(({ metric }) => metric)).toEqual(['list.latency.p99', 'event.lag.p99', 'bystander.lag.p99']);
  for (const { measured } of judged) expect(measured.estimate).toBeGreaterThan(0);
  expect(JSON.parse(cli.newest('run.json')).trials[0].candidate.listSeconds).toHaveLength(100);
  expect(report.metrics['informer.memory.settled']).toMatchObject({ candidate: null, unavailable: expect.any(String) });

  const throughput = await cli.run(['loadtest', 'throughput'], SMALL);
  expect(throughput.exitCode, throughput.stderr).toBe(0);
  expect(throughput.report.title).toContain('gate-only against client-side');
  const rates = throughput.report.throughput.filter(({ measure }) => measure === 'perSecond');
  expect(rates.map(({ requests }) => requests)).toEqual(['reads', 'writes']);

  const runs = readdirSync(cli.out).map((id) => join(cli.out, id));
  const joined = JSON.parse((await cli.start(['report', ...runs, '--json'])).stdout);
  expect(joined).toMatchObject({ metrics: report.metrics, throughput: throughput.report.throughput });
}, 180_000);

const hasK6 = ['k6', 'micromamba'].some((program) => !spawnSync(program, ['--version']).error);

test.skipIf(!hasK6 && !process.env.CI)(
  'list-latency times three kinds of list with k6, and fails on its threshold',
  async () => {
    const cli = sandbox();
    // The cluster has a ConfigMap of its own, which the lists also hold.
    writeFileSync(join(cli.root, 'map.yaml'), '{apiVersion: v1, kind: ConfigMap, data: {a: b}}');
    const settings = {
      ...SMALL,
      'objects.template': 'map.yaml',
      'objects.count': 6,
      'wire.pageSize': 4,
      loadtest: { listRate: 60, listSeconds: 1e-6 },
    };
    const { exitCode, stderr, report } = await cli.run(['loadtest', 'list-latency'], settings);
    expect(exitCode, stderr).toBe(1);
    expect(report.checks).toMatchObject({ 'requests-complete': { ok: true }, 'list-threshold': { ok: false } });
    const p99s = report.listLatency.filter(({ measure }) => measure === 'p99Seconds');
    expect(p99s.map(({ requests }) => requests)).toEqual(['cached', 'consistent', 'paged']);
    await cli.expectNothingLeft();
  },
  300_000,
);

test.each([
  [['capacity', '--cluster', 'existing', '--context', 'any'], 'only on a cluster that shardbench starts'],
  [['loadtest', 'throughput', '--cluster', 'existing', '--context', 'any'], 'does not verify TLS'],
  [['capacity', '--set', 'capacity.sweep.values=[2, 5000]'], 'The most for replicas is 1024'],
  [['bench', '--set', 'controller.encoding=protobuf'], 'only light watchers read'],
])('%j is refused before anything starts', async (args, message) => {
  const cli = sandbox();
  const { exitCode, stderr } = await cli.run(args);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(readdirSync(cli.out)).toEqual([]);
});
