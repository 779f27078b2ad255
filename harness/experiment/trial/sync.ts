import { sum } from '../../measure/samples.js';
import { together, type Stage } from './stage.js';

export interface Synced {
  bytes: number;
}

// A watcher's buffer is sized from the events of the last 75 s. On a fresh server it is tiny, and streaming lists are
// cut off under churn, as they would not be in production.
const WATCH_HISTORY_SECONDS = 75;
const MAX_WATCH_HISTORY = 100 * 1024;
const WARM_UP_SECONDS = 1.5;

export function historyWrites({ wire, churn }: Stage['rig']['scenario']): number {
  return wire.list === 'streaming' ? Math.min(MAX_WATCH_HISTORY, Math.ceil(WATCH_HISTORY_SECONDS * churn.rate)) : 0;
}

/** Each arm's first list, with no writes going on, and then enough churn to warm every process. */
export async function syncAndWarm(stage: Stage): Promise<Synced[]> {
  const { scenario } = stage.rig;
  await stage.writer.burst('update', historyWrites(scenario));
  const synced = await together(stage, async ({ fleet }) => {
    await fleet.sync();
    return { bytes: sum((await fleet.read()).map(({ bytesReceived }) => bytesReceived)) };
  });
  const seconds = Math.min(WARM_UP_SECONDS, scenario.steadySeconds);
  await stage.writer.churn({ ratePerSecond: scenario.churn.rate, seconds });
  return synced;
}
