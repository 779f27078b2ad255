import { owners, type RangeTable } from '../../../controller/protocol/table.js';
import type { ControllerReading } from '../../../worker/drill/service.js';
import type { Stage } from '../stage.js';
import { DrillFailure, type Circumstances } from '../subject.js';

/** What would be wrong with the controller if it stayed as it is now, most basic first. */
export function complaintOf(
  replicas: { name: string; reading: ControllerReading | null }[],
  table: RangeTable | undefined,
  { overloaded, filtering }: Circumstances & Pick<Stage, 'filtering'>,
): DrillFailure | undefined {
  const blame = (
    kind: string,
    isAtFault: (reading: ControllerReading) => boolean,
    what: string,
  ): DrillFailure | undefined => {
    const names = replicas.filter(({ reading }) => !reading || isAtFault(reading)).map(({ name }) => name);
    return names.length > 0 ? new DrillFailure(kind, `${names.join(', ')} ${what}.`) : undefined;
  };
  const leaseless = blame(
    'no-lease',
    ({ holdsLease }) => !holdsLease,
    `could not keep a Lease${overloaded ? ' under overload' : ''}`,
  );
  if (leaseless || overloaded) return leaseless;
  if (!table) return new DrillFailure('no-table', 'No replica wrote a range table.');
  const owning = owners(table);
  if (owning.some((owner) => !replicas.some(({ reading }) => reading?.identity === owner))) {
    return new DrillFailure(
      'fixed-ownership',
      "A replica that is gone still owns its ranges. Ownership does not follow who is alive, as when it comes from a replica's ordinal.",
    );
  }
  if (table.next) return new DrillFailure('stuck-handoff', 'A handoff never committed.');
  return (
    blame('fixed-ownership', ({ identity }) => !owning.includes(identity), 'never got a range') ??
    blame(
      'stale-selector',
      ({ selectorGeneration }) => selectorGeneration !== table.generation,
      'never took up the last generation',
    ) ??
    blame('dead-watch', ({ isWatching }) => !isWatching, 'never got a working watch again') ??
    blame('backlog', ({ queued }) => queued > 0, 'never emptied its queue') ??
    blame(
      'false-fallback',
      ({ inFallback }) => inFallback && filtering === 'all',
      'stayed in fallback though the server filters',
    ) ??
    blame(
      'trusts-the-server',
      ({ inFallback }) => !inFallback && filtering === 'none',
      'never noticed that the server ignores the selector',
    )
  );
}
