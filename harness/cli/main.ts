import { setMaxListeners } from 'node:events';
import { CommanderError } from 'commander';
import { CannotRunError, hasErrno, InputError, messageOf } from '../process/errors.js';
import { EXIT_CODES, type Outcome } from './exit-codes.js';
import { createProgram } from './program.js';

export async function main(args: string[]): Promise<void> {
  const interrupt = new AbortController();
  setMaxListeners(0, interrupt.signal);
  // Later signals are absorbed too: npm passes Ctrl-C on a second time, and clean-up has its own deadline.
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => interrupt.abort());
  // With nobody reading, a run ends as if interrupted.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => interrupt.abort());

  let isOutputLost = false;
  const finish = (outcome: Outcome): void => {
    process.exitCode = EXIT_CODES[isOutputLost ? 'could-not-run' : outcome];
  };
  process.stdout.once('error', (error) => {
    // A reader such as `head` has had all that it wants.
    if (hasErrno(error, 'EPIPE')) return;
    console.error(`Cannot write to stdout: ${messageOf(error)}`);
    isOutputLost = true;
    finish('could-not-run');
  });
  try {
    await createProgram({ args, signal: interrupt.signal }, finish).parseAsync(args, { from: 'user' });
  } catch (error) {
    finish(interrupt.signal.aborted ? 'interrupted' : explain(error));
  }
}

function explain(error: unknown): Outcome {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 'pass' : 'bad-input';
  const foreseen = error instanceof InputError || error instanceof CannotRunError;
  console.error(foreseen ? messageOf(error) : error);
  return error instanceof InputError ? 'bad-input' : 'could-not-run';
}
