// How a real collection falls on the ring. It holds counts and namespace names, and nothing of any object.
import { z } from 'zod';

const load = z.object({
  objects: z.number(),
  /** As uncompressed JSON. */
  bytes: z.number(),
  /** Null if they could not be sampled. */
  events: z.number().nullable(),
});
export type Load = z.infer<typeof load>;

/** Bounds are spelt as in a selector. */
const shardLoad = load.extend({ start: z.string(), end: z.string() });
export type ShardLoad = z.infer<typeof shardLoad>;

const keyLoad = z.object({ equal: z.array(shardLoad), balanced: z.array(shardLoad) });

const eventSample = z.discriminatedUnion('state', [
  z.object({
    state: z.literal('sampled'),
    seconds: z.number(),
    added: z.number(),
    modified: z.number(),
    deleted: z.number(),
  }),
  z.object({ state: z.literal('unavailable'), reason: z.string() }),
]);
export type EventSample = z.infer<typeof eventSample>;

export const rangeLoadSchema = z.object({
  replicas: z.number(),
  total: load,
  /** False if the list outlasted its snapshot, so that later pages show a later state. */
  consistent: z.boolean(),
  events: eventSample,
  keys: z.object({ uid: keyLoad, namespace: keyLoad }),
  /** Fullest first. Cluster-scoped objects are under the empty name. */
  namespaces: z.array(load.extend({ name: z.string() })),
});
export type RangeLoad = z.infer<typeof rangeLoadSchema>;

// With fewer, a shard's count of events is mostly chance.
const MIN_EVENTS_PER_SHARD = 25;

export function eventsAreWeighed({ total, replicas }: Pick<RangeLoad, 'total' | 'replicas'>): boolean {
  return total.events !== null && total.events >= MIN_EVENTS_PER_SHARD * replicas;
}

/** A part's share of the whole load: its share of the bytes, averaged with its share of the events if there are enough. */
export function loadShare(part: Load, whole: Pick<RangeLoad, 'total' | 'replicas'>): number {
  const bytesShare = whole.total.bytes > 0 ? part.bytes / whole.total.bytes : 0;
  return eventsAreWeighed(whole) ? (bytesShare + Number(part.events) / Number(whole.total.events)) / 2 : bytesShare;
}
