// A namespace heavier than one replica's share cannot be balanced whole. It gets a ring of UIDs, at first with the
// owner that it had; ordinary balancing then spreads that ring.
import { ringPosition } from '../../sharding/hash.js';
import { contains } from '../../sharding/ranges.js';
import { totalLoad, type Piece } from './pieces.js';
import { hotNamespaces, type Grant, type Layout } from './table.js';
import { WHOLE_RING } from './territory.js';
import type { View } from './view.js';

// Below this, a namespace is not worth streams of its own, however idle the others are.
const MIN_HOT_LOAD = 100;
// Cooling only well below the line that made it hot keeps a namespace from flapping.
const COOL_FRACTION = 0.5;

/** The ranges with one ring added or removed, or undefined when none should be. */
export function changeRings(layout: Layout, pieces: Piece[], { members }: View): Grant[] | undefined {
  const hot = hotNamespaces(layout);
  const hotLoad = Math.max(MIN_HOT_LOAD, totalLoad(pieces) / members.size);
  const heated = [...members.values()]
    .flatMap(({ report }) => report.load.busiest ?? [])
    .find(({ namespace, load }) => members.size > 1 && load > hotLoad && !hot.includes(namespace));
  if (heated) {
    const { namespace } = heated;
    const home = layout.ranges.filter((grant) => !grant.namespace && contains(grant, ringPosition(namespace)));
    return [...layout.ranges, ...home.map((grant) => ({ ...grant, ...WHOLE_RING, namespace }))];
  }
  const cooled = hot.find(
    (name) => totalLoad(pieces.filter(({ namespace }) => namespace === name)) < hotLoad * COOL_FRACTION,
  );
  return cooled === undefined ? undefined : layout.ranges.filter(({ namespace }) => namespace !== cooled);
}
