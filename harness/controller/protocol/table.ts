// The range table says who owns every object. In a valid one, each ring is covered exactly once.
import { z } from 'zod';
import { RING_SIZE } from '../../sharding/ranges.js';
import { formatBound } from '../../sharding/selector.js';
import { SHARD_KEYS, type ShardKey } from '../../sharding/shard.js';
import { nothing, rangeSchema, unite, type Territory } from './territory.js';

export const versionSchema = z.string().regex(/^\d+$/);
const generationSchema = z.int().positive();

const grantSchema = rangeSchema.extend({
  /** Set on the UID ring of a hot namespace. */
  namespace: z.string().min(1).optional(),
  /** The name of the owner's Lease. No other process ever has that name. */
  owner: z.string().min(1),
  /** The generation that gave the range to this owner. */
  generation: generationSchema,
});
export type Grant = z.infer<typeof grantSchema>;

const layoutSchema = z.object({ generation: generationSchema, ranges: z.array(grantSchema) });
export type Layout = z.infer<typeof layoutSchema>;

const tableSchema = layoutSchema.extend({
  key: z.enum(SHARD_KEYS),
  /** The one replica that edits the table, for as long as its Lease exists. */
  editor: z.string().min(1),
  /** What brought this generation about. */
  cause: z.enum(['start', 'handoff', 'abort', 'takeover', 'restore']),
  /** After a handoff, the last resource version that each old owner saw. */
  boundaries: z.record(z.string(), versionSchema).optional(),
  /** A handoff in progress. It binds nobody until it is committed. */
  next: layoutSchema.optional(),
});
export type RangeTable = z.infer<typeof tableSchema>;

export function encodeTable(table: RangeTable): string {
  return JSON.stringify(tableSchema.encode(table));
}

/** Throws, naming the flaw, unless the text is a valid table. */
export function decodeTable(text: string): RangeTable {
  const parsed = tableSchema.safeParse(JSON.parse(text));
  if (!parsed.success) throw new Error(z.prettifyError(parsed.error));
  const table = parsed.data;
  checkLayout(table, table.key);
  if (table.next) {
    if (table.next.generation <= table.generation) throw new Error('The next generation is not a later one.');
    checkLayout(table.next, table.key);
  }
  return table;
}

export function hotNamespaces({ ranges }: Layout): string[] {
  return [...new Set(ranges.flatMap(({ namespace }) => namespace ?? []))].sort();
}

export function owners({ ranges }: Layout): string[] {
  return [...new Set(ranges.map(({ owner }) => owner))];
}

export function territoryOf(key: ShardKey, layout: Layout, chosen: (grant: Grant) => boolean): Territory {
  const grants = layout.ranges.filter(chosen);
  const onRing = (namespace?: string): Grant[] => grants.filter((grant) => grant.namespace === namespace);
  const hot = hotNamespaces(layout).map((namespace) => ({ namespace, ranges: onRing(namespace) }));
  return unite({ key, ranges: onRing(), hot }, nothing(key));
}

export function ownedBy(key: ShardKey, layout: Layout, identity: string): Territory {
  return territoryOf(key, layout, ({ owner }) => owner === identity);
}

function checkLayout(layout: Layout, key: ShardKey): void {
  const hot = hotNamespaces(layout);
  if (key === 'uid' && hot.length > 0) throw new Error('Only the namespace key has hot namespaces.');
  if (layout.ranges.some(({ generation }) => generation > layout.generation)) {
    throw new Error(`A range is from a generation after ${layout.generation}.`);
  }
  for (const namespace of [undefined, ...hot]) {
    const ring = namespace === undefined ? 'The ring' : `The ring of ${namespace}`;
    let reached = 0n;
    for (const { start, end } of layout.ranges.filter((grant) => grant.namespace === namespace)) {
      if (start > reached) throw new Error(`${ring} has a hole at ${formatBound(reached)}.`);
      if (start < reached) throw new Error(`${ring} has an overlap at ${formatBound(start)}.`);
      if (end <= start || end > RING_SIZE) throw new Error(`${ring} has a range that ends at ${formatBound(end)}.`);
      reached = end;
    }
    if (reached < RING_SIZE) throw new Error(`${ring} has a hole at ${formatBound(reached)}.`);
  }
}
