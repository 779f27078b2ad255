import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { CannotRunError, InputError } from '../process/errors.js';
import { madeUpRun } from '../report/fixtures/made-up-run.js';
import { createRunFolder, listRuns, loadRun, saveRun } from './files.js';
import { runSchema } from './kinds.js';

const run = runSchema.parse(madeUpRun(['trials=2']));
const startedAt = new Date(run.startedAt);
let out: string;
beforeEach(async () => void (out = await mkdtemp(join(tmpdir(), 'saved runs '))));
afterEach(() => rm(out, { recursive: true }));

test('runs that start together get a folder each, inside the results folder', async () => {
  const made = await Promise.all([1, 2, 3].map(() => createRunFolder(out, '../bench', startedAt)));
  expect((await readdir(out)).sort()).toEqual(made.map(({ id }) => id).sort());
});

test('a saved run opens by its folder or its file, and with a byte-order mark', async () => {
  const file = join(out, 'run.json');
  await saveRun(out, run);
  expect(await readdir(out)).toEqual(['run.json']);
  expect(await loadRun(out)).toEqual(run);
  await writeFile(file, `\ufeff${await readFile(file, 'utf8')}`);
  expect(await loadRun(file)).toEqual(run);
});

test('a save that fails names the file and leaves no draft', async () => {
  await mkdir(join(out, 'run.json'));
  await expect(saveRun(out, run)).rejects.toThrow(CannotRunError);
  expect(await readdir(out)).toEqual(['run.json']);
});

test.each([
  ['cut short', JSON.stringify(run).slice(0, 900), 'is damaged: it is not complete JSON'],
  [
    'missing a field',
    JSON.stringify({ ...run, host: undefined }),
    'is damaged, or comes from a newer shardbench. host:',
  ],
  ['from a newer format', JSON.stringify({ formatVersion: 2 }), 'Upgrade shardbench'],
  ['a report', JSON.stringify({ formatVersion: 1, verdict: 'pass' }), 'is not a saved run'],
  ['some other JSON', 'null', 'is not a saved run'],
])('a file that is %s gets a clear message', async (_, content, message) => {
  await writeFile(join(out, 'run.json'), content);
  await expect(loadRun(out)).rejects.toThrow(InputError);
  await expect(loadRun(out)).rejects.toThrow(message);
});

test('lists runs oldest first, and skips what does not open', async () => {
  for (const [label, hour] of [
    ['a', 11],
    ['b', 10],
  ] as const) {
    const { folder } = await createRunFolder(out, label, startedAt);
    await saveRun(folder, { ...run, id: label, startedAt: `2027-01-02T${hour}:00:00.000Z` });
  }
  await createRunFolder(out, 'empty', startedAt);
  await writeFile(join(out, 'notes.txt'), '');
  expect((await listRuns(out)).map(({ run: { id } }) => id)).toEqual(['b', 'a']);
  expect(await listRuns(join(out, 'absent'))).toEqual([]);
});
