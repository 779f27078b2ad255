import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../process/package.js';
import { sandbox, set, TINY, whenPrinted } from './fixtures/run-cli.js';

async function benchUntil(text, settings = {}, cli = sandbox()) {
  const command = cli.start(['bench', '--out', cli.out, ...set({ ...TINY, trials: 5, ...settings })]);
  await whenPrinted(command, text);
  return { cli, command, savedRun: () => JSON.parse(cli.newest('run.json')) };
}

test.each([
  ['SIGINT', 'Trial 2/5: sync', 1],
  ['SIGTERM', 'Creating 120 pods', 0],
])('%s at "%s" keeps the finished trials and leaves nothing else', async (signal, moment, trials) => {
  const { cli, command, savedRun } = await benchUntil(moment);
  command.kill(signal);
  expect((await command).exitCode).toBe(130);
  expect(savedRun().ending).toEqual({ state: 'interrupted' });
  expect(savedRun().trials).toHaveLength(trials);
  expect(JSON.parse(cli.newest('report.json')).verdict).not.toBe('pass');
  await cli.expectNothingLeft();
});

test.each([
  ['etcd', '--data-dir', 'sync'],
  ['kube-apiserver', '--secure-port', 'steady churn'],
  ['the writer', 'main.js writer', 'list latency'],
  ['replica', 'main.js replica', 'relist storm'],
])('the death of %s makes the run invalid, and is named', async (name, argument, phase) => {
  const { cli, command, savedRun } = await benchUntil(`Trial 1/5: ${phase}`);
  process.kill((await cli.processes()).find(({ args }) => args.includes(argument))!.pid, 'SIGKILL');
  expect((await command).exitCode).toBe(4);
  expect(savedRun().ending).toMatchObject({ check: 'no-unplanned-restart', reason: expect.stringContaining(name) });
  expect(savedRun().scenario.objects.count).toBe(120);
  await cli.expectNothingLeft();
});

test('`clean` leaves a live run alone, and removes what is left after SIGKILL', async () => {
  const { cli, command } = await benchUntil('steady churn', { steadySeconds: 600 });
  const running = await cli.processes();
  expect((await cli.start(['clean'])).stdout).toBe('Nothing was left behind.');
  expect(await cli.processes()).toEqual(running);

  command.kill('SIGKILL');
  await command;
  expect(readdirSync(cli.temp)).not.toEqual([]);
  expect((await cli.start(['clean'])).stdout).toContain('Removed etcd');
  await cli.expectNothingLeft();
});

test('a run whose output nobody reads any more ends as if interrupted', async () => {
  const { cli, command, savedRun } = await benchUntil('Creating 120 pods');
  command.stdout.destroy();
  command.stderr.destroy();
  expect((await command).exitCode).toBe(130);
  expect(savedRun().ending).toEqual({ state: 'interrupted' });
  await cli.expectNothingLeft();
});

test.skipIf(process.platform !== 'linux')('output that cannot be written is an error (needs /dev/full)', async () => {
  const args = [packagePath('dist/scripts/shardbench.js'), 'bench', '--dry-run', '--json'];
  const toFullDisk = ['-c', '"$@" > /dev/full', 'sh', process.execPath, ...args];
  expect(await execa('sh', toFullDisk, { reject: false })).toMatchObject({
    exitCode: 5,
    stderr: expect.stringContaining('Cannot write to stdout: ENOSPC'),
  });
});

const canMount = process.platform === 'linux' && process.getuid?.() === 0;

test.skipIf(!canMount && !process.env.CI)('a results disk that fills up loses no trial (needs root)', async () => {
  const cli = sandbox();
  await execa('mount', ['-t', 'tmpfs', '-o', 'size=2m', 'tmpfs', cli.out]);
  onTestFinished(async () => void (await execa('umount', [cli.out])));
  const { command, savedRun } = await benchUntil('Trial 1/5: sync', {}, cli);
  expect(() => writeFileSync(join(cli.out, '0-filler'), Buffer.alloc(2 ** 21))).toThrow('ENOSPC');

  expect(await command).toMatchObject({ exitCode: 5, stdout: expect.stringContaining('no space left on device') });
  expect(savedRun().trials).toHaveLength(1);
  expect(JSON.parse(cli.newest('report.json')).verdict).not.toBe('pass');
  await cli.expectNothingLeft();
});
