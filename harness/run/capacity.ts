// The evidence of `capacity`. Intervals, limits and the forecast's model are derived from it, never stored in it.
import { z } from 'zod';
import { ARM_NAMES, ROLES } from '../scenario/arms.js';
import { STORM_SHAPES } from '../scenario/capacity-schema.js';
import { scenarioSchema } from '../scenario/schema.js';
import { comparisonRunSchema } from './comparison.js';
import { envelopeSchema } from './envelope.js';

const armTrial = comparisonRunSchema.shape.trials.element.shape.baseline.unwrap().shape;
const figure = z.number().nullable();

/** One arm under steady churn at one load. */
const windowSchema = z.object({
  arm: z.enum(ARM_NAMES),
  load: z.object({ objects: z.number(), rate: z.number(), replicas: z.number() }),
  values: armTrial.values,
  steady: armTrial.steady,
  /** Events that the arm's replicas received, a second. */
  deliveriesPerSecond: z.number(),
  /** Of the busiest process that holds replicas. */
  busiestReplicaCores: z.number(),
  audit: armTrial.audit,
});
export type Window = z.infer<typeof windowSchema>;

/** A window, after every replica has listed at once on an idle server. */
const point = windowSchema.extend({
  relist: z.object({ cpuSeconds: figure, bytes: z.number(), seconds: z.number(), objectsSent: z.number() }),
});
export type Point = z.infer<typeof point>;

const probe = windowSchema.extend({
  role: z.enum(ROLES),
  listSeconds: z.array(z.number()),
  /** The share of the server's time on writes that it spent waiting for etcd. */
  etcdShare: figure,
});
export type Probe = z.infer<typeof probe>;

const memory = z.object({ objects: z.number(), settledBytes: z.number(), peakBytes: z.number() });
export type MemoryPoint = z.infer<typeof memory>;

const pair = z.object({ unsharded: point, sharded: point });
const calibration = z.object({
  /** As many replicas as in `wide`, with next to nothing to list. */
  empty: point.shape.relist,
  /** One server takes every write in `slow`, `fast` and `check`. `wide` is paired, as the sweep is. */
  slow: point,
  fast: point,
  wide: pair,
  check: pair,
  /** Of one replica that decodes and holds every object. */
  memory: z.object({ slow: memory, fast: memory, check: memory }),
});
export type Calibration = z.infer<typeof calibration>;

const shapedStorm = z.object({
  shape: z.enum(STORM_SHAPES),
  role: z.enum(ROLES),
  replicas: z.number(),
  recoverySeconds: z.number(),
  /** Both are beyond what the churn would have cost anyway. */
  cpuSeconds: figure,
  bytes: z.number(),
  rejected: figure,
  worstWriteSeconds: figure,
  failedWrites: z.number(),
  evidence: armTrial.storm,
});
export type ShapedStorm = z.infer<typeof shapedStorm>;

export const capacityRunSchema = envelopeSchema.extend({
  kind: z.literal('capacity'),
  scenario: scenarioSchema,
  layout: z.enum(['twins', 'turns']),
  /** The interrupted run whose finished measurements this one took over. */
  resumes: z.string().nullable(),
  /** For each trial, its points from the smallest. */
  sweep: z.array(z.array(z.object({ baseline: point, candidate: point }))),
  /** In the order tried. */
  probes: z.array(probe),
  calibrations: z.array(calibration),
  /** For each trial. Its windows are those of the steady churn before the storms, with the audit after them. */
  storms: z.array(z.object({ shapes: z.array(shapedStorm), windows: z.array(windowSchema) })),
});
export type CapacityRun = z.infer<typeof capacityRunSchema>;
