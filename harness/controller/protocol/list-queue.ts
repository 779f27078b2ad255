// Lists take turns across all replicas, first come first served. A ticket counts only while its holder has a Lease.
import { isAtOrPast } from './version.js';
import type { View, Write } from './view.js';

/** A stale view can only overcount the tickets ahead, so the budget is never exceeded. */
export function mayList({ tickets, members }: View, ticketName: string, budget: number): boolean {
  const own = tickets.find(({ name }) => name === ticketName);
  if (!own) return false;
  return (
    tickets.filter(({ holder, version }) => members.has(holder) && isAtOrPast(own.version, version)).length <= budget
  );
}

/** Makes the member's tickets the one that it wants, and clears away those of the dead. */
export function ticketWrites({ tickets, members }: View, identity: string, wanted: string | undefined): Write[] {
  const writes: Write[] = tickets
    .filter(({ name, holder }) => (holder === identity ? name !== wanted : !members.has(holder)))
    .map(({ name, version }) => ({ type: 'delete', name, ifVersion: version }));
  if (wanted !== undefined && !tickets.some(({ name }) => name === wanted)) {
    writes.push({ type: 'ticket', name: wanted, holder: identity });
  }
  return writes;
}
