// Decides the table's next state. Writing it is also the election: whoever first replaces a table whose editor has
// no Lease is the editor, and a deposed editor's writes fail on their version.
import { equalRange } from '../../sharding/ranges.js';
import type { ShardKey } from '../../sharding/shard.js';
import { bequeath, level, lightest, loadsOf } from './balance.js';
import { movesOf, partOf } from './handoff.js';
import { changeRings } from './hot-namespaces.js';
import { cutIntoPieces, joinNeighbours, totalLoad, type Piece } from './pieces.js';
import { owners, type Grant, type Layout, type RangeTable } from './table.js';
import type { View } from './view.js';

export interface ProtocolSettings {
  key: ShardKey;
  leaseMs: number;
  handoffTimeoutMs: number;
  /** The least time from one change to the next that only load calls for. */
  rebalanceMs: number;
  maxConcurrentLists: number;
}

interface Situation {
  identity: string;
  settings: ProtocolSettings;
  view: View;
  /** The last valid table that this member has seen. */
  lastValid: RangeTable | undefined;
  /** How long this member has seen each unchanged. `release` runs from when a handoff's new owners were all warm. */
  ageMs: { table: number; membership: number; release: number };
}

/** Undefined leaves the table as it is. */
export type EditTable = (situation: Situation) => RangeTable | undefined;

// Load alone moves ranges only when the heaviest member is this far above the mean, and the move relieves it.
const TOLERATED_SKEW = 1.25;
const WORTHWHILE_RELIEF = 0.9;

export const editTable: EditTable = (situation) => {
  const { identity, view } = situation;
  if (!view.members.has(identity)) return undefined;
  if (view.stored.state === 'invalid') return restore(situation);
  if (view.stored.state === 'absent') return isGathered(situation) ? firstTable(situation) : undefined;
  const { table } = view.stored;
  if (table.editor !== identity && view.members.has(table.editor)) return undefined;
  const edited =
    takeOver(table, situation) ?? (table.next ? conclude(table, table.next, situation) : propose(table, situation));
  return edited || table.editor !== identity ? { ...(edited ?? table), editor: identity } : undefined;
};

// Replicas that start together should be dealt with together.
function isGathered({ ageMs, settings }: Situation): boolean {
  return ageMs.membership >= settings.leaseMs / 4;
}

function stayingMembers({ members }: View): string[] {
  return [...members].flatMap(([name, { report }]) => (report.leaving ? [] : name)).sort();
}

function firstTable({ identity, settings, view }: Situation): RangeTable | undefined {
  const staying = stayingMembers(view);
  if (staying.length === 0) return undefined;
  const generation = unusedGeneration(view);
  const ranges = staying.map((owner, index) => ({ ...equalRange(index, staying.length), owner, generation }));
  return { key: settings.key, editor: identity, cause: 'start', generation, ranges };
}

// An invalid table is left for a person to look at, unless a range would go unserved meanwhile.
function restore({ identity, view, lastValid }: Situation): RangeTable | undefined {
  const reports = [...view.members.values()].map(({ report }) => report);
  if (!lastValid || reports.some(({ generation }) => generation > lastValid.generation)) return undefined;
  const hasDeadOwner = owners(lastValid).some((owner) => !view.members.has(owner));
  if (!hasDeadOwner && !reports.some(({ handoff }) => handoff)) return undefined;
  // It may have replaced a table that this member never saw, so every range is granted, and so fenced, anew.
  const generation = unusedGeneration(view);
  const ranges = lastValid.ranges.map((grant) => ({ ...grant, generation }));
  return { key: lastValid.key, editor: identity, cause: 'restore', generation, ranges };
}

// Every generation took a write, so this is above any fence left from a table that is gone.
function unusedGeneration({ version }: View): number {
  return Number(version);
}

