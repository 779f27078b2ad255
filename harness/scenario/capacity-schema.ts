import { z } from 'zod';

export const CAPACITY_PARTS = ['sweep', 'limit', 'forecast', 'storms'] as const;
export const STORM_SHAPES = ['all-at-once', 'rolling', 'jittered', 'budgeted', 'server-restart'] as const;
export type StormShape = (typeof STORM_SHAPES)[number];

/** The largest value of each axis, as for the scenario's own settings. */
export const AXIS_LIMITS = { replicas: 1024, objects: 1_000_000, rate: 100_000 } as const;
export type Axis = keyof typeof AXIS_LIMITS;

const whole = (max: number): z.ZodNumber => z.number().int().min(1).max(max);
const objective = (seconds: number, what: string): z.ZodDefault<z.ZodNumber> =>
  z.number().positive().default(seconds).describe(`The most seconds for ${what}.`);

export const capacitySchema = z.strictObject({
  parts: z
    .array(z.enum(CAPACITY_PARTS))
    .min(1)
    .default([...CAPACITY_PARTS])
    .describe('Which parts to run.'),
  sweep: z
    .strictObject({
      over: z.enum(['replicas', 'objects', 'rate']).default('replicas').describe('What the sweep varies.'),
      values: z
        .array(whole(AXIS_LIMITS.objects))
        .min(1)
        .max(50)
        .optional()
        .describe("Default: 2 to 256 replicas, or a quarter to twice the scenario's objects or rate."),
      objects: whole(AXIS_LIMITS.objects).optional().describe('In place of objects.count, for the sweep alone.'),
      rate: whole(AXIS_LIMITS.rate).optional().describe('In place of churn.rate, for the sweep alone.'),
    })
    .prefault({})
    .describe('Both arms at several sizes.'),
  limit: z
    .strictObject({
      writeSeconds: objective(1, 'p99 write latency'),
      lagSeconds: objective(1, 'p99 event lag'),
      listSeconds: objective(30, 'p99 list latency'),
      maxRate: whole(AXIS_LIMITS.rate).default(AXIS_LIMITS.rate).describe('The highest write rate to try.'),
    })
    .prefault({})
    .describe('The search for the highest write rate at which each arm holds these objectives.'),
  forecast: z
    .strictObject({
      objects: whole(100_000_000).default(150_000).describe('Objects at the target.'),
      rate: whole(10_000_000).default(1000).describe('Writes per second at the target.'),
      replicas: whole(100_000).default(32).describe('Replicas at the target.'),
      memoryLimitMiB: whole(10_000_000).default(512).describe("One replica's memory limit."),
      trials: whole(200).default(3).describe('How many times the model is measured and fitted.'),
    })
    .prefault({})
    .describe('The size to project to.'),
  storms: z
    .strictObject({
      shapes: z
        .array(z.enum(STORM_SHAPES))
        .min(1)
        .default([...STORM_SHAPES])
        .describe('Which shapes to run.'),
      jitterSeconds: z
        .number()
        .positive()
        .max(600)
        .default(3)
        .describe('The span that a jittered storm is spread over.'),
      budget: whole(AXIS_LIMITS.replicas).default(4).describe('The most lists at once in a budgeted storm.'),
      trials: whole(200).default(1).describe('How many times each shape is run.'),
    })
    .prefault({})
    .describe('Ways for all replicas to list again.'),
});
export type CapacitySettings = z.infer<typeof capacitySchema>;
