import { loadShare, type RangeLoad, type ShardLoad } from '../../run/range-load.js';
import { ringPosition } from '../../sharding/hash.js';
import { equalRangeIndex } from '../../sharding/ranges.js';
import type { ShardKey } from '../../sharding/shard.js';

export interface Advice {
  key: ShardKey;
  /** Completes "because". */
  reason: string;
  /** Namespaces that alone are more than one shard's fair share. */
  hot: { name: string; share: number }[];
  /** Similar names that fall in one equal range. */
  clumps: { names: string[]; shard: number }[];
}

// How far above its fair share a shard may be and still count as even.
const EVEN_SKEW = 1.15;
const MIN_CLUMP_NAMES = 5;

export function advise(load: RangeLoad): Advice {
  const named = load.namespaces.filter(({ name }) => name !== '');
  const hot = named
    .map((namespace) => ({ name: namespace.name, share: loadShare(namespace, load) }))
    .filter(({ share }) => share * load.replicas > EVEN_SKEW)
    .sort((a, b) => b.share - a.share);
  const clumps = findClumps(
    named.map(({ name }) => name),
    load.replicas,
  );

  const objections: [applies: boolean, reason: string][] = [
    [load.total.objects === 0, 'there are no objects to judge by, and UIDs spread evenly whatever comes'],
    [named.length === 0, 'these objects have no namespace, so that key would put them all in one shard'],
    [hot.length > 0, 'the namespace key cannot split a hot namespace'],
    [clumps.length > 0, 'namespace names clump on the ring, and new ones like them would land in the same place'],
    [skew(load.keys.namespace.balanced, load) > EVEN_SKEW, 'no split of these namespaces is even'],
  ];
  const objection = objections.find(([applies]) => applies)?.[1];
  if (objection) return { key: 'uid', reason: objection, hot, clumps };
  const reason = "balanced ranges split the namespaces evenly, and it keeps each namespace's objects on one replica";
  return { key: 'namespace', reason, hot, clumps };
}

/** The fullest shard's load over the mean. */
export function skew(shards: readonly ShardLoad[], load: RangeLoad): number {
  return Math.max(...shards.map((shard) => loadShare(shard, load))) * shards.length;
}

// FNV-1a barely moves its high bits for the last characters, so names that differ only there hash side by side.
function findClumps(names: readonly string[], replicas: number): Advice['clumps'] {
  if (replicas === 1) return [];
  const families = groupBy(names, (name) => name.replace(/(?<!\d)\d+$|.$/, ''));
  return [...families.values()].flatMap((family) => {
    const byShard = groupBy(family, (name) => equalRangeIndex(ringPosition(name), replicas));
    // Halfway between an even spread and all in one.
    const threshold = Math.max(MIN_CLUMP_NAMES, (family.length * (1 + 1 / replicas)) / 2);
    return [...byShard]
      .filter(([, members]) => members.length >= threshold)
      .map(([shard, members]) => ({
        shard,
        names: members.sort((a, b) => a.localeCompare(b, 'en', { numeric: true })),
      }));
  });
}

function groupBy<Key>(names: readonly string[], keyOf: (name: string) => Key): Map<Key, string[]> {
  const groups = new Map<Key, string[]>();
  for (const name of names) {
    const group = groups.get(keyOf(name));
    if (group) group.push(name);
    else groups.set(keyOf(name), [name]);
  }
  return groups;
}
