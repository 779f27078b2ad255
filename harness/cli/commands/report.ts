import { mkdir } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { CannotRunError, messageOf } from '../../process/errors.js';
import { buildReport } from '../../report/report.js';
import { createRunFolder, loadRun, runFile, type Run } from '../../run/files.js';
import type { Outcome } from '../exit-codes.js';
import type { OutputFlags, ScenarioFlags } from '../flags.js';

export type ReportFlags = OutputFlags & Pick<ScenarioFlags, 'set'> & { outGiven: boolean };

export async function reportCommand(sources: string[], flags: ReportFlags): Promise<Outcome> {
  const runs: Run[] = [];
  for (const source of sources) runs.push(await loadRun(source));
  const report = buildReport(runs, { overrides: flags.set });
  const { publishReport } = await import('../publish.js');
  return publishReport(report, await destination(sources, flags), flags);
}

/** A run's folder holds only the report that follows from its run.json alone; any other gets a new folder. */
async function destination([source, ...others]: string[], { out, outGiven, set }: ReportFlags): Promise<string> {
  if (source === undefined || others.length > 0 || set) {
    return (await createRunFolder(out, 'report', new Date())).folder;
  }
  const own = dirname(await runFile(source));
  if (!outGiven) return own;
  const folder = join(out, basename(resolve(own)));
  await mkdir(folder, { recursive: true }).catch((error: unknown) => {
    throw new CannotRunError(`Cannot make ${folder}: ${messageOf(error)}. Choose another with --out.`);
  });
  return folder;
}
