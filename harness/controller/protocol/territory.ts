// A territory is a set of objects, described by ranges. Set operations hold across a change of hot namespaces, so
// the rest of the protocol treats a hot namespace as no special case.
import { z } from 'zod';
import { ringPosition } from '../../sharding/hash.js';
import { contains, RING_SIZE, type Range } from '../../sharding/ranges.js';
import { formatBound } from '../../sharding/selector.js';
import { owns, SHARD_KEYS, type ShardedFields, type ShardKey } from '../../sharding/shard.js';

export const boundSchema = z.codec(z.string().regex(/^0x[0-9a-f]{16,17}$/), z.bigint(), {
  decode: (text) => BigInt(text),
  encode: formatBound,
});
export const rangeSchema = z.object({ start: boundSchema, end: boundSchema });

export interface Territory {
  key: ShardKey;
  /** On the key's ring. */
  ranges: Range[];
  /** For these namespaces, ranges of UIDs decide in place of `ranges`. */
  hot: { namespace: string; ranges: Range[] }[];
}

export const territorySchema = z.object({
  key: z.enum(SHARD_KEYS),
  ranges: z.array(rangeSchema),
  hot: z.array(z.object({ namespace: z.string(), ranges: z.array(rangeSchema) })),
});

export const WHOLE_RING: Range = { start: 0n, end: RING_SIZE };

export function nothing(key: ShardKey): Territory {
  return { key, ranges: [], hot: [] };
}

export function everything(key: ShardKey): Territory {
  return { key, ranges: [WHOLE_RING], hot: [] };
}

export function includes(territory: Territory, metadata: ShardedFields): boolean {
  const ring = territory.hot.find(({ namespace }) => namespace === metadata.namespace);
  return owns(ring ? { key: 'uid', ranges: ring.ranges } : territory, metadata);
}

export function isEmpty({ ranges, hot }: Territory): boolean {
  return ranges.length === 0 && hot.every((ring) => ring.ranges.length === 0);
}

export function unite(one: Territory, other: Territory): Territory {
  return combine(one, other, (inOne, inOther) => inOne || inOther);
}

export function intersect(one: Territory, other: Territory): Territory {
  return combine(one, other, (inOne, inOther) => inOne && inOther);
}

export function subtract(one: Territory, other: Territory): Territory {
  return combine(one, other, (inOne, inOther) => inOne && !inOther);
}

export function overlaps(one: Territory, other: Territory): boolean {
  return !isEmpty(intersect(one, other));
}

/** The UIDs of one namespace that are in the territory. */
export function uidRanges({ ranges, hot }: Territory, namespace: string): Range[] {
  const ring = hot.find((candidate) => candidate.namespace === namespace);
  if (ring) return ring.ranges;
  return ranges.some((range) => contains(range, ringPosition(namespace))) ? [WHOLE_RING] : [];
}

/** Equal for territories that are spelled alike, as the results of set operations are when they are equal. */
export function fingerprint({ ranges, hot }: Territory): string {
  return [spell(ranges), ...hot.map((ring) => `${ring.namespace}:${spell(ring.ranges)}`)].join(' ');
}

type Rule = (inOne: boolean, inOther: boolean) => boolean;

function combine(one: Territory, other: Territory, rule: Rule): Territory {
  const plain: Territory = { key: one.key, ranges: combineRanges(one.ranges, other.ranges, rule), hot: [] };
  const hot = [...new Set([...one.hot, ...other.hot].map(({ namespace }) => namespace))]
    .sort()
    .map((namespace) => ({
      namespace,
      ranges: combineRanges(uidRanges(one, namespace), uidRanges(other, namespace), rule),
    }))
    .filter(({ namespace, ranges }) => spell(ranges) !== spell(uidRanges(plain, namespace)));
  return { ...plain, hot };
}

function combineRanges(one: Range[], other: Range[], rule: Rule): Range[] {
  const bounds = [...new Set([...one, ...other].flatMap(({ start, end }) => [start, end]))];
  const combined: Range[] = [];
  let start: bigint | undefined;
  for (const bound of bounds.sort((left, right) => Number(left - right))) {
    const holds = (range: Range): boolean => contains(range, bound);
    if (rule(one.some(holds), other.some(holds))) {
      start ??= bound;
    } else if (start !== undefined) {
      combined.push({ start, end: bound });
      start = undefined;
    }
  }
  return combined;
}

function spell(ranges: Range[]): string {
  return ranges.map(({ start, end }) => `${start.toString(16)}-${end.toString(16)}`).join(',');
}
