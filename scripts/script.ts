import { setMaxListeners } from 'node:events';
import type { Progress } from '../harness/experiment/progress.js';

export const QUIET_PROGRESS: Progress = { step: () => undefined, expect: () => undefined, notify: console.error };

/** Aborts on Ctrl-C, so that a script's servers are stopped on the way out. */
export function scriptSignal(): AbortSignal {
  const interrupt = new AbortController();
  setMaxListeners(0, interrupt.signal);
  for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => interrupt.abort());
  return interrupt.signal;
}
