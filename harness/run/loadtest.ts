// The evidence of `loadtest`.
import { z } from 'zod';
import { LOAD_TESTS } from '../scenario/load-tests.js';
import { scenarioSchema } from '../scenario/schema.js';
import { envelopeSchema } from './envelope.js';

/** One kind of request, sent to one arm. A paged list counts as one request. */
const batch = z.object({
  name: z.string(),
  seconds: z.number(),
  succeeded: z.number(),
  failed: z.number(),
  /** Never sent, because the generator had no client free. */
  dropped: z.number(),
  p50Seconds: z.number().nullable(),
  p99Seconds: z.number().nullable(),
  /** Null where the server's CPU was not read for the batch alone. */
  serverCpuSeconds: z.number().nullable(),
  generatorCores: z.number().nullable(),
  /** Null where the test sets none. */
  thresholdHeld: z.boolean().nullable(),
});
export type Batch = z.infer<typeof batch>;

export const loadtestRunSchema = envelopeSchema.extend({
  kind: z.literal('loadtest'),
  test: z.enum(LOAD_TESTS),
  scenario: scenarioSchema,
  /** The load generator and its version. */
  generator: z.string().nullable(),
  /** Lists a second. Null for a test that sends as fast as it is answered. */
  arrivalRate: z.number().nullable(),
  trials: z.array(z.object({ baseline: z.array(batch), candidate: z.array(batch) })),
});
export type LoadtestRun = z.infer<typeof loadtestRunSchema>;
