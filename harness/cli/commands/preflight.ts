import { access, constants, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { preflight, type PreflightRequest } from '../../experiment/preflight/preflight.js';
import { scenarioText } from '../../experiment/preflight/scenario-file.js';
import { InputError, messageOf } from '../../process/errors.js';
import { advise } from '../../report/preflight/advice.js';
import { describeLoad } from '../../report/preflight/load-section.js';
import { replaceFile } from '../../run/files.js';
import type { PreflightRun } from '../../run/preflight.js';
import type { Outcome } from '../exit-codes.js';
import type { OutputFlags } from '../flags.js';
import type { Invocation } from '../invocation.js';
import { runAndPublish } from '../publish.js';

export type PreflightFlags = PreflightRequest & OutputFlags & { saveScenario?: string; scale?: number };

export async function preflightCommand(flags: PreflightFlags, invocation: Invocation): Promise<Outcome> {
  const { saveScenario, scale, json } = flags;
  if (saveScenario !== undefined) await requireWritable(saveScenario);
  else if (scale !== undefined)
    throw new InputError('--scale applies to the scenario that --save-scenario writes. Give both.');

  let run: PreflightRun | undefined;
  const outcome = await runAndPublish(flags, invocation, async (context) => {
    const recorded = await preflight(flags, context);
    run = recorded.run;
    return recorded;
  });
  if (!run?.load) return outcome;

  const print = json ? console.error : console.log;
  print(`\n${describeLoad(run.load, advise(run.load)).join('\n')}`);
  if (saveScenario !== undefined) {
    await replaceFile(saveScenario, scenarioText(run.load, run.resource, scale ?? 1));
    print(`Saved the scenario as ${saveScenario}`);
  }
  return outcome;
}

// Now, and not after minutes of listing.
async function requireWritable(file: string): Promise<void> {
  try {
    await access(dirname(file), constants.W_OK);
  } catch (error) {
    throw new InputError(`--save-scenario ${file} cannot be written: ${messageOf(error)}`);
  }
  const entry = await stat(file).catch(() => undefined);
  if (entry && !entry.isFile()) throw new InputError(`--save-scenario ${file} is not a file. Give a file's name.`);
}
