import { loadShare, type Load, type RangeLoad, type ShardLoad } from '../../run/range-load.js';
import { balancedRanges } from '../../sharding/balance.js';
import { ringPosition } from '../../sharding/hash.js';
import { equalRange, equalRangeIndex, type Range } from '../../sharding/ranges.js';
import { formatBound } from '../../sharding/selector.js';
import { objectPosition, type ShardedFields } from '../../sharding/shard.js';

type Tallied = Pick<RangeLoad, 'replicas' | 'total' | 'keys' | 'namespaces'>;
type Placed = [position: bigint, load: Load];

// UIDs are counted in 65,536 arcs of the ring, which bounds the memory and leaves 64 arcs for each of 1,024 replicas.
const ARC_BITS = 48n;

/** Adds up load by place on the ring. Its memory grows with the namespaces, and not with the objects. */
export class LoadTally {
  readonly #replicas: number;
  readonly #total = noLoad();
  readonly #arcs = new Map<bigint, Load>();
  readonly #namespaces = new Map<string, Load>();

  constructor(replicas: number) {
    this.#replicas = replicas;
  }

  add(metadata: ShardedFields, load: Partial<Load>): void {
    addLoad(this.#total, load);
    addLoad(entry(this.#arcs, this.#arcStart(objectPosition('uid', metadata))), load);
    addLoad(entry(this.#namespaces, metadata.namespace ?? ''), load);
  }

  forgetEvents(): void {
    for (const load of [this.#total, ...this.#arcs.values(), ...this.#namespaces.values()]) load.events = null;
  }

  result(): Tallied {
    const namespaces = [...this.#namespaces].map(([name, load]) => ({ name, ...load }));
    return {
      replicas: this.#replicas,
      total: this.#total,
      keys: {
        uid: this.#split([...this.#arcs]),
        namespace: this.#split([...this.#namespaces].map(([name, load]) => [ringPosition(name), load])),
      },
      namespaces: namespaces.sort((a, b) => b.bytes - a.bytes || a.name.localeCompare(b.name)),
    };
  }

  // An arc is cut where an equal range starts, so that those ranges' counts are exact too.
  #arcStart(position: bigint): bigint {
    const arcStart = (position >> ARC_BITS) << ARC_BITS;
    const rangeStart = equalRange(equalRangeIndex(position, this.#replicas), this.#replicas).start;
    return rangeStart > arcStart ? rangeStart : arcStart;
  }

  #split(placed: Placed[]): Tallied['keys']['uid'] {
    const replicas = this.#replicas;
    const whole = { replicas, total: this.#total };
    const weighted = placed.map(([position, load]) => ({ position, weight: loadShare(load, whole) }));
    const equal = Array.from({ length: replicas }, (_, index) => equalRange(index, replicas));
    placed.sort(([a], [b]) => Number(a - b));
    const loads = (ranges: Range[]): ShardLoad[] => loadsOf(ranges, placed, this.#total.events !== null);
    return { equal: loads(equal), balanced: loads(balancedRanges(weighted, replicas)) };
  }
}

/** Both lists are in ring order. */
function loadsOf(ranges: readonly Range[], placed: readonly Placed[], hasEvents: boolean): ShardLoad[] {
  let next = 0;
  return ranges.map(({ start, end }) => {
    const shard = { start: formatBound(start), end: formatBound(end), ...noLoad(), events: hasEvents ? 0 : null };
    for (let item = placed[next]; item && item[0] < end; item = placed[++next]) addLoad(shard, item[1]);
    return shard;
  });
}

function noLoad(): Load {
  return { objects: 0, bytes: 0, events: 0 };
}

function addLoad(sum: Load, { objects = 0, bytes = 0, events = 0 }: Partial<Load>): void {
  sum.objects += objects;
  sum.bytes += bytes;
  sum.events = sum.events === null || events === null ? null : sum.events + events;
}

function entry<Key>(loads: Map<Key, Load>, key: Key): Load {
  let load = loads.get(key);
  if (!load) loads.set(key, (load = noLoad()));
  return load;
}
