import { existsSync } from 'node:fs';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { CannotRunError, InvalidRunError } from './errors.js';
import { birthmark } from './os-process.js';
import { Workspace } from './workspace.js';

let workspace: Workspace;
const shell = (script: string, options = {}) => workspace.spawn('the script', 'sh', ['-c', script], options);

beforeEach(async () => void (workspace = await Workspace.create()));
afterEach(() => workspace[Symbol.asyncDispose]());

describe('a spawned process', () => {
  test('gets its input on a stdin that stays open', async () => {
    const script = `process.stdin.on('end', () => console.log('closed'));
      process.stdin.on('data', (text) => setTimeout(() => console.log('got ' + text), 200))`;
    const child = workspace.spawn('reader', process.execPath, ['-e', script], { input: 'käse' });
    expect(await child.firstLine).toBe('got käse');
  });

  test('gives a first line that came in pieces', async () => {
    expect(await shell('printf one; sleep 0.1; printf " two\\nthree\\n"').firstLine).toBe('one two');
  });

  test('that ends by itself has crashed, and the reason quotes its output', async () => {
    const child = shell('echo out of luck >&2; exit 3');
    await expect(child.firstLine).rejects.toThrow('out of luck');
    expect(child.crashed.reason).toBeInstanceOf(InvalidRunError);
    expect(child.crashed.reason.message).toBe('the script exited with code 3. Its output ended:\n  out of luck');
  });

  test('that is disposed has not crashed', async () => {
    const child = shell('sleep 60');
    await child[Symbol.asyncDispose]();
    expect(await child.exited).toMatchObject({ description: 'was killed by SIGKILL' });
    expect(child.crashed.aborted).toBe(false);
  });

  test('that does not exist says so', async () => {
    const child = workspace.spawn('ghost', '/no/such/program', [], { input: 'unread' });
    await expect(child.firstLine).rejects.toThrow(/ghost could not be started.*ENOENT/);
  });

  test('keeps only the end of a flood of output', async () => {
    const child = shell('head -c 20000000 /dev/zero; echo end');
    await child.exited;
    expect(child.outputTail().length).toBeLessThan(20_000);
    expect(child.outputTail()).toMatch(/end\n$/);
  });

  test('takes its descendants with it when it ends', async () => {
    const descendant = Number(await shell('sleep 60 & echo $!').firstLine);
    await vi.waitUntil(() => birthmark(descendant) === undefined, 10_000);
  });
});

describe('a program run to its end', () => {
  test('reads all of its input, and gives its stdout', async () => {
    expect(await workspace.run('cat', 'cat', [], { input: 'x'.repeat(500_000) })).toHaveLength(500_000);
  });

  test('fails on an exit code, a deadline or an interruption', async () => {
    await expect(workspace.run('false', 'false', [])).rejects.toThrow(CannotRunError);
    await expect(workspace.run('sleep', 'sleep', ['60'], { deadlineMs: 50 })).rejects.toThrow('did not finish in time');
    const signal = AbortSignal.timeout(50);
    await expect(workspace.run('sleep', 'sleep', ['60'], { signal })).rejects.toMatchObject({ name: 'TimeoutError' });
  });
});

test('disposal ends a process that ignores SIGTERM and its child, removes the folder, and starts no more', async () => {
  const child = shell('trap "" TERM; sleep 60 & echo $!; wait');
  const descendant = Number(await child.firstLine);
  await workspace[Symbol.asyncDispose]();
  expect(birthmark(child.pid!)).toBeUndefined();
  await vi.waitUntil(() => birthmark(descendant) === undefined, 10_000);
  expect(existsSync(workspace.directory)).toBe(false);
  expect(() => shell('true')).toThrow('the run has ended');
});
