import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { metricsOf } from '../scenario/metrics.js';
import { sandbox, TINY } from './fixtures/run-cli.js';

const PLAIN_WIRE = {
  ...TINY,
  'objects.count': 600,
  'churn.rate': 60,
  steadySeconds: 2,
  replicas: 3,
  'wire.gzip': false,
};
const ratioOf = (report, name) => report.metrics[name].candidate.mean / report.metrics[name].baseline.mean;
const failed = (report) => Object.keys(report.checks).filter((name) => !report.checks[name].ok);

test('with N replicas, bytes fall to 1/N; every metric is measured, and nothing is left behind', async () => {
  const cli = sandbox();
  const { exitCode, report, stderr } = await cli.run(['bench'], PLAIN_WIRE);
  expect(failed(report)).toEqual([]);
  // One trial has no interval, and so cannot pass a ratio.
  expect([exitCode, report.verdict]).toEqual([3, 'inconclusive']);
  for (const name of ['network.bytes.sync', 'network.bytes.steady']) {
    expect(Math.abs(ratioOf(report, name) * 3 - 1), name).toBeLessThan(0.03);
  }
  for (const name of metricsOf({ limits: {} }))
    expect(report.metrics[name].candidate.values, name).toEqual([expect.any(Number)]);
  expect(report.metrics.coverage.candidate.mean).toBe(1);
  expect(JSON.parse(cli.newest('run.json')).trials[0].candidate.audit.eventsAudited).toBeGreaterThan(150);

  expect(stderr).toMatch(/Trial 1\/1: steady churn \(.*(left|estimate)\)/);
  for (const file of ['run.json', 'report.json', 'report.md', 'report.html']) expect(stderr).toContain(file);
  expect(cli.newest('run.json')).not.toMatch(/Bearer|PRIVATE KEY|registry\.example/);
  await cli.expectNothingLeft();
});

test('against a single replica, bytes stay level, here by namespace and with streaming lists', async () => {
  const settings = {
    baseline: 'single',
    key: 'namespace',
    'wire.list': 'streaming',
    'churn.rate': 20,
    steadySeconds: 3,
  };
  const { report } = await sandbox().run(['bench'], { ...PLAIN_WIRE, ...settings });
  expect(failed(report)).toEqual([]);
  for (const name of ['network.bytes.sync', 'network.bytes.steady']) {
    expect(Math.abs(ratioOf(report, name) - 1), name).toBeLessThan(0.03);
  }
});

test('`sharded` follows the saved baseline, and refuses to differ from it', async () => {
  const cli = sandbox();
  const baseline = await cli.run(['baseline'], { ...TINY, candidate: 'gate-only' });
  expect([baseline.exitCode, baseline.report.verdict]).toEqual([0, null]);
  expect(baseline.report.metrics['network.bytes.steady'].baseline.mean).toBeGreaterThan(0);

  const refused = await cli.run(['sharded'], { 'wire.gzip': false });
  expect(refused.exitCode).toBe(2);
  expect(refused.stderr).toContain('wire.gzip: true against false');
  expect(readdirSync(cli.out)).toHaveLength(1);

  const { report, stderr } = await cli.run(['sharded']);
  expect(failed(report)).toEqual([]);
  expect(ratioOf(report, 'network.bytes.steady')).toBeCloseTo(1, 1);
  const { savedBaseline, scenario, command } = JSON.parse(cli.newest('run.json'));
  expect(command.slice(0, 3)).toEqual(['bench', '--set', 'objects.count=120']);
  expect([savedBaseline.id, scenario.objects.count]).toEqual([readdirSync(cli.out).sort()[0], 120]);
  expect(stderr).toContain(`Following ${savedBaseline.id}`);
});

test('1.36 without its watch cache acknowledges the list and ignores the selector on the watch: invalid', async () => {
  const settings = { ...TINY, trials: 5, 'cluster.apiServerFlags': ['--watch-cache=false'] };
  const cli = sandbox();
  const { exitCode, report } = await cli.run(['bench', '--kubernetes', '1.36'], settings);
  expect([exitCode, report.verdict]).toEqual([4, 'invalid']);
  expect(report.checks['selector-honoured']).toMatchObject({
    ok: false,
    detail: expect.stringContaining('acknowledged'),
  });
  expect(Object.values(report.metrics).filter((metric) => metric.ratio !== null)).toEqual([]);
  expect(JSON.parse(cli.newest('run.json')).trials).toHaveLength(1);
});

test('1.37 without its watch cache filters, and its storm is forced by a real 410', async () => {
  const { report } = await sandbox().run(['bench'], { ...TINY, 'cluster.apiServerFlags': ['--watch-cache=false'] });
  expect(failed(report)).toEqual([]);
  expect(report.checks['storm-forced'].ok).toBe(true);
});

test('a run that cannot start exits 5, and its headline says so', async () => {
  const { exitCode, stderr } = await sandbox().run(['bench'], {
    ...TINY,
    'cluster.apiServerFlags': ['--no-such-flag'],
  });
  expect([exitCode, stderr]).toEqual([5, expect.stringMatching(/^COULD NOT RUN: /m)]);
});

test('a rate that the machine cannot hold is invalid, and names the bottleneck', async () => {
  const cli = sandbox();
  const { exitCode, report } = await cli.run(['bench'], { ...TINY, trials: 5, 'churn.rate': 100_000 });
  expect(exitCode).toBe(4);
  expect(report.checks['rate-achieved']).toMatchObject({
    ok: false,
    detail: expect.stringContaining('The bottleneck was'),
  });
  await cli.expectNothingLeft();
});

test('a broken limit fails', async () => {
  const limits = { 'network.bytes.sync': { max: 1 } };
  const { exitCode, report } = await sandbox().run(['bench', 'smoke'], { ...TINY, trials: 2, limits });
  expect([exitCode, report.verdict]).toEqual([1, 'fail']);
});

test('bad input exits 2 before anything starts, naming the file, line, key and remedy', async () => {
  const cli = sandbox();
  writeFileSync(join(cli.root, 'load.yaml'), 'replicas: 2\nchurn:\n  rte: 5\n');
  const { exitCode, stderr } = await cli.run(['bench', 'load.yaml']);
  expect([exitCode, stderr]).toEqual([2, 'load.yaml:3: churn.rte is not a setting. Did you mean churn.rate?']);
  expect((await cli.run(['bench', '--kubernetes', '1.20'])).exitCode).toBe(2);
  expect(readdirSync(cli.out)).toEqual([]);
  await cli.expectNothingLeft();
});

test('a dry run prints the scenario and its costs, and a run too big for the machine is refused', async () => {
  const cli = sandbox();
  const huge = { 'objects.count': 1_000_000, 'objects.size': 500_000 };
  const { exitCode, report } = await cli.run(['bench', '--dry-run'], huge);
  expect([exitCode, report.scenario.objects.count]).toEqual([0, 1_000_000]);
  expect(report.expected.memoryBytes).toBeGreaterThan(1e12);
  expect(await cli.run(['bench'], huge)).toMatchObject({ exitCode: 5, stderr: expect.stringContaining('of memory') });
  expect(readdirSync(cli.out)).toEqual([]);
});
