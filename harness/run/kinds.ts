import { z } from 'zod';
import { capacityRunSchema } from './capacity.js';
import { comparisonRunSchema } from './comparison.js';
import { drillRunSchema } from './drills.js';
import { loadtestRunSchema } from './loadtest.js';
import { preflightRunSchema } from './preflight.js';

/** Every kind of saved run. Each has its assessment in report/kinds.ts. */
export const runSchema = z.discriminatedUnion('kind', [
  capacityRunSchema,
  comparisonRunSchema,
  drillRunSchema,
  loadtestRunSchema,
  preflightRunSchema,
]);
export type Run = z.infer<typeof runSchema>;
