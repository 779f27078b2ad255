import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../process/package.js';
import { madeUpRun } from '../../report/fixtures/made-up-run.js';
import { sandbox } from '../fixtures/run-cli.js';

const REPORTS = ['report.html', 'report.json', 'report.md'];
const reportsIn = (folder: string) => REPORTS.map((name) => readFileSync(join(folder, name), 'utf8'));

function saved(root: string, name: string, run?: unknown) {
  const folder = join(root, name);
  mkdirSync(folder);
  if (run) writeFileSync(join(folder, 'run.json'), JSON.stringify(run));
  else cpSync(packagePath('harness/report/fixtures/format-1.json'), join(folder, 'run.json'));
  return folder;
}

test('rebuilds the three files byte for byte, in any locale and time zone', async () => {
  const { root, out, start } = sandbox();
  const folder = saved(root, 'a run');
  expect(await start(['report', folder])).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('PASS') });
  const first = reportsIn(folder);
  for (const name of REPORTS) rmSync(join(folder, name));

  const abroad = { TZ: 'Asia/Kolkata', LC_ALL: 'de_DE.UTF-8' };
  const { stdout } = await start(['report', join(folder, 'run.json'), '--out', out, '--json'], abroad);
  expect(reportsIn(join(out, 'a run'))).toEqual(first);
  expect(`${stdout}\n`).toBe(first[1]);
});

test("a new limit decides the exit code, says that it came late, and leaves the run's folder alone", async () => {
  const { root, run, newest } = sandbox();
  const folder = saved(root, 'run');
  expect((await run(['report', folder], { 'limits.network.bytes.steady.max': 1000 })).exitCode).toBe(1);
  expect(newest('report.md')).toContain('Limits were changed after the run');
  expect(readdirSync(folder)).toEqual(['run.json']);
});

test('compares separate runs, or refuses and writes nothing', async () => {
  const { root, out, run } = sandbox();
  const baseline = saved(root, 'baseline', madeUpRun([], ['baseline']));
  const refused = await run(['report', baseline, saved(root, 'other', madeUpRun(['replicas=8']))]);
  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('replicas: 4 against 8') });
  expect(await run(['report', join(root, 'absent')])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('cannot be read'),
  });
  expect(readdirSync(out)).toEqual([]);

  const compared = await run(['report', baseline, saved(root, 'candidate', madeUpRun([], ['candidate']))]);
  expect(compared).toMatchObject({ exitCode: 3, report: { paired: false } });
});
