import { z } from 'zod';
import { comparisonRunSchema } from './comparison.js';
import { drillRunSchema } from './drills.js';
import { preflightRunSchema } from './preflight.js';

/** Every kind of saved run. Each has its assessment in report/kinds.ts. */
export const runSchema = z.discriminatedUnion('kind', [comparisonRunSchema, drillRunSchema, preflightRunSchema]);
export type Run = z.infer<typeof runSchema>;
