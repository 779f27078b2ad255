// The table, the members and the list queue are all Leases, read through one watch. So a view is a true snapshot of
// some past moment, and an owner that has no Lease in it is gone for good.
import { z } from 'zod';
import { versionSchema, type RangeTable } from './table.js';
import { boundSchema } from './territory.js';

const loadSchema = z.object({
  objects: z.number(),
  /** Each mark weighs the stretch from its start to the next mark. Ranges are cut only at marks. */
  marks: z.array(z.object({ namespace: z.string().optional(), start: boundSchema, load: z.number() })),
  /** The heaviest namespace that has no ring of its own. */
  busiest: z.object({ namespace: z.string(), load: z.number() }).optional(),
});
export type Load = z.infer<typeof loadSchema>;

const standingSchema = z.object({
  /** The last generation whose ranges the member had all taken up, which its selectors are from. */
  generation: z.int(),
  leaving: z.boolean(),
  handoff: z
    .object({
      generation: z.int(),
      /** As a new owner: it has listed what it gains. */
      warm: z.boolean(),
      /** As an old owner: it has stopped work on what it loses, and saw nothing later than this. */
      boundary: versionSchema.optional(),
      /** As a new owner: it is at or past every old owner's boundary. */
      ready: z.boolean(),
    })
    .optional(),
});
export type Standing = z.infer<typeof standingSchema>;

/** What a member writes in its Lease. */
export const reportSchema = standingSchema.extend({ load: loadSchema });
export type Report = z.infer<typeof reportSchema>;

export interface MemberLease {
  version: string;
  durationMs: number;
  report: Report;
}

/** A place in the queue for lists. It is never updated, so its version is its place. */
export interface Ticket {
  name: string;
  holder: string;
  version: string;
}

export type StoredTable =
  | { state: 'absent' }
  | { state: 'valid'; table: RangeTable; version: string }
  | { state: 'invalid'; reason: string; version: string };

export interface View {
  version: string;
  stored: StoredTable;
  members: ReadonlyMap<string, MemberLease>;
  tickets: readonly Ticket[];
}

/** Each is conditional, so one that arrives late or twice does no harm. */
export type Write =
  | { type: 'table'; table: RangeTable; ifVersion: string | undefined }
  | { type: 'delete'; name: string; ifVersion: string }
  | { type: 'ticket'; name: string; holder: string };

export const NO_LOAD: Load = { objects: 0, marks: [] };
