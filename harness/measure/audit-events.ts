// Matches writes to events by resource version, never by time: an event often arrives before its write's answer.
import type { Write } from '../churn/ledger.js';
import { EVERY_VERSION, type VersionRange } from '../churn/version-log.js';
import type { Findings } from './findings.js';
import { maximum } from './samples.js';

/** A deletion is known by its UID, since the writer may not learn its version. */
export type Delivery = [version: number, receivedMs: number, deletedUid?: string];

/** A replica's watch from one list until the next. Reconnects within it must leave no gap. */
export interface Segment {
  listVersion: number;
  listedMs: number;
  /** The last version seen. Null if the replica is still watching, and so owes every later write. */
  endVersion: number | null;
  /** Tells apart the watches of a replica that has several, such as one for each namespace. */
  stream?: string | undefined;
}

interface History {
  /** Oldest first. */
  segments: readonly Segment[];
  /** What the replica's handler got. */
  deliveries: readonly Delivery[];
}

export type OwnerOf = (write: Write) => number | undefined;

interface EventAudit {
  /** Writes that fell inside a segment. */
  audited: number;
  /** When each write's owner learnt of it, by an event or else by a list. A lost write has no entry. */
  knownMs: Map<Write, number>;
}

/** A write with no known owner may reach any replica, and is owed only if no watch was broken at the time. */
export function auditEvents(
  writes: readonly Write[],
  histories: readonly History[],
  ownerOf: OwnerOf,
  findings: Findings,
): EventAudit {
  const arrivals = histories.map(({ deliveries }) => arrivalsOf(deliveries));
  const allStreams = histories.flatMap(({ segments }) => streamsOf(segments));
  let allArrivals: ReturnType<typeof arrivalsOf> | undefined;
  const result: EventAudit = { audited: 0, knownMs: new Map() };
  for (const write of writes) {
    if (write.outcome !== 'acknowledged') continue;
    const owner = ownerOf(write);
    const streams = owner === undefined ? allStreams : [histories[owner]?.segments ?? []];
    const isRemoval = write.type === 'delete' && !write.deferred;
    const arrived =
      owner === undefined
        ? (allArrivals ??= arrivalsOf(histories.flatMap(({ deliveries }) => deliveries)))
        : arrivals[owner];
    const arrivedMs = arrived?.get(isRemoval ? write.uid : write.earliestVersion);
    const broken = streams.filter((segments) => !segments.some((segment) => fallsInside(write, segment)));
    const owed = broken.length === 0;
    if (owed) result.audited++;
    if (owed && arrivedMs === undefined) {
      const what = isRemoval ? 'its deletion' : `version ${write.earliestVersion}`;
      const whose = owner === undefined ? 'every' : `replica ${owner}'s`;
      findings.add('lost-event', write, `${whose} unbroken watch skipped ${what}`);
      continue;
    }
    const relistedMs = broken.flatMap(
      (segments) => segments.find(({ listVersion }) => listVersion >= write.earliestVersion)?.listedMs ?? [],
    );
    const knownMs = arrivedMs ?? maximum(relistedMs);
    if (knownMs !== undefined) result.knownMs.set(write, knownMs);
  }
  return result;
}

/** Where the events lie for the writes of one slice: a delete's may come after its end. */
export function versionsOfEvents(writes: readonly Write[], { from, to }: VersionRange): VersionRange {
  const ends = writes
    .filter(({ outcome }) => outcome === 'acknowledged')
    .map(({ latestVersion }) => (latestVersion === null ? EVERY_VERSION.to : latestVersion + 1));
  return { from, to: Math.max(to, maximum(ends) ?? to) };
}

export function countDuplicates(deliveries: readonly Delivery[]): number {
  return deliveries.length - new Set(deliveries.map(([version]) => version)).size;
}

function fallsInside({ earliestVersion, latestVersion }: Write, { listVersion, endVersion }: Segment): boolean {
  return earliestVersion > listVersion && (latestVersion ?? Infinity) <= (endVersion ?? Infinity);
}

function streamsOf(segments: readonly Segment[]): Segment[][] {
  const names = new Set(segments.map(({ stream }) => stream));
  return [...names].map((name) => segments.filter(({ stream }) => stream === name));
}

function arrivalsOf(deliveries: readonly Delivery[]): Map<number | string, number> {
  const arrivals = new Map<number | string, number>();
  for (const [version, receivedMs, deletedUid] of deliveries) {
    const key = deletedUid ?? version;
    arrivals.set(key, Math.min(receivedMs, arrivals.get(key) ?? Infinity));
  }
  return arrivals;
}
