// Removes only what a record proves to be a dead run's: the record is in a folder private to this user, its owner has
// ended, and a process still has the birthmark that it was recorded with.
import { lstat, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { CannotRunError, messageOf } from './errors.js';
import { birthmark, pidNamespace, signalGroup } from './os-process.js';
import { readEntries, WORKSPACE_PREFIX, type Entry, type ProcessIdentity } from './record.js';

const KILL_DEADLINE_MS = 10_000;
const POLL_MS = 20;
const EXTERNAL_DEADLINE_MS = 120_000;

/** Clears up after runs that were killed outright. Returns a line for each thing removed. */
export async function cleanStrays(): Promise<string[]> {
  const removed: string[] = [];
  const failures: string[] = [];
  for (const name of await readdir(tmpdir())) {
    const directory = join(tmpdir(), name);
    if (!name.startsWith(WORKSPACE_PREFIX) || !(await isPrivateFolder(directory))) continue;
    const entries = readEntries(directory);
    if (!entries.some(isDeadOwner)) continue;
    try {
      for await (const line of removeRun(directory, entries)) removed.push(line);
    } catch (error) {
      failures.push(messageOf(error));
    }
  }
  if (failures.length === 0) return removed;
  throw new CannotRunError([...failures, ...removed.map((line) => `Removed ${line}`)].join('\n'));
}

async function* removeRun(directory: string, entries: Entry[]): AsyncGenerator<string> {
  // Processes first: one of them may still be making an external thing.
  for (const entry of entries) {
    if (entry.type !== 'process' || !isAlive(entry)) continue;
    await kill(entry);
    yield `${entry.name} (process ${entry.pid})`;
  }
  for (const entry of entries) {
    if (entry.type !== 'external') continue;
    const { description, command, args, env } = entry;
    const result = await execa(command, args, { env, timeout: EXTERNAL_DEADLINE_MS, stdin: 'ignore', reject: false });
    if (result.failed) throw new Error(`Could not remove ${description}: ${String(result.message)}`);
    yield description;
  }
  await rm(directory, { recursive: true, force: true, maxRetries: 3 });
  yield directory;
}

async function kill(target: ProcessIdentity): Promise<void> {
  signalGroup(target.pid, 'SIGKILL');
  const deadline = performance.now() + KILL_DEADLINE_MS;
  while (isAlive(target)) {
    if (performance.now() > deadline) throw new Error(`Process ${target.pid} is still there after SIGKILL.`);
    await sleep(POLL_MS);
  }
}

async function isPrivateFolder(path: string): Promise<boolean> {
  const stats = await lstat(path).catch(() => undefined);
  return stats !== undefined && stats.isDirectory() && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0;
}

function isDeadOwner(entry: Entry): boolean {
  return entry.type === 'owner' && entry.pidNamespace === pidNamespace() && !isAlive(entry);
}

function isAlive(recorded: ProcessIdentity): boolean {
  return recorded.birthmark !== undefined && birthmark(recorded.pid) === recorded.birthmark;
}
