import { z } from 'zod';
import { canarySchema } from './canary.js';
import { envelopeSchema } from './envelope.js';
import { rangeLoadSchema } from './range-load.js';

export const preflightRunSchema = envelopeSchema.extend({
  kind: z.literal('preflight'),
  /** `pods`, or `widgets.example.com`. */
  resource: z.string(),
  /** Each is null until its part of the run has ended. */
  canary: canarySchema.nullable(),
  load: rangeLoadSchema.nullable(),
});
export type PreflightRun = z.infer<typeof preflightRunSchema>;
