import { z } from 'zod';

/** With fewer, a p99 is only the maximum. */
export const MIN_P99_SAMPLES = 100;

export const loadtestSchema = z.strictObject({
  lists: z
    .number()
    .int()
    .min(MIN_P99_SAMPLES)
    .max(1_000_000)
    .default(MIN_P99_SAMPLES)
    .describe('Lists of each kind, for each arm, in each trial.'),
  listRate: z
    .number()
    .min(0.001)
    .max(1000)
    .optional()
    .describe('Lists a second. Default: so that whole lists take up about half of the time.'),
  listSeconds: z.number().positive().default(30).describe('The threshold for p99 list latency.'),
});
