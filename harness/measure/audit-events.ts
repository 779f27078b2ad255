// Matches writes to events by resource version, never by time: an event often arrives before its write's answer.
import type { Write } from '../churn/ledger.js';
import type { Findings } from './findings.js';

/** A deletion is known by its UID, since the writer may not learn its version. */
export type Delivery = [version: number, receivedMs: number, deletedUid?: string];

/** What a replica's handler got from one list until the next. Reconnects within it must leave no gap. */
export interface Segment {
  listVersion: number;
  listedMs: number;
  /** The last version seen. Null if the replica is still watching, and so owes every later write. */
  endVersion: number | null;
  deliveries: Delivery[];
}

export interface EventAudit {
  /** Writes that fell inside a segment. */
  audited: number;
  duplicates: number;
  /** When each write's owner learnt of it, by an event or else by a list. A lost write has no entry. */
  knownMs: Map<Write, number>;
}

/** `histories` has each replica's segments, oldest first. */
export function auditEvents(
  writes: readonly Write[],
  histories: readonly (readonly Segment[])[],
  ownerOf: (write: Write) => number,
  findings: Findings,
): EventAudit {
  const arrivals = histories.map(arrivalsOf);
  const result: EventAudit = { audited: 0, duplicates: countDuplicates(histories), knownMs: new Map() };
  for (const write of writes) {
    if (write.outcome !== 'acknowledged') continue;
    const owner = ownerOf(write);
    const segments = histories[owner] ?? [];
    const arrivedMs = arrivals[owner]?.get(write.type === 'delete' ? write.uid : write.earliestVersion);
    const owed = segments.some((segment) => fallsInside(write, segment));
    if (owed) result.audited++;
    if (owed && arrivedMs === undefined) {
      const what = write.type === 'delete' ? 'its deletion' : `version ${write.earliestVersion}`;
      findings.add('lost-event', write, `replica ${owner}'s unbroken watch skipped ${what}`);
      continue;
    }
    const knownMs = arrivedMs ?? segments.find(({ listVersion }) => listVersion >= write.earliestVersion)?.listedMs;
    if (knownMs !== undefined) result.knownMs.set(write, knownMs);
  }
  return result;
}

function fallsInside({ earliestVersion, latestVersion }: Write, { listVersion, endVersion }: Segment): boolean {
  return earliestVersion > listVersion && (latestVersion ?? Infinity) <= (endVersion ?? Infinity);
}

function arrivalsOf(segments: readonly Segment[]): Map<number | string, number> {
  const arrivals = new Map<number | string, number>();
  for (const [version, receivedMs, deletedUid] of segments.flatMap(({ deliveries }) => deliveries)) {
    const key = deletedUid ?? version;
    if (!arrivals.has(key)) arrivals.set(key, receivedMs);
  }
  return arrivals;
}

function countDuplicates(histories: readonly (readonly Segment[])[]): number {
  const versions = histories.flat().flatMap(({ deliveries }) => deliveries.map(([version]) => version));
  return versions.length - new Set(versions).size;
}
