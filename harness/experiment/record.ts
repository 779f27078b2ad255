import { rm } from 'node:fs/promises';
import { arch, availableParallelism, cpus, platform, totalmem } from 'node:os';
import { ControllerFailure } from '../fleet/outside/failure.js';
import { InputError, InvalidRunError, messageOf } from '../process/errors.js';
import { packageVersion } from '../process/package.js';
import { FORMAT_VERSION, type Ending, type Envelope } from '../run/envelope.js';
import { createRunFolder, saveRun, type Run } from '../run/files.js';
import { reserveSpace } from '../run/reserve.js';
import { argumentWithoutSecrets, withoutSecrets } from '../scenario/secrets.js';
import type { Progress } from './progress.js';

/** What every command that makes a run is given. */
export interface RunContext {
  /** The folder that holds runs. */
  out: string;
  /** The arguments that repeat this run. */
  command: string[];
  progress: Progress;
  /** Aborts when the user interrupts. */
  signal: AbortSignal;
}

export interface Recorded<Kind extends Run = Run> {
  run: Kind;
  folder: string;
}

/**
 * Gives a run its folder, and saves it at the start, whenever `perform` asks, and at the end. However `perform` ends,
 * the run says so in its `ending`; only bad input is thrown on.
 */
export async function recordRun<Kind extends Run>(
  label: string,
  { out, command, signal }: RunContext,
  begin: (envelope: Envelope) => Kind,
  perform: (run: Kind, save: () => Promise<void>) => Promise<void>,
): Promise<Recorded<Kind>> {
  const startedAt = new Date();
  const { id, folder } = await createRunFolder(out, label, startedAt);
  const run = begin(newEnvelope(id, startedAt, command.map(argumentWithoutSecrets)));
  const save = (): Promise<void> => {
    run.elapsedSeconds = (Date.now() - startedAt.getTime()) / 1000;
    if ('scenario' in run) run.scenario = withoutSecrets(run.scenario);
    return saveRun(folder, run);
  };
  await save();
  try {
    using _ = reserveSpace(folder);
    await perform(run, save);
    run.ending = { state: 'completed' };
  } catch (error) {
    if (error instanceof InputError && run.cluster === null) {
      await rm(folder, { recursive: true });
      throw error;
    }
    run.ending = signal.aborted ? { state: 'interrupted' } : endingOf(error);
  }
  await save();
  return { run, folder };
}

export function newEnvelope(id: string, startedAt: Date, command: string[]): Envelope {
  return {
    formatVersion: FORMAT_VERSION,
    id,
    startedAt: startedAt.toISOString(),
    elapsedSeconds: 0,
    command,
    tool: { version: packageVersion, node: process.version },
    host: {
      platform: platform(),
      arch: arch(),
      cpuModel: cpus()[0]?.model ?? 'unknown',
      cores: availableParallelism(),
      memoryBytes: totalmem(),
    },
    cluster: null,
    ending: { state: 'running' },
  };
}

function endingOf(error: unknown): Ending {
  // A failure during clean-up wraps the failure that caused the clean-up.
  if (error instanceof Error && 'suppressed' in error) return endingOf(error.suppressed);
  if (error instanceof ControllerFailure) return { state: 'failed', findings: error.findings };
  if (error instanceof InvalidRunError) return { state: 'invalid', check: error.check, reason: error.message };
  return { state: 'could-not-run', reason: messageOf(error) };
}
