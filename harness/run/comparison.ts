// The evidence of `bench`, `baseline` and `sharded`. Verdicts and statistics are derived from it, never stored in it.
import { z } from 'zod';
import { ROLES } from '../scenario/arms.js';
import { METRIC_NAMES } from '../scenario/metrics.js';
import { scenarioSchema } from '../scenario/schema.js';
import { envelopeSchema, verdictSchema } from './envelope.js';
import { ownEvidence } from './own-controller.js';

const metricName = z.enum(METRIC_NAMES);
const metricValues = z.partialRecord(metricName, z.number());

const server = z.object({
  name: z.string(),
  /** From the server's own metrics; null if they cannot be read. */
  gate: z.boolean().nullable(),
  restarted: z.boolean(),
});

const steady = z.object({
  seconds: z.number(),
  /** Writes planned in the window through this arm's servers, and what became of them. */
  writes: z.object({ planned: z.number(), acknowledged: z.number(), refused: z.number(), unknown: z.number() }),
  /** Acknowledged writes per second that this arm's replicas had to follow, through any server. */
  achievedRate: z.number(),
  /** Go's collections and allocation in the window, over the arm's servers. */
  collections: z.number().nullable(),
  allocatedBytes: z.number().nullable(),
  /** CPU added to the window's for garbage that it made and did not collect. */
  uncollectedCpuSeconds: z.number().default(0),
  firstFailure: z.string().optional(),
  /** What else used the machine in the window, in cores. */
  otherCores: z.object({ etcd: z.number().nullable(), writers: z.number(), coordinator: z.number() }),
});

const replica = z.object({
  /** In its store at the audit. */
  objects: z.number(),
  /** Watch events that it received in the steady window, in its range or not. */
  steadyEvents: z.number(),
  steadyCores: z.number().nullable(),
  settledBytes: z.number().nullable(),
  peakBytes: z.number().nullable(),
});

/** Totals over the arm's replicas and the whole trial. */
const filtering = z.object({
  objectsReceived: z.number(),
  foreignObjects: z.number(),
  acknowledgedPages: z.number(),
  unacknowledgedPages: z.number(),
});

const storm = z.object({
  /** The window that CPU and bytes are totalled over; equal for both arms of a trial. */
  windowSeconds: z.number(),
  /** Replicas that got a real 410. */
  expired: z.number(),
  /** The machine had no idle core at the CPU peak, so the peak is a floor. */
  saturated: z.boolean(),
  /** Each point covers the time since the one before, and ends `seconds` after the watches expired. */
  series: z.array(
    z.object({ seconds: z.number(), cores: z.number().nullable(), bytesPerSecond: z.number(), lists: z.number() }),
  ),
});

/** The writes that were due while an arm went through a fault. */
const faultWrites = z.object({ planned: z.number(), acknowledged: z.number(), firstFailure: z.string().optional() });
export type FaultWrites = z.infer<typeof faultWrites>;

const FINDING_KINDS = ['missing', 'stale', 'not-deleted', 'overlap', 'lost-event', 'ledger-mismatch'] as const;

const audit = z.object({
  liveObjects: z.number(),
  /** Writes that fell in an unbroken watch, and so had to arrive as events. */
  eventsAudited: z.number(),
  /** `ledger-mismatch` is the server against the writer, and says nothing of the controller. */
  findings: z.array(z.object({ kind: z.enum(FINDING_KINDS), count: z.number(), examples: z.array(z.string()) })),
});
export type Audit = z.infer<typeof audit>;

const armTrial = z.object({
  /** Every metric is in `values`, or in `unavailable` with the reason. */
  values: metricValues,
  unavailable: z.partialRecord(metricName, z.string()),
  servers: z.array(server),
  steady,
  replicas: z.array(replica),
  filtering,
  listSeconds: z.array(z.number()),
  storm,
  faultWrites: z.object({ restart: faultWrites, storm: faultWrites }).optional(),
  audit,
  /** Workers' times are corrected for their clocks' offsets. A lag may still be wrong by the uncertainty, either way. */
  clocks: z.object({ largestOffsetSeconds: z.number(), uncertaintySeconds: z.number() }).optional(),
  /** Only for the user's own controller. */
  own: ownEvidence.optional(),
  /** From the first sync to the end of the audit. */
  observedSeconds: z.number(),
});
export type ArmTrial = z.infer<typeof armTrial>;

const trial = z.object({
  /** The arm that started first, and went first in the phases that take turns. */
  first: z.enum(ROLES),
  baseline: armTrial.optional(),
  candidate: armTrial.optional(),
});
export type Trial = z.infer<typeof trial>;

export const comparisonRunSchema = envelopeSchema.extend({
  kind: z.literal('comparison'),
  scenario: scenarioSchema,
  /** The arms that were run. */
  roles: z.array(z.enum(ROLES)).min(1),
  /** `twins`: one server for each arm, on one etcd, each taking half of the writes. */
  layout: z.enum(['twins', 'turns']),
  controller: z.object({
    name: z.string(),
    builtIn: z.boolean(),
    runtime: z.string(),
    /** How it reads objects, as a phrase: "decodes every object". */
    mode: z.string(),
  }),
  /** Set if the workers ran as Pods: on how many nodes in all, and on which versions of Node. */
  pods: z.object({ image: z.string(), nodes: z.number(), runtimes: z.array(z.string()) }).optional(),
  /** How the method differs from production, beside the cluster's own differences. */
  differences: z.array(z.string()),
  trials: z.array(trial),
  /** Matching runs in the same folder, with their verdicts when this one started. */
  earlier: z.array(z.object({ id: z.string(), startedAt: z.string(), verdict: verdictSchema.nullable() })),
  /** For `sharded`: the saved baseline, to show beside the live one. */
  savedBaseline: z.object({ id: z.string(), startedAt: z.string(), values: z.array(metricValues) }).optional(),
});
export type ComparisonRun = z.infer<typeof comparisonRunSchema>;
