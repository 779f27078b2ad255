import type { WriteType } from './ledger.js';
import { isWritersOwn } from './names.js';
import { shareOf, type Part } from './part.js';
import { Population, type Member } from './population.js';
import type { Random } from './random.js';
import type { Workload } from './workload.js';

/** Says which objects a write draws from. Hot ones take their share of the updates, and are never deleted. */
export function populations(
  objects: readonly Member[],
  hot: Workload['hot'],
  random: Random,
  part: Part,
): (type: WriteType) => Population {
  const members = inOrder(objects);
  const hotMembers = members.splice(0, shareOf(hot?.objects ?? 0, part));
  const [few, rest] = [new Population(hotMembers, random), new Population(members, random)];
  if (!hot || hotMembers.length === 0) return () => rest;
  return (type) => (type === 'update' && random() < hot.share ? few : rest);
}

/** Each writer's objects. Dealt in turn, the hot ones are the same however many writers there are. */
export function dealOut<Dealt extends Member>(objects: readonly Dealt[], writers: number): Dealt[][] {
  const hands = Array.from({ length: writers }, (): Dealt[] => []);
  inOrder(objects).forEach((object, index) => hands[index % writers]?.push(object));
  return hands;
}

// Names are random, so the first few are a fair sample, and the same one in every trial.
function inOrder<Sorted extends Member>(objects: readonly Sorted[]): Sorted[] {
  return objects.filter(isWritersOwn).sort((a, b) => (a.name < b.name ? -1 : 1));
}
