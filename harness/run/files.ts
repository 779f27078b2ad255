import { mkdir, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { CannotRunError, InputError, messageOf } from '../process/errors.js';
import { readTextFile } from '../scenario/text-file.js';
import { FORMAT_VERSION } from './envelope.js';
import { runSchema, type Run } from './kinds.js';

export type { Run };

export const RUN_FILE = 'run.json';
const MAX_MEBIBYTES = 256;

/** Runs that start in the same second get a folder each. */
export async function createRunFolder(
  out: string,
  label: string,
  startedAt: Date,
): Promise<{ id: string; folder: string }> {
  const stamp = startedAt.toISOString().slice(0, 19).replaceAll(':', '');
  const name = `${stamp}Z-${label.replace(/[^\p{L}\p{N}]+/gu, '-').slice(0, 40)}`;
  try {
    await mkdir(out, { recursive: true });
    for (let attempt = 1; ; attempt++) {
      const id = attempt === 1 ? name : `${name}-${attempt}`;
      const folder = join(out, id);
      if (await claimFolder(folder)) return { id, folder };
    }
  } catch (error) {
    throw new CannotRunError(`Cannot make a folder in ${out}: ${messageOf(error)}. Choose another with --out.`);
  }
}

export async function saveRun(folder: string, run: Run): Promise<void> {
  await replaceFile(join(folder, RUN_FILE), `${JSON.stringify(run)}\n`);
}

/** A crash or a full disk leaves the file as it was. */
export async function replaceFile(path: string, text: string): Promise<void> {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    await writeFile(draft, text, { flush: true });
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw new CannotRunError(`Cannot write ${path}: ${messageOf(error)}`);
  }
}

export async function runFile(fileOrFolder: string): Promise<string> {
  const entry = await stat(fileOrFolder).catch(() => undefined);
  return entry?.isDirectory() ? join(fileOrFolder, RUN_FILE) : fileOrFolder;
}

export async function loadRun(fileOrFolder: string): Promise<Run> {
  const file = await runFile(fileOrFolder);
  const saved = parseJson(file, await readTextFile(file, MAX_MEBIBYTES));

  const header = z.object({ formatVersion: z.number(), kind: z.string().optional() }).safeParse(saved).data;
  if (header && header.formatVersion > FORMAT_VERSION) {
    throw new InputError(
      `${file} is in format ${header.formatVersion}, newer than the format ${FORMAT_VERSION} that this shardbench ` +
        'reads. Upgrade shardbench.',
    );
  }
  if (!header?.kind) throw new InputError(`${file} is not a saved run. Give a run's folder, or the ${RUN_FILE} in it.`);

  const { data, error } = runSchema.safeParse(saved);
  if (data) return data;
  const faults = error.issues.slice(0, 3).map(({ path, message }) => `${path.join('.')}: ${message}`);
  throw new InputError(`${file} is damaged, or comes from a newer shardbench. ${faults.join('; ')}.`);
}

/** Oldest first. Whatever does not open as a run is skipped. */
export async function listRuns(out: string): Promise<{ folder: string; run: Run }[]> {
  const found = [];
  for (const name of (await readdir(out).catch(() => [])).sort()) {
    const folder = join(out, name);
    const run = await loadRun(join(folder, RUN_FILE)).catch(() => undefined);
    if (run) found.push({ folder, run });
  }
  return found.sort((a, b) => Date.parse(a.run.startedAt) - Date.parse(b.run.startedAt));
}

async function claimFolder(folder: string): Promise<boolean> {
  try {
    await mkdir(folder);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}

function parseJson(file: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`${file} is damaged: it is not complete JSON (${messageOf(error)}).`);
  }
}
