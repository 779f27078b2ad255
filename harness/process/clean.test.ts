import { chmodSync, existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { cleanStrays } from './clean.js';
import { birthmark, pidNamespace } from './os-process.js';
import { packagePath } from './package.js';
import { addEntry, WORKSPACE_PREFIX } from './record.js';
import { Workspace } from './workspace.js';

let outer: Workspace;
let temporary: string;

beforeEach(async () => {
  outer = await Workspace.create();
  temporary = await outer.folder('tmp');
  vi.stubEnv('TMPDIR', temporary);
});

afterEach(async () => {
  vi.unstubAllEnvs();
  await outer[Symbol.asyncDispose]();
});

test('leaves a live run alone, and removes its process and folder once it has been killed', async () => {
  const { coordinator, pid, directory } = await startRun();
  expect(await cleanStrays()).toEqual([]);
  await coordinator.stop('SIGKILL');
  expect(birthmark(pid)).toBeDefined();
  expect(await cleanStrays()).toEqual([`sleeper (process ${pid})`, directory]);
  expect(birthmark(pid)).toBeUndefined();
  expect(readdirSync(temporary)).toEqual([]);
});

test('has nothing to do after a run that died of an uncaught error', async () => {
  const { coordinator, pid } = await startRun("setTimeout(() => { throw new Error('bug'); })");
  await coordinator.exited;
  await vi.waitUntil(() => birthmark(pid) === undefined, 10_000);
  expect(readdirSync(temporary)).toEqual([]);
});

test('spares a process that has since been given a recorded id', async () => {
  const bystander = outer.spawn('bystander', 'sleep', ['60']);
  const directory = deadRun('reused');
  addEntry(directory, { type: 'process', name: 'etcd', pid: bystander.pid!, birthmark: birthmark(1) });
  expect(await cleanStrays()).toEqual([directory]);
  expect(birthmark(bystander.pid!)).toBeDefined();
});

test("spares folders that it cannot prove to be a dead run's", async () => {
  mkdirSync(join(temporary, `${WORKSPACE_PREFIX}no-record`), { mode: 0o700 });
  chmodSync(deadRun('writable-by-others'), 0o777);
  deadRun('another-container', 'pid:[1]');
  symlinkSync(deadRun('../../elsewhere'), join(temporary, `${WORKSPACE_PREFIX}link`));
  const before = readdirSync(temporary);
  expect(await cleanStrays()).toEqual([]);
  expect(readdirSync(temporary)).toEqual(before);
});

test('keeps the record of what it could not remove, and still clears the other runs', async () => {
  const thing = join(outer.directory, 'thing');
  const stuck = deadRun('a-stuck');
  const other = deadRun('b-other');
  addEntry(stuck, { type: 'external', description: 'the thing', command: 'rm', args: [thing] });
  await expect(cleanStrays()).rejects.toThrow('Could not remove the thing');
  expect(existsSync(other)).toBe(false);
  writeFileSync(thing, '');
  expect(await cleanStrays()).toEqual(['the thing', stuck]);
  expect(existsSync(thing)).toBe(false);
});

async function startRun(then = '') {
  const module = pathToFileURL(packagePath('dist', 'harness', 'process', 'workspace.js')).href;
  const script = `const { Workspace } = await import(${JSON.stringify(module)});
    const workspace = await Workspace.create();
    const { pid } = workspace.spawn('sleeper', 'sleep', ['60']);
    console.log(JSON.stringify({ pid, directory: workspace.directory }));
    ${then}`;
  const coordinator = outer.spawn('coordinator', process.execPath, ['--input-type=module', '-e', script]);
  return { coordinator, ...(JSON.parse(await coordinator.firstLine) as { pid: number; directory: string }) };
}

/** Its owner's id is in use again, by this process. */
function deadRun(name: string, namespace = pidNamespace()) {
  const directory = join(temporary, WORKSPACE_PREFIX + name);
  addEntry(directory, { type: 'owner', pid: process.pid, birthmark: birthmark(1), pidNamespace: namespace });
  return directory;
}
