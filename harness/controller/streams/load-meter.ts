// Load is one for each object held, and one for each change within the window.
import type { ObjectMeta } from '../../kube/resource.js';
import { contains, RING_SIZE, type Range } from '../../sharding/ranges.js';
import { objectPosition } from '../../sharding/shard.js';
import { totalLoad } from '../protocol/pieces.js';
import type { Orders } from '../protocol/member.js';
import type { Load } from '../protocol/view.js';
import { includes } from '../protocol/territory.js';
import { slicesOf } from './slices.js';

type Located = Pick<ObjectMeta, 'uid' | 'namespace'>;
type Mark = Load['marks'][number];

// More marks balance more finely, and make every renewal larger.
const MARKS = 32;
// Empty ranges weigh a little, evenly, so that they too are shared out before objects arrive.
const EMPTY_RING_STEPS = 1024n;
const EMPTY_STEP_LOAD = 0.001;

export class LoadMeter {
  readonly #windowMs: number;
  #changes: (Located & { atMs: number })[] = [];

  constructor(windowMs: number) {
    this.#windowMs = windowMs;
  }

  noteChange({ uid, namespace }: Located, atMs: number): void {
    this.#changes.push({ uid, namespace, atMs });
  }

  measure(
    { held, hotNamespaces }: Pick<Orders, 'held' | 'hotNamespaces'>,
    objects: Located[],
    nowMs: number,
  ): Omit<Load, 'objects'> {
    this.#changes = this.#changes.filter(({ atMs }) => nowMs - atMs < this.#windowMs);
    const weighed = [...objects, ...this.#changes];
    const stretches = slicesOf(held, hotNamespaces).flatMap(({ territory, shard, namespace }) => {
      const points = weighed
        .filter((at) => includes(territory, at))
        .map((at) => ({ start: objectPosition(shard.key, at), load: 1 }));
      return shard.ranges.map((range) => ({
        namespace,
        points: [...points.filter(({ start }) => contains(range, start)), ...emptySteps(range)],
      }));
    });
    const quantum = totalLoad(stretches.flatMap(({ points }) => points)) / MARKS;
    const marks = stretches.flatMap(({ namespace, points }) =>
      gather(points, quantum).map((mark) => ({ ...mark, namespace })),
    );
    const cool = weighed.filter((at) => includes(held, at) && !hotNamespaces.includes(at.namespace ?? ''));
    return { marks, busiest: held.key === 'namespace' ? busiestNamespace(cool) : undefined };
  }
}

function emptySteps({ start, end }: Range): Mark[] {
  const steps: Mark[] = [];
  for (let at = start; at < end; at += RING_SIZE / EMPTY_RING_STEPS) steps.push({ start: at, load: EMPTY_STEP_LOAD });
  return steps;
}

/** Joins neighbouring points into marks of up to `quantum`. A heavier position gets a mark to itself. */
function gather(points: Mark[], quantum: number): Mark[] {
  const marks: Mark[] = [];
  const positions = sumBy(points, ({ start }) => start).sort(([one], [other]) => (one < other ? -1 : 1));
  for (const [start, load] of positions) {
    const last = marks.at(-1);
    if (last && last.load + load <= quantum) last.load += load;
    else marks.push({ start, load });
  }
  return marks.map(({ start, load }) => ({ start, load: Number(load.toFixed(3)) }));
}

function busiestNamespace(weighed: Located[]): Load['busiest'] {
  const ones = weighed.map(({ namespace = '' }) => ({ namespace, load: 1 }));
  const [busiest] = sumBy(ones, ({ namespace }) => namespace).sort(([, one], [, other]) => other - one);
  return busiest && { namespace: busiest[0], load: busiest[1] };
}

function sumBy<Item extends { load: number }, Key>(items: Item[], keyOf: (item: Item) => Key): [Key, number][] {
  const sums = new Map<Key, number>();
  for (const item of items) sums.set(keyOf(item), (sums.get(keyOf(item)) ?? 0) + item.load);
  return [...sums];
}
