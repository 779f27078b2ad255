// Faults that the journals show even when the final state is right.
import { movesOf } from '../../../controller/protocol/handoff.js';
import { ownedBy } from '../../../controller/protocol/table.js';
import { includes, intersect, overlaps } from '../../../controller/protocol/territory.js';
import { isAtOrPast } from '../../../controller/protocol/version.js';
import type { DrillFinding } from '../../../run/drills.js';
import type { History } from './history.js';

export function conductFindings(history: History): DrillFinding[] {
  const faults = {
    'no-fencing': unfencedEffects(history),
    'moved-at-once': unboundedMoves(history),
    'selector-missing': missingSelectors(history),
  };
  return Object.entries(faults).flatMap(([kind, [first, ...others]]) =>
    first === undefined
      ? []
      : { kind, detail: others.length > 0 ? `${first} There were ${others.length} more.` : first },
  );
}

// Being dropped as a repeat is not enough: a newer version would have got through.
function unfencedEffects(history: History): string[] {
  const adoptions = history.of('adopted');
  return history.of('effect').flatMap(({ replica, key, generation, outcome, sentMs }) => {
    if (outcome === 'fenced') return [];
    const later = adoptions.find(
      (adoption) => adoption.generation > generation && adoption.atMs < sentMs && includes(adoption.territory, key),
    );
    if (!later) return [];
    return `${replica} sent an effect on ${key.name} under generation ${generation}, after ${later.replica} had taken it under ${later.generation}, and no fence refused it (it was judged "${outcome}").`;
  });
}

function unboundedMoves(history: History): string[] {
  const tables = new Map(history.tables().map((table) => [table.generation, table]));
  const replicas = new Map(history.of('joined').map(({ identity, replica }) => [identity, replica]));
  const adoptions = history.of('adopted');
  return [...tables.values()].flatMap((table) => {
    const before = tables.get(table.generation - 1);
    if (table.cause !== 'handoff' || !before) return [];
    return movesOf({ ...before, next: table }).flatMap(({ from, to }) => {
      const move = `Generation ${table.generation} moved a range from ${replicas.get(from) ?? from} to ${replicas.get(to) ?? to}`;
      const boundary = table.boundaries?.[from];
      if (boundary === undefined) return `${move} with no boundary.`;
      const moved = intersect(ownedBy(table.key, before, from), ownedBy(table.key, table, to));
      const early = adoptions.find(
        ({ generation, territory, resourceVersion }) =>
          generation === table.generation && overlaps(territory, moved) && !isAtOrPast(resourceVersion, boundary),
      );
      return early ? `${move}, which began at version ${early.resourceVersion}, before the boundary ${boundary}.` : [];
    });
  });
}

function missingSelectors(history: History): string[] {
  const requests = history.of('request');
  return (['list', 'watch'] as const).flatMap((verb) => {
    const sent = requests.filter((request) => request.verb === verb);
    const bare = sent.filter(({ hasSelector }) => !hasSelector).length;
    return bare > 0
      ? `${bare} of ${sent.length} ${verb} requests carried no shard selector, and so asked for everything.`
      : [];
  });
}
