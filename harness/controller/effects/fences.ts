// A fence is added to a bucket under a key of its own, which needs no read and cannot conflict. The next write of the
// whole bucket folds those keys into one.
import { z } from 'zod';
import { ringPosition } from '../../sharding/hash.js';
import type { Fence } from '../protocol/member.js';
import { fingerprint, isEmpty, subtract, territorySchema } from '../protocol/territory.js';

const fencesSchema = z.array(z.object({ territory: territorySchema, generation: z.int() }));

const FOLDED_KEY = 'fences';

export function fenceKeys(data: Record<string, string>): string[] {
  return Object.keys(data).filter((key) => key.startsWith(FOLDED_KEY));
}

export function decodeFences(data: Record<string, string>): Fence[] {
  return fenceKeys(data).flatMap((key) => fencesSchema.parse(JSON.parse(data[key] as string)));
}

/** The same fence always gets the same key, so a retry adds nothing. */
export function encodeAddedFence(fence: Fence): Record<string, string> {
  const key = `${FOLDED_KEY}.${fence.generation}.${ringPosition(fingerprint(fence.territory)).toString(16)}`;
  return { [key]: JSON.stringify(fencesSchema.encode([fence])) };
}

export function encodeFoldedFences(fences: Fence[]): Record<string, string> {
  return { [FOLDED_KEY]: JSON.stringify(fencesSchema.encode(fences)) };
}

/** Leaves each object under its highest fence alone, whatever order they were raised in. */
export function foldFences(fences: Fence[]): Fence[] {
  return fences
    .toSorted((one, other) => one.generation - other.generation)
    .reduce<Fence[]>(
      (lower, fence) => [
        ...lower
          // A fence under the other key is from a table that has been deleted since.
          .filter(({ territory }) => territory.key === fence.territory.key)
          .map(({ territory, generation }) => ({ territory: subtract(territory, fence.territory), generation }))
          .filter(({ territory }) => !isEmpty(territory)),
        fence,
      ],
      [],
    );
}
