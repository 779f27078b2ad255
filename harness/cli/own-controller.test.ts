import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { writeKubeconfig } from '../cluster/existing/fixtures/kubeconfig.js';
import { startTestCluster } from '../cluster/fixtures/local-cluster.js';
import { createPod } from '../experiment/preflight/fixtures/objects.js';
import { KubeClient } from '../kube/client.js';
import { packagePath } from '../process/package.js';
import { sandbox, TINY } from './fixtures/run-cli.js';

const fixture = (fault) => [process.execPath, packagePath('harness/fleet/outside/fixtures/controller.js'), fault];
const SMALL = { ...TINY, 'churn.rate': 20, 'wire.list': 'paged' };
const failed = (report) => Object.entries(report.checks).filter(([, { ok }]) => !ok);
const everythingSaved = ({ out }) =>
  readdirSync(out, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'))
    .join();

const hasGo = (await execa('go', ['version'], { reject: false })).exitCode === 0;

describe.skipIf(!hasGo && !process.env.CI)('the Go example (needs go)', () => {
  let example;
  beforeAll(async () => {
    example = mkdtempSync(join(tmpdir(), 'example-'));
    cpSync(packagePath('examples', 'widget-controller'), example, { recursive: true });
    // With the control plane's flags, so that most of it is in Go's build cache already.
    await execa('go', ['build', '-trimpath', '-gcflags=all=-dwarf=false'], { cwd: example, env: { CGO_ENABLED: '0' } });
  }, 600_000);
  afterAll(() => rmSync(example, { recursive: true }));

  test('with its own selector, it is measured against its own sharding, taking turns because it writes', async () => {
    const cli = sandbox();
    const { report } = await cli.run(['bench', join(example, 'own.yaml')], SMALL);
    expect(failed(report)).toEqual([]);
    expect(report.arms).toEqual({ baseline: 'client-side', candidate: 'server-side' });
    expect(report.checks['selector-honoured'].detail).toContain('No response carried shardInfo');
    expect(JSON.parse(cli.newest('run.json')).layout).toBe('turns');
    expect(report.metrics['network.bytes.sync'].ratio.estimate).toBeLessThan(0.95);
    expect(report.metrics['informer.memory.peak'].candidate.mean).toBeGreaterThan(20e6);
    const { arms, findings, forbidden } = report.ownController;
    expect([...findings, ...forbidden]).toEqual([]);
    expect(arms.candidate.resources[0]).toMatchObject({ name: 'widgets.example.com', sharded: true });
    expect(arms.baseline.resources[0].sharded).toBe(false);
    expect(arms.candidate.writes).toBeGreaterThan(120);
    await cli.expectNothingLeft();
  });

  test('injected, it runs again from a saved baseline that holds neither secret nor template', async () => {
    const cli = sandbox();
    const scenario = join(example, 'with-env.yaml');
    writeFileSync(scenario, `${readFileSync(join(example, 'inject.yaml'), 'utf8')}  env: { TOKEN: hunter-two }\n`);
    expect((await cli.run(['baseline', scenario], SMALL)).exitCode).toBe(0);
    const { report } = await cli.run(['sharded']);
    expect(failed(report)).toEqual([]);
    expect(report.arms).toEqual({ baseline: 'single', candidate: 'server-side' });
    expect(report.savedBaseline).not.toBeNull();
    expect(cli.newest('report.md')).toContain('an estimate of cost, not proof of correctness');
    expect(everythingSaved(cli)).not.toMatch(/hunter-two|gearbox/);
  });

  test('with the gate off, a controller that does not filter writes to other ranges, and the drill shows it', async () => {
    const { report } = await sandbox().run(['drill', 'gate-off', '--scenario', join(example, 'inject.yaml')], SMALL);
    expect(report.verdict).toBe('pass');
    expect(report.drills['gate-off'].duplicated).toBeGreaterThan(0);
    expect(report.drills['gate-off'].peakBytes).toBeGreaterThan(20e6);
  });
});

test('a crash fails the run, with its output and its 403 shown and its secret hidden', async () => {
  const cli = sandbox();
  const settings = { ...SMALL, 'controller.command': fixture('crash'), 'controller.env.PASSWORD': 'hunter-two' };
  const { exitCode, report } = await cli.run(['bench'], settings);
  expect(exitCode).toBe(1);
  expect(report.checks['controller-crashed'].detail).toMatch(
    /code 3.*403 for: list secrets.*panic: secrets is forbidden/s,
  );
  expect(everythingSaved(cli)).not.toContain('hunter-two');
  expect((await cli.start(['report', join(cli.out, readdirSync(cli.out)[0]!)])).exitCode).toBe(1);
  await cli.expectNothingLeft();
});

test("on an existing cluster, a controller's finalizers pass the audit, spare others' objects and are removed", async () => {
  await using cluster = await startTestCluster();
  await using admin = new KubeClient(cluster.admin);
  await createPod(admin, 'default', 'theirs');
  const target = [
    '--cluster',
    'existing',
    '--kubeconfig',
    await writeKubeconfig(cluster),
    '--context',
    'test',
    '--yes',
  ];
  const settings = {
    ...SMALL,
    'objects.count': 40,
    'objects.namespaces': 2,
    'controller.command': fixture('finalizer'),
  };
  const cli = sandbox();
  expect(await cli.run(['bench', ...target], settings)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('never runs on an existing'),
  });

  const { report } = await cli.run(['baseline', ...target], { ...settings, 'controller.selector': 'own' });
  expect(failed(report)).toEqual([]);
  expect(report.ownController.forbidden).toEqual(["patch pods (it is outside the run's namespaces)"]);
  const { items } = await admin.json({ path: '/api/v1/pods' });
  expect(items.map(({ metadata }) => [metadata.name, metadata.finalizers])).toEqual([['theirs', undefined]]);
});
