import { contains } from '../../sharding/ranges.js';
import type { Grant, Layout } from './table.js';
import type { Load, View } from './view.js';

/** The smallest thing that balancing moves. */
export interface Piece extends Grant {
  load: number;
}

// An owner that is gone left no measurements, so its ranges are cut by width, into about this many pieces.
const UNMEASURED_PIECES = 16;

/** The layout's ranges, in order, cut at their owners' marks. */
export function cutIntoPieces({ ranges }: Layout, { members }: View): Piece[] {
  const loads = [...members.values()].map(({ report }) => totalLoad(report.load.marks)).filter((load) => load > 0);
  const usualLoad = loads.length > 0 ? loads.reduce((sum, load) => sum + load) / loads.length : 1;
  return joinNeighbours(ranges).flatMap((grant) => {
    const marks = members.get(grant.owner)?.report.load.marks;
    if (marks) return cutAtMarks(grant, marks);
    const ownerWidth = ranges.reduce((sum, other) => (other.owner === grant.owner ? sum + width(other) : sum), 0);
    return cutByWidth(grant, width(grant) / ownerWidth, usualLoad);
  });
}

/** Joins neighbours of one owner. A range granted in `generation` stays apart, so that its owner can tell it is new. */
export function joinNeighbours(grants: readonly Grant[], generation?: number): Grant[] {
  const joined: Grant[] = [];
  for (const { namespace, start, end, owner, generation: granted } of grants) {
    const last = joined.at(-1);
    const continues = last?.end === start && last.owner === owner && last.namespace === namespace;
    if (continues && (last.generation === generation) === (granted === generation)) {
      last.end = end;
      last.generation = Math.max(last.generation, granted);
    } else {
      joined.push({ ...(namespace !== undefined && { namespace }), start, end, owner, generation: granted });
    }
  }
  return joined;
}

export function totalLoad(items: readonly { load: number }[]): number {
  return items.reduce((sum, { load }) => sum + load, 0);
}

function cutAtMarks(grant: Grant, allMarks: Load['marks']): Piece[] {
  const marks = allMarks.filter(({ namespace, start }) => namespace === grant.namespace && contains(grant, start));
  const starts = [...new Set([grant.start, ...marks.map(({ start }) => start)])].sort((a, b) => Number(a - b));
  return starts.map((start, index) => ({
    ...grant,
    start,
    end: starts[index + 1] ?? grant.end,
    load: totalLoad(marks.filter((mark) => mark.start === start)),
  }));
}

function cutByWidth(grant: Grant, shareOfOwner: number, ownerLoad: number): Piece[] {
  const count = Math.min(width(grant), Math.ceil(UNMEASURED_PIECES * shareOfOwner));
  const bound = (index: number): bigint => grant.start + ((grant.end - grant.start) * BigInt(index)) / BigInt(count);
  const load = (ownerLoad * shareOfOwner) / count;
  return Array.from({ length: count }, (_, index) => ({ ...grant, start: bound(index), end: bound(index + 1), load }));
}

function width({ start, end }: Grant): number {
  return Number(end - start);
}
