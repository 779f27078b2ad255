import type { WriteType } from './ledger.js';
import { isWritersOwn } from './names.js';
import { Population, type Member } from './population.js';
import type { Random } from './random.js';
import type { Workload } from './workload.js';

/** Says which objects a write draws from. Hot ones take their share of the updates, and are never deleted. */
export function populations(
  objects: readonly Member[],
  hot: Workload['hot'],
  random: Random,
): (type: WriteType) => Population {
  // Names are random, so the first few are a fair sample, and the same one in every trial.
  const members = objects.filter(isWritersOwn).sort((a, b) => (a.name < b.name ? -1 : 1));
  const hotMembers = members.splice(0, hot?.objects ?? 0);
  const [few, rest] = [new Population(hotMembers, random), new Population(members, random)];
  if (!hot || hotMembers.length === 0) return () => rest;
  return (type) => (type === 'update' && random() < hot.share ? few : rest);
}
