import { nowMs } from '../../churn/time.js';
import { isWithin } from '../../churn/version-log.js';
import type { Fleet } from '../../fleet/fleet.js';
import type { Writers } from '../../fleet/writers.js';
import { auditEvents, countDuplicates, versionsOfEvents, type OwnerOf } from '../../measure/audit-events.js';
import { Findings } from '../../measure/findings.js';
import { WriteTimings, type WriteWindow } from '../../measure/write-timings.js';

interface Followed {
  /** Writes that fell in an unbroken watch. */
  audited: number;
  duplicates: number;
  findings: Findings;
  /** One for each window. */
  timings: WriteTimings[];
}

/** Follows every write to its event, a slice of versions at a time, so that memory does not grow with the run. */
export async function followWrites(
  writers: Pick<Writers, 'ledger'>,
  { fleet, target }: { fleet: Pick<Fleet, 'each'>; target: number },
  ownerOf: OwnerOf,
  windows: readonly WriteWindow[],
): Promise<Followed> {
  const timings = windows.map((window) => new WriteTimings(window, target));
  const followed = { audited: 0, duplicates: 0, findings: new Findings(), timings };
  const segments = await fleet.each((replica) => replica.segments());
  for await (const { range, writes } of writers.ledger()) {
    const wanted = versionsOfEvents(writes, range);
    const histories = await fleet.each(async (replica, index) => ({
      segments: segments[index] ?? [],
      deliveries: await replica.deliveries(wanted),
    }));
    const { audited, knownMs } = auditEvents(writes, histories, ownerOf, followed.findings);
    followed.audited += audited;
    followed.duplicates += countDuplicates(
      histories.flatMap(({ deliveries }) => deliveries.filter(([version]) => isWithin(version, range))),
    );
    // A write that never reached its owner has waited at least until now.
    const endMs = nowMs();
    for (const each of timings) for (const write of writes) each.add(write, knownMs.get(write) ?? endMs);
  }
  return followed;
}
