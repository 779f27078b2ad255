import { z } from 'zod';
import { DRILL_NAMES } from '../scenario/drills.js';
import { scenarioSchema } from '../scenario/schema.js';
import { envelopeSchema } from './envelope.js';

/** `kind` names the fault in the controller: `no-fencing`, `lost-objects`. */
const finding = z.object({ kind: z.string(), detail: z.string() });
export type DrillFinding = z.infer<typeof finding>;

/** From this moment, the replica serves these ranges and no others. Bounds are spelled as in a selector. */
const holding = z.object({
  atSeconds: z.number(),
  replica: z.string(),
  generation: z.number().nullable(),
  ranges: z.array(z.object({ namespace: z.string().optional(), start: z.string(), end: z.string() })),
});
export type Holding = z.infer<typeof holding>;

/** What was found of the controller. Null is a figure that this controller, or this drill, cannot give. */
const evidence = z.object({
  findings: z.array(finding),
  /** Objects whose final state is wrong, in a cache or in the side effects. */
  lost: z.number(),
  /** Work on a version that had already been dealt with. */
  duplicated: z.number().nullable(),
  /** Side effects refused because their range had a later owner. */
  fenced: z.number().nullable(),
  /** The longest that a range had no working owner, or a write waited for its effect. */
  unservedSeconds: z.number().nullable(),
  handoffs: z.object({ count: z.number(), longestPauseSeconds: z.number() }).nullable(),
  /** From a replica's end until all its ranges were served again, and the longest list that this took. */
  takeover: z.object({ seconds: z.number(), listSeconds: z.number() }).nullable(),
  /** The most resident memory that any replica still running at the end ever had. */
  peakBytes: z.number().nullable(),
  holdings: z.array(holding),
  /** For the user's own controller, from the fault on. There, `duplicated` is writes outside a replica's range. */
  own: z
    .object({
      earlierPeakBytes: z.number().nullable(),
      writes: z.number(),
      conflicts: z.number(),
      notes: z.array(z.string()),
    })
    .optional(),
});
export type DrillEvidence = z.infer<typeof evidence>;

const storm = z.object({ listBudget: z.number().nullable(), peakLists: z.number(), recoverySeconds: z.number() });
export type Storm = z.infer<typeof storm>;

const drillResult = evidence.extend({
  name: z.enum(DRILL_NAMES),
  seconds: z.number(),
  acknowledgedWrites: z.number(),
  liveObjects: z.number(),
  steps: z.array(z.object({ atSeconds: z.number(), label: z.string() })),
  storms: z.array(storm),
  /** Why the drill proves nothing, if it does not: its fault did not take effect, or its ledger was wrong. */
  invalid: z.string().nullable(),
});
export type DrillResult = z.infer<typeof drillResult>;

export const drillRunSchema = envelopeSchema.extend({
  kind: z.literal('drill'),
  scenario: scenarioSchema,
  controller: z.string(),
  leaseSeconds: z.number(),
  planned: z.array(z.enum(DRILL_NAMES)),
  drills: z.array(drillResult),
});
export type DrillRun = z.infer<typeof drillRunSchema>;
