// Moves as little as it can: a piece leaves only an owner that is going or has more than its share, and moves once.
import { totalLoad, type Piece } from './pieces.js';

export function loadsOf(pieces: readonly Piece[], members: readonly string[]): Map<string, number> {
  return new Map(members.map((member) => [member, totalLoad(pieces.filter(({ owner }) => owner === member))]));
}

export function lightest(pieces: readonly Piece[], members: string[], count: number): string[] {
  return lightestFirst(loadsOf(pieces, members))
    .slice(0, count)
    .map(([member]) => member);
}

/** Shares out the pieces of owners that are going, so that the heirs end as level as they can. */
export function bequeath(
  pieces: readonly Piece[],
  isGoing: (owner: string) => boolean,
  heirs: string[],
  generation: number,
): Piece[] {
  const loads = loadsOf(pieces, heirs);
  const orphans = pieces.filter(({ owner }) => isGoing(owner));
  const share = [...loads.values()].reduce((sum, load) => sum + load, totalLoad(orphans)) / loads.size;
  let heir = '';
  return pieces.map((piece) => {
    if (!isGoing(piece.owner)) return piece;
    // Filling one heir before the next keeps ranges whole.
    if ((loads.get(heir) ?? Infinity) + piece.load / 2 > share) heir = lightestFirst(loads)[0]?.[0] ?? piece.owner;
    loads.set(heir, (loads.get(heir) ?? 0) + piece.load);
    return { ...piece, owner: heir, generation };
  });
}

/** Moves pieces from members above the mean load to those below it, for as long as that narrows the gap. */
export function level(original: readonly Piece[], members: string[], generation: number): Piece[] {
  const pieces = [...original];
  const loads = loadsOf(pieces, members);
  const mean = totalLoad(pieces) / members.length;
  const takers = new Set(members.filter((member) => (loads.get(member) ?? 0) < mean));
  for (;;) {
    const ranked = lightestFirst(loads);
    const [taker, takerLoad] = ranked.find(([member]) => takers.has(member)) ?? ['', Infinity];
    let moved: Piece | undefined;
    for (const [giver, giverLoad] of ranked.filter(([member]) => !takers.has(member)).reverse()) {
      const fits = (piece: Piece): boolean => piece.owner === giver && piece.load < (giverLoad - takerLoad) * 0.75;
      moved = tidiestPiece(pieces, fits, taker);
      if (!moved) continue;
      pieces[pieces.indexOf(moved)] = { ...moved, owner: taker, generation };
      loads.set(giver, giverLoad - moved.load).set(taker, takerLoad + moved.load);
      break;
    }
    if (!moved) return pieces;
  }
}

function lightestFirst(loads: Map<string, number>): [string, number][] {
  return [...loads].sort(([, one], [, other]) => one - other);
}

// Best is a piece that extends a range of the taker's; next, one that does not split a range of the giver's.
function tidiestPiece(pieces: Piece[], fits: (piece: Piece) => boolean, taker: string): Piece | undefined {
  let best: { piece: Piece; score: number } | undefined;
  for (const [index, piece] of pieces.entries()) {
    if (piece.load === 0 || !fits(piece)) continue;
    const neighbours = [pieces[index - 1], pieces[index + 1]].map((other) =>
      other?.namespace === piece.namespace ? other?.owner : undefined,
    );
    const score = neighbours.reduce((sum, owner) => sum + (owner === taker ? 3 : owner === piece.owner ? 0 : 1), 0);
    if (!best || score > best.score) best = { piece, score };
  }
  return best?.piece;
}
