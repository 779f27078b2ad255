// Enough to keep an API server busy, and few enough that priority and fairness does not queue them.
export const UNPACED_IN_FLIGHT = 16;

/** Runs `task` for 0 to `count` - 1, a few at a time. The first failure stops new tasks from starting. */
export async function forEachConcurrently(
  count: number,
  task: (index: number) => Promise<void>,
  lanes = UNPACED_IN_FLIGHT,
): Promise<void> {
  let next = 0;
  const lane = async (): Promise<void> => {
    try {
      while (next < count) await task(next++);
    } finally {
      next = count;
    }
  };
  await Promise.all(Array.from({ length: lanes }, lane));
}