function takeOver(table: RangeTable, { view, settings }: Situation): RangeTable | undefined {
  const isAlive = (owner: string): boolean => view.members.has(owner);
  if (owners(table).every(isAlive)) return undefined;
  const staying = stayingMembers(view);
  if (staying.length === 0) return undefined;
  const generation = generationAfter(table);
  const pieces = cutIntoPieces(table, view);
  // A takeover cannot be aborted, so it prefers members that have shown that they can list.
  const settled = owners(table).filter((owner) => view.members.get(owner)?.report.generation === table.generation);
  const warm = movesOf(table).flatMap(({ to }) => (partOf(view, table, to)?.warm ? to : []));
  const proven = staying.filter((member) => settled.includes(member) || warm.includes(member));
  // No more heirs than may list at once, so that one list's time covers the crash.
  const heirs = lightest(pieces, proven.length > 0 ? proven : staying, settings.maxConcurrentLists);
  const ranges = bequeath(pieces, (owner) => !isAlive(owner), heirs, generation);
  return succeed(table, 'takeover', { generation, ranges: joinNeighbours(ranges, generation) });
}

function conclude(table: RangeTable, next: Layout, { view, ageMs, settings }: Situation): RangeTable | undefined {
  const moves = movesOf(table);
  const boundaries: Record<string, string> = {};
  const isAgreed = moves.every(({ from, to }) => {
    const boundary = partOf(view, table, from)?.boundary;
    if (boundary !== undefined) boundaries[from] = boundary;
    return boundary !== undefined && partOf(view, table, to)?.ready;
  });
  if (isAgreed) return { ...succeed(table, 'handoff', next), boundaries };
  const isHopeless =
    moves.some(({ to }) => !view.members.has(to)) ||
    ageMs.table > settings.handoffTimeoutMs ||
    ageMs.release > settings.leaseMs;
  return isHopeless ? succeed(table, 'abort', { generation: generationAfter(table), ranges: table.ranges }) : undefined;
}

function propose(table: RangeTable, situation: Situation): RangeTable | undefined {
  const { view, ageMs, settings } = situation;
  const isSettled = owners(table).every((owner) => view.members.get(owner)?.report.generation === table.generation);
  if (!isSettled || (table.cause === 'abort' && ageMs.table < settings.leaseMs / 2)) return undefined;
  const generation = generationAfter(table);
  const ranges = plan(table, generation, situation);
  return ranges && { ...table, next: { generation, ranges: joinNeighbours(ranges, generation) } };
}

function plan(table: RangeTable, generation: number, situation: Situation): Grant[] | undefined {
  const { view, ageMs, settings } = situation;
  const staying = stayingMembers(view);
  if (staying.length === 0) return undefined;
  const present = owners(table);
  const pieces = cutIntoPieces(table, view);
  const isLeaving = (owner: string): boolean => !staying.includes(owner);
  if (present.some(isLeaving)) return bequeath(pieces, isLeaving, staying, generation);
  if (staying.length > present.length && isGathered(situation)) {
    const levelled = level(pieces, staying, generation);
    if (levelled.some((piece) => piece.generation === generation)) return levelled;
  }
  if (ageMs.table < settings.rebalanceMs) return undefined;
  return changeRings(table, pieces, view) ?? relieve(pieces, staying, generation);
}

function relieve(pieces: Piece[], members: string[], generation: number): Piece[] | undefined {
  const heaviest = (among: Piece[]): number => Math.max(...loadsOf(among, members).values());
  if (heaviest(pieces) <= (totalLoad(pieces) / members.length) * TOLERATED_SKEW) return undefined;
  const levelled = level(pieces, members, generation);
  return heaviest(levelled) < heaviest(pieces) * WORTHWHILE_RELIEF ? levelled : undefined;
}

// A number that was proposed is never used again, so a late report cannot be taken for a current one.
function generationAfter(table: RangeTable): number {
  return (table.next ?? table).generation + 1;
}

function succeed({ key, editor }: RangeTable, cause: RangeTable['cause'], layout: Layout): RangeTable {
  return { key, editor, cause, ...layout };
}
