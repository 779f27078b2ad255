import { ownCpuSeconds, settledBytes } from '../../../harness/measure/os.js';
import type { InformerContest } from '../informers.js';
import { job } from './job.js';

/** Call it just before the informer starts, so that loading code is not counted. */
export function startMeter(): { synced(): void; event(): void } {
  const { warmUpEvents, measuredEvents } = job as InformerContest;
  const bytesBefore = settledBytes() ?? NaN;
  let cpuBefore = ownCpuSeconds();
  let events = 0;
  return {
    synced() {
      const syncCpuSeconds = ownCpuSeconds() - cpuBefore;
      setImmediate(() => {
        console.log(JSON.stringify({ syncCpuSeconds, retainedBytes: (settledBytes() ?? NaN) - bytesBefore }));
      });
    },
    event() {
      if (++events === warmUpEvents) cpuBefore = ownCpuSeconds();
      if (events < warmUpEvents + measuredEvents) return;
      console.log(JSON.stringify({ eventCpuSeconds: (ownCpuSeconds() - cpuBefore) / measuredEvents }));
      process.exit();
    },
  };
}
