// What a run has going, kept in its workspace so that it outlives a SIGKILL of the coordinator.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasErrno } from './errors.js';

export const WORKSPACE_PREFIX = 'shardbench-run-';

export interface ProcessIdentity {
  pid: number;
  birthmark: string | undefined;
}

/** Something that lives outside the run's processes and folder, with the command that removes it. */
export interface External {
  description: string;
  command: string;
  args: string[];
  env?: Record<string, string | undefined>;
}

export type Entry =
  | ({ type: 'owner'; pidNamespace: string } & ProcessIdentity)
  | ({ type: 'process'; name: string } & ProcessIdentity)
  | ({ type: 'external' } & External);

const FOLDER = 'running';
let entriesWritten = 0;

/** Returns a function that takes the entry out again. */
export function addEntry(workspaceDirectory: string, entry: Entry): () => void {
  const folder = join(workspaceDirectory, FOLDER);
  const file = join(folder, `${entriesWritten++}.json`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(`${file}.partial`, JSON.stringify(entry), { mode: 0o600 });
  renameSync(`${file}.partial`, file);
  return () => rmSync(file, { force: true });
}

/** Empty if the folder is no workspace, or if its run is changing the record at this moment and so is alive. */
export function readEntries(workspaceDirectory: string): Entry[] {
  const folder = join(workspaceDirectory, FOLDER);
  try {
    return readdirSync(folder)
      .filter((name) => name.endsWith('.json'))
      .map((name) => JSON.parse(readFileSync(join(folder, name), 'utf8')) as Entry);
  } catch (error) {
    if (hasErrno(error, 'ENOENT') || error instanceof SyntaxError) return [];
    throw error;
  }
}
