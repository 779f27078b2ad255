// Real kind, kubeadm and servers, over a stand-in for the container engine.
import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { canStandIn } from '../cluster/fixtures/kind-programs.js';
import { startStandInEngine } from '../cluster/fixtures/stand-in-engine.js';
import { sandbox, TINY } from './fixtures/run-cli.js';

// Two clusters take minutes to start beside a busy test.
describe.runIf(canStandIn)('--cluster kind', { timeout: 400_000 }, () => {
  test('runs a baseline and then the sharded comparison, and deletes its clusters', async () => {
    await using engine = await startStandInEngine();
    const cli = sandbox();
    const env = { ...engine.env, TMPDIR: cli.temp };
    // More namespaces than the controller manager gives accounts to in the time that admission waits.
    const settings = { ...TINY, 'objects.namespaces': 120, 'wire.gzip': false };

    const baseline = await cli.run(['baseline', '--cluster', 'kind'], settings, env);
    expect(baseline.exitCode, baseline.stderr).toBe(0);

    const { report, stderr } = await cli.run(['sharded'], {}, env);
    expect(stderr.match(/Creating kind cluster shardbench-gate-o(n|ff)/g)).toHaveLength(2);
    const checks = ['coverage', 'gate-state', 'selector-honoured', 'no-unplanned-restart'];
    expect(report.checks).toMatchObject(Object.fromEntries(checks.map((name) => [name, { ok: true }])));
    expect(report.metrics['network.bytes.sync'].ratio.estimate).toBeCloseTo(0.5, 1);
    expect(report.metrics['apiserver.cpu.steady'].candidate.mean).toBeGreaterThan(0);
    expect(JSON.parse(cli.newest('run.json')).cluster).toMatchObject({ kind: 'kind' });

    expect(await engine.containers()).toEqual([]);
    expect(existsSync(env.KUBECONFIG)).toBe(false);
    await cli.expectNothingLeft();
  });

  test('a drill restarts its API server with the gate off', async () => {
    await using engine = await startStandInEngine();
    const cli = sandbox();
    const args = ['drill', 'gate-off', '--cluster', 'kind', '--lease-seconds', '2'];
    const { report, stderr } = await cli.run(args, TINY, { ...engine.env, TMPDIR: cli.temp });
    expect(report.checks['gate-off'], stderr).toMatchObject({ ok: true });
    expect(await engine.containers()).toEqual([]);
  });

  test('`clean` leaves the cluster of a live run, and deletes that of a killed one', async () => {
    await using engine = await startStandInEngine();
    const cli = sandbox();
    const run = cli.start(['baseline', 'smoke', '--cluster', 'kind'], { ...engine.env, TMPDIR: cli.temp });
    const [node] = await engine.waitForContainers();
    expect((await cli.start(['clean'])).stdout).toBe('Nothing was left behind.');

    run.kill('SIGKILL');
    await run;
    expect((await cli.start(['clean'])).stdout).toContain(`Removed kind cluster ${node!.cluster}`);
    expect(await engine.containers()).toEqual([]);
    await cli.expectNothingLeft();
  });

  test('--keep without it is bad input', async () => {
    const { exitCode, stderr } = await sandbox().start(['bench', 'smoke', '--keep']);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining('--keep is for --cluster kind')]);
  });
});
