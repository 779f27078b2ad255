import type { WorkerClock } from '../../fleet/worker-clock.js';
import type { ArmTrial } from '../../run/comparison.js';
import { together, type Stage } from './stage.js';

/** Checks every worker's clock once more, so that drift since the stage was set counts as uncertainty. */
export async function clocksAtEnd(stage: Stage, bystanders: WorkerClock[]): Promise<NonNullable<ArmTrial['clocks']>[]> {
  const writers = stage.writer.clocks;
  await Promise.all(writers.map((clock) => clock.check()));
  return together(stage, async ({ fleet }) => {
    await fleet.checkClocks();
    const readers = [...fleet.clocks, ...bystanders];
    return {
      largestOffsetSeconds: Math.max(...[...writers, ...readers].map(({ offsetMs }) => Math.abs(offsetMs))) / 1000,
      // A lag starts on a writer's clock, and ends on a replica's.
      uncertaintySeconds: (worstMs(writers) + worstMs(readers)) / 1000,
    };
  });
}

function worstMs(clocks: WorkerClock[]): number {
  return Math.max(...clocks.map(({ uncertaintyMs }) => uncertaintyMs));
}
