import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DRILL_NAMES } from '../scenario/drills.js';
import { sandbox } from './fixtures/run-cli.js';

test('every drill takes effect, and the controller loses nothing in any', { timeout: 600_000 }, async () => {
  const { run, newest, expectNothingLeft } = sandbox();
  const scale = { 'objects.count': 120, 'churn.rate': 30, replicas: 3 };
  const { exitCode, report, stderr } = await run(['drill', '--lease-seconds', '2'], scale);
  expect([exitCode, report.verdict], stderr).toEqual([0, 'pass']);
  expect(Object.keys(report.checks)).toEqual(DRILL_NAMES);

  const { drills } = report;
  for (const name of DRILL_NAMES) {
    expect(drills[name], name).toMatchObject({ lost: 0, findings: [], invalid: null });
    expect(drills[name].holdings.length, name).toBeGreaterThanOrEqual(3);
  }
  for (const name of ['replica-kill', 'replica-pause', 'leader-kill']) {
    expect(drills[name].takeover.seconds, name).toBeGreaterThan(0);
    expect(drills[name].duplicated, name).toBeGreaterThan(0);
  }
  for (const name of ['rolling-restart', 'scale-out', 'scale-in', 'hot-namespace']) {
    expect(drills[name].handoffs.count, name).toBeGreaterThan(0);
  }
  expect(drills['replica-pause'].fenced).toBeGreaterThan(0);
  // Each of these keeps events from the replicas for about a lease, by design.
  for (const name of ['stalled-watch', 'overload', 'apiserver-restart']) {
    expect(drills[name].unservedSeconds, name).toBeGreaterThan(1);
  }
  expect(drills['expired-version'].storms.map(({ listBudget }) => listBudget)).toEqual([2, null, null, 2, 2, null]);
  expect(newest('report.md')).toMatch(/peaked at \d or more without the budget, and [12] or fewer with it/);
  const canaries = drills.rollout.steps.flatMap(
    ({ label }) => /^Canary.* (\d) of 3.*: (\w+)$/.exec(label)?.slice(1).join(' ') ?? [],
  );
  expect(canaries).toEqual(['0 fail', '1 fail', '3 pass', '2 fail', '0 fail']);

  expect(newest('report.md')).toMatch(/replica \d serves [\d.]+% of hot-shardbench/);
  expect(newest('report.md')).toMatch(/0\.00 +\| replica \d serves .*100% of hot-shardbench/);
  expect(newest('run.json')).not.toMatch(/Bearer|BEGIN /);
  await expectNothingLeft();
});

test('a controller of ConfigMaps is let in, and does not answer its own side effects', async () => {
  const { run, root } = sandbox();
  writeFileSync(join(root, 'map.yaml'), '{apiVersion: v1, kind: ConfigMap, data: {a: b}}');
  const settings = { 'objects.template': 'map.yaml', 'objects.count': 60, 'churn.rate': 30, replicas: 2 };
  const { exitCode, report, stderr } = await run(['drill', 'scale-out', '--lease-seconds', '2'], settings);
  expect([exitCode, report.drills['scale-out']], stderr).toMatchObject([0, { lost: 0, findings: [] }]);
});

test('hot-namespace is refused for a cluster-scoped kind', async () => {
  const { run, root } = sandbox();
  writeFileSync(join(root, 'node.yaml'), '{apiVersion: v1, kind: Node}');
  const { exitCode, stderr } = await run(['drill', 'hot-namespace'], { 'objects.template': 'node.yaml' });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('a Node is cluster-scoped')]);
});

test.each([
  [['replica-kil'], /replica-kil is not a drill. Did you mean replica-kill/],
  [['--lease-seconds', '0.5'], /--lease-seconds is "0.5"/],
  [['--set', 'replicas=1'], /replicas is 1. Drills need from 2/],
  [['--cluster', 'existing', '--context', 'staging'], /never run on an existing cluster/],
  [['--context', 'staging'], /--context is for --cluster existing/],
])('drill %j is refused before anything starts', async (args, message) => {
  const { run, out } = sandbox();
  const { exitCode, stderr } = await run(['drill', ...args]);
  expect([exitCode, stderr, readdirSync(out)]).toEqual([2, expect.stringMatching(message), []]);
});
