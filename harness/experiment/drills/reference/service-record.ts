// Who served what and when, and for how long anything went without.
import type { Write } from '../../../churn/ledger.js';
import { nowMs } from '../../../churn/time.js';
import { hotNamespaces } from '../../../controller/protocol/table.js';
import {
  everything,
  isEmpty,
  nothing,
  overlaps,
  subtract,
  unite,
  type Territory,
} from '../../../controller/protocol/territory.js';
import { slicesOf } from '../../../controller/streams/slices.js';
import type { DrillEvidence, Holding } from '../../../run/drills.js';
import { formatBound } from '../../../sharding/selector.js';
import type { Stage } from '../stage.js';
import type { History, Logged } from './history.js';

type Shift = Pick<Logged, 'replica' | 'atMs'> & { territory: Territory; generation: number | null };

interface Gap {
  fromMs: number;
  toMs: number;
  /** Under which it was served again; null if it never was. */
  generation: number | null;
  /** Whether that was by a new owner. */
  isAdopted: boolean;
}

export function serviceRecord(
  stage: Stage,
  history: History,
  writes: Write[],
): Pick<DrillEvidence, 'unservedSeconds' | 'handoffs' | 'takeover' | 'holdings'> {
  const { faultFromMs, key } = stage;
  const shifts = history
    .of('serving', 'paused', 'killed')
    .map((entry): Shift =>
      entry.type === 'serving' ? entry : { ...entry, territory: nothing(key), generation: null },
    );
  const gaps = findGaps(shifts, history.of('adopted'), everything(key)).filter(({ toMs }) => toMs > faultFromMs);
  const causes = new Map(history.tables().map(({ generation, cause }) => [generation, cause]));
  const endedBy = (cause: string): Gap[] =>
    gaps.filter(({ generation, isAdopted }) => isAdopted && causes.get(generation ?? 0) === cause);
  const [pauses, crashes] = [endedBy('handoff'), endedBy('takeover')];
  const lists = history
    .of('listed')
    .filter(({ atMs }) => crashes.some(({ fromMs, toMs }) => atMs > fromMs && atMs <= toMs));
  const waits = writeWaits(
    history,
    writes.filter(({ plannedMs }) => plannedMs >= faultFromMs),
  );
  const isSuperseded = (shift: Shift): boolean =>
    shifts.some(({ replica, atMs }) => replica === shift.replica && atMs > shift.atMs && atMs <= faultFromMs);
  // Spelled out from the start, or a namespace would look unserved until it had a ring of its own.
  const everHot = history.tables().flatMap(hotNamespaces);
  return {
    unservedSeconds: longest([...gaps, ...waits]),
    handoffs:
      pauses.length > 0
        ? { count: new Set(pauses.map(({ generation }) => generation)).size, longestPauseSeconds: longest(pauses) }
        : null,
    takeover:
      crashes.length > 0
        ? {
            seconds: longest(crashes),
            listSeconds: longest(lists.map(({ startMs, atMs }) => ({ fromMs: startMs, toMs: atMs }))),
          }
        : null,
    holdings: shifts
      .filter((shift) => !isSuperseded(shift))
      .map((shift) => holdingOf(shift, everHot, Math.max(0, stage.secondsAt(shift.atMs)))),
  };
}

function findGaps(shifts: Shift[], adoptions: Logged<'adopted'>[], all: Territory): Gap[] {
  const serving = new Map<string, Territory>();
  const gaps: Gap[] = [];
  let open = [{ territory: all, fromMs: shifts[0]?.atMs ?? nowMs() }];
  for (const { replica, atMs, territory, generation } of shifts) {
    serving.set(replica, territory);
    for (const gap of open.filter((each) => overlaps(each.territory, territory))) {
      const isAdopted = adoptions.some(
        (adoption) =>
          adoption.replica === replica &&
          adoption.generation === generation &&
          adoption.atMs >= gap.fromMs &&
          overlaps(adoption.territory, gap.territory),
      );
      gaps.push({ fromMs: gap.fromMs, toMs: atMs, generation, isAdopted });
    }
    open = open.map((gap) => ({ ...gap, territory: subtract(gap.territory, territory) }));
    const accounted = [...serving.values(), ...open.map((gap) => gap.territory)].reduce(unite);
    open = [...open, { territory: subtract(all, accounted), fromMs: atMs }].filter((gap) => !isEmpty(gap.territory));
  }
  return [...gaps, ...open.map(({ fromMs }) => ({ fromMs, toMs: nowMs(), generation: null, isAdopted: false }))];
}

// An owner with a dead stream serves nothing either, and only the writes can show that.
function writeWaits(history: History, writes: Write[]): Pick<Gap, 'fromMs' | 'toMs'>[] {
  const effects = new Map<string, Logged<'effect'>[]>();
  for (const effect of history.of('effect').filter(({ outcome }) => outcome !== 'fenced')) {
    effects.set(effect.key.uid, [...(effects.get(effect.key.uid) ?? []), effect]);
  }
  return writes.flatMap(({ uid, type, outcome, earliestVersion, finishedMs }) => {
    const reflects = ({ key, deleted }: Logged<'effect'>): boolean =>
      deleted || (type !== 'delete' && Number(key.resourceVersion) >= earliestVersion);
    const effect = outcome === 'acknowledged' ? effects.get(uid)?.find(reflects) : undefined;
    return effect ? { fromMs: finishedMs, toMs: effect.atMs } : [];
  });
}

function longest(spans: Pick<Gap, 'fromMs' | 'toMs'>[]): number {
  return Math.round(spans.reduce((most, { fromMs, toMs }) => Math.max(most, toMs - fromMs), 0)) / 1000;
}

function holdingOf({ replica, territory, generation }: Shift, hot: string[], atSeconds: number): Holding {
  const ranges = slicesOf(territory, hot).flatMap(({ shard, namespace }) =>
    shard.ranges.map(({ start, end }) => ({ namespace, start: formatBound(start), end: formatBound(end) })),
  );
  return { atSeconds, replica, generation, ranges };
}
