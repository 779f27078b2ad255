import { setTimeout as sleep } from 'node:timers/promises';
import { nowMs } from '../../churn/time.js';
import { startingAt } from '../../fleet/remote.js';
import type { Stage } from './stage.js';

interface Opened<Before, Result> {
  before: Before;
  startMs: number;
  result: Promise<Result>;
}

// Beyond the time of a reading: for calls that need a new connection, and for a reading that is slower than the last.
const ARRIVAL_MS = 300;
const SLACK_MS = 50;

/**
 * Takes a window's first reading, and then has `begin` set the workers going. Calls to Pods pass through the API server
 * that is being measured, so there they are sent before the reading, and the workers wait until it has been taken.
 */
export async function openWindow<Before, Result>(
  { rig, signal }: Stage,
  read: () => Promise<Before>,
  begin: () => Promise<Result>,
): Promise<Opened<Before, Result>> {
  const askedMs = nowMs();
  const early = await read();
  if (!rig.pods) return { before: early, startMs: nowMs(), result: begin() };

  const readingMs = nowMs() - askedMs;
  const arrivedMs = nowMs() + ARRIVAL_MS + readingMs;
  const startMs = arrivedMs + 1.5 * readingMs + SLACK_MS;
  const result = startingAt(startMs, begin);
  // The caller sees a failure when it awaits the result.
  result.catch(() => undefined);
  await sleep(arrivedMs - nowMs(), undefined, { signal });
  const late = await read();
  // A reading that ran into the window would hide some of its work, which is worse than counting the calls.
  const before = nowMs() < startMs ? late : early;
  await sleep(Math.max(0, startMs - nowMs()), undefined, { signal });
  return { before, startMs, result };
}
