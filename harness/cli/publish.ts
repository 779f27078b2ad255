import { join } from 'node:path';
import type { Recorded, RunContext } from '../experiment/record.js';
import { renderHtml } from '../report/html.js';
import { renderMarkdown } from '../report/markdown.js';
import { buildReport, type Report } from '../report/report.js';
import { renderSummary } from '../report/summary.js';
import { replaceFile, RUN_FILE } from '../run/files.js';
import type { Outcome } from './exit-codes.js';
import type { OutputFlags } from './flags.js';
import type { Invocation } from './invocation.js';
import { ProgressDisplay } from './progress-display.js';

/** Runs an experiment with its progress shown, then writes and prints its report. */
export async function runAndPublish(
  flags: OutputFlags,
  { args, signal }: Invocation,
  experiment: (context: RunContext) => Promise<Recorded>,
): Promise<Outcome> {
  const perform = async (): Promise<Recorded> => {
    using progress = new ProgressDisplay();
    return await experiment({ out: flags.out, command: args, progress, signal });
  };
  const { run, folder } = await perform();
  const { state } = run.ending;
  const cutShort = state === 'interrupted' || state === 'could-not-run' ? state : undefined;
  return publishReport(buildReport([run]), folder, flags, { earlierPaths: [join(folder, RUN_FILE)], cutShort });
}

/**
 * Writes the report's three files, and prints its summary with their paths after `earlierPaths`. `cutShort` takes the
 * verdict's place in the headline and the exit code.
 */
export async function publishReport(
  report: Report,
  folder: string,
  { json }: Pick<OutputFlags, 'json'>,
  { earlierPaths = [], cutShort }: { earlierPaths?: string[]; cutShort?: Outcome | undefined } = {},
): Promise<Outcome> {
  const files = {
    'report.json': `${JSON.stringify(report.json, null, 2)}\n`,
    'report.md': renderMarkdown(report),
    'report.html': renderHtml(report),
  };
  for (const [name, text] of Object.entries(files)) await replaceFile(join(folder, name), text);

  const paths = [...earlierPaths, ...Object.keys(files).map((name) => join(folder, name))];
  const summary = renderSummary(report, cutShort?.replaceAll('-', ' '));
  (json ? console.error : console.log)(`\n${summary.trimEnd()}\n\n${paths.join('\n')}`);
  if (json) process.stdout.write(files['report.json']);
  return cutShort ?? report.json.verdict ?? 'pass';
}
