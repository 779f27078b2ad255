import { ownedBy, owners, type RangeTable } from './table.js';
import { overlaps, subtract } from './territory.js';
import type { Standing, View } from './view.js';

interface Move {
  from: string;
  to: string;
}

const movesByTable = new WeakMap<RangeTable, Move[]>();

/** Who gives to whom in the handoff in progress. */
export function movesOf(table: RangeTable): Move[] {
  const moves = movesByTable.get(table) ?? findMoves(table);
  movesByTable.set(table, moves);
  return moves;
}

/** What a member says of the handoff in progress. What it said of an earlier one counts for nothing. */
export function partOf(view: View, table: RangeTable, identity: string): Standing['handoff'] {
  const handoff = view.members.get(identity)?.report.handoff;
  return handoff?.generation === table.next?.generation ? handoff : undefined;
}

function findMoves(table: RangeTable): Move[] {
  const { key, next } = table;
  if (!next) return [];
  const before = owners(table).map((from) => ({ from, territory: ownedBy(key, table, from) }));
  return owners(next).flatMap((to) => {
    const gain = subtract(ownedBy(key, next, to), ownedBy(key, table, to));
    return before.filter(({ territory }) => overlaps(territory, gain)).map(({ from }) => ({ from, to }));
  });
}
