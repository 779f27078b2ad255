import { z } from 'zod';
import { SHARD_KEYS } from '../sharding/shard.js';
import { ARM_NAMES } from './arms.js';
import { METRIC_NAMES } from './metrics.js';

const count = (min: number, max: number): z.ZodNumber => z.number().int().min(min).max(max);
const share = z.number().min(0).default(0);

const limit = z.strictObject({
  maxRatio: z.number().positive().optional(),
  max: z.number().optional(),
  min: z.number().optional(),
});
export type Limit = z.infer<typeof limit>;

export const scenarioSchema = z.strictObject({
  objects: z
    .strictObject({
      count: count(1, 1_000_000).default(5000),
      namespaces: z.union([count(1, 20_000), z.array(z.string()).min(1)]).default(20),
      /** Bytes of the built-in Pod, as the server returns it in JSON. */
      size: count(1000, 1_000_000).default(6000),
    })
    .prefault({}),
  churn: z
    .strictObject({
      rate: z.number().positive().max(100_000).default(200),
      mix: z
        .strictObject({ update: share, create: share, delete: share })
        .default({ update: 80, create: 10, delete: 10 }),
      /** A JSON merge patch. `{n}` in its strings becomes a number that differs for each write. */
      patch: z.record(z.string(), z.json()).optional(),
    })
    .prefault({}),
  replicas: count(1, 1024).default(4),
  key: z.enum(SHARD_KEYS).default('uid'),
  wire: z
    .strictObject({
      list: z.enum(['paged', 'streaming']).default('paged'),
      pageSize: count(1, 1_000_000).default(500),
      gzip: z.boolean().default(true),
    })
    .prefault({}),
  baseline: z.enum(ARM_NAMES).default('client-side'),
  candidate: z.enum(ARM_NAMES).default('server-side'),
  trials: count(1, 200).default(6),
  steadySeconds: z.number().min(0.5).max(3600).default(6),
  cluster: z.strictObject({ apiServerFlags: z.array(z.string()).default([]) }).prefault({}),
  /** The user's limits only; null removes a default one. */
  limits: z.partialRecord(z.enum(METRIC_NAMES), limit.nullable()).default({}),
});

export type Scenario = z.infer<typeof scenarioSchema>;
