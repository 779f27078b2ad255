import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Supervision } from '../fleet/launcher.js';

// A dying process breaks its connections a moment before its exit is known.
const CAUSE_WAIT_MS = 250;

/** Runs `work` until it ends, a signal aborts or a worker crashes. It rejects with the first cause, not its effects. */
export async function supervise<Result>(
  signals: AbortSignal[],
  work: (supervision: Supervision) => Promise<Result>,
): Promise<Result> {
  const crash = new AbortController();
  const signal = AbortSignal.any([...signals, crash.signal]);
  setMaxListeners(0, signal);
  try {
    return await work({ signal, onCrash: (cause) => crash.abort(cause) });
  } catch (error) {
    await sleep(CAUSE_WAIT_MS, undefined, { signal }).catch(() => undefined);
    signal.throwIfAborted();
    throw error;
  }
}
