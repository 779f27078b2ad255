import { z } from 'zod';
import { comparisonRunSchema } from './comparison.js';

/** Every kind of saved run. Each has its assessment in report/kinds.ts. */
export const runSchema = z.discriminatedUnion('kind', [comparisonRunSchema]);
export type Run = z.infer<typeof runSchema>;
