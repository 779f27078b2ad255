// What shows only when an arm's replicas are seen side by side.
import { InvalidRunError } from '../../process/errors.js';
import type { ConductFinding } from '../../run/own-controller.js';
import { parseSelector } from '../../sharding/parse-selector.js';
import { RING_SIZE } from '../../sharding/ranges.js';
import { formatBound } from '../../sharding/selector.js';
import type { Tallied } from '../../worker/proxy/tally.js';

// One look may be a member reading its peers before it has renewed a Lease of its own.
const MIN_LOOKS = 2;

/** `selectors` has each replica's. Together they must cover the ring once. */
export function rangeFindings(selectors: string[][]): ConductFinding[] {
  const bare = selectors.findIndex((own) => own.includes(''));
  if (bare !== -1) {
    const detail = `replica ${bare} watches with no shard selector, so nothing is saved. Send $SHARD_SELECTOR, or set controller.selector: inject.`;
    return [{ kind: 'selector-missing', detail }];
  }
  const shards = selectors.flatMap((own, replica) =>
    [...new Set(own)].map((text) => ({ replica, shard: parseSelector(text) })),
  );
  if (new Set(shards.map(({ shard }) => shard?.key)).size > 1) {
    return [{ kind: 'selector-mismatch', detail: 'the replicas do not all shard by the same key.' }];
  }
  const ranges = shards
    .flatMap(({ replica, shard }) => shard?.ranges.map((range) => ({ ...range, replica })) ?? [])
    .sort((a, b) => Number(a.start - b.start));

  const findings: ConductFinding[] = [];
  let covered = { end: 0n, replica: -1 };
  for (const range of [...ranges, { start: RING_SIZE, end: RING_SIZE, replica: -1 }]) {
    if (range.start > covered.end) {
      findings.push({
        kind: 'range-hole',
        detail: `no replica asks for ${formatBound(covered.end)} to ${formatBound(range.start)}.`,
      });
    } else if (range.start < covered.end && range.replica !== covered.replica) {
      const span = `${formatBound(range.start)} to ${formatBound(range.end < covered.end ? range.end : covered.end)}`;
      findings.push({
        kind: 'range-overlap',
        detail: `replicas ${covered.replica} and ${range.replica} both ask for ${span}.`,
      });
    }
    if (range.end > covered.end) covered = range;
  }
  return findings;
}

/** Throws if a replica holds no Lease and keeps asking for another's, as one that waits to be leader does. */
export function requireNoElection(leases: Tallied['leases'][]): void {
  const held = new Set(leases.flatMap(({ written }) => written));
  for (const { asked, written } of leases) {
    const wanted = Object.keys(asked).find((lease) => held.has(lease) && (asked[lease] ?? 0) >= MIN_LOOKS);
    if (written.length > 0 || wanted === undefined) continue;
    throw new InvalidRunError(
      'no-leader-election',
      `The replicas contend for the Lease ${wanted}, so only one of them works. Turn leader election off in ` +
        'controller.command (often --leader-elect=false), or give each replica a Lease of its own with {index}.',
    );
  }
}
