// The rules of an effect store, over a share of its contents that is read and written as one.
import { z } from 'zod';
import { includes, isEmpty, overlaps, subtract, territorySchema, type Territory } from '../protocol/territory.js';
import { isAtOrPast } from '../protocol/version.js';
import type { Effect, EffectOutcome } from './effect-store.js';

const fencesSchema = z.array(z.object({ territory: territorySchema, generation: z.int() }));

// Fences and the queue's order already keep a deleted object from returning, so only recent deletions are kept.
const KEPT_DELETIONS = 32;

export class Bucket {
  changed = false;
  #fences: z.infer<typeof fencesSchema>;
  readonly #effects: Map<string, Effect>;

  constructor({ fences = '[]', effects = '[]' }: { fences?: string; effects?: string } = {}) {
    this.#fences = fencesSchema.parse(JSON.parse(fences));
    this.#effects = new Map((JSON.parse(effects) as Effect[]).map((effect) => [effect.uid, effect]));
  }

  live(): Effect[] {
    return [...this.#effects.values()].filter(({ deleted }) => !deleted);
  }

  raiseFence(territory: Territory, generation: number): Effect[] {
    // A fence under the other key is from a table that has been deleted since.
    const fences = this.#fences.filter(
      (fence) => fence.territory.key === territory.key || fence.generation > generation,
    );
    const later = fences.find((fence) => fence.generation > generation && overlaps(fence.territory, territory));
    if (later) throw new Error(`Generation ${generation} cannot take a range that ${later.generation} has fenced.`);
    this.#fences = fences
      .map((fence) => ({ ...fence, territory: subtract(fence.territory, territory) }))
      .filter((fence) => !isEmpty(fence.territory))
      .concat({ territory, generation });
    this.changed = true;
    return this.live().filter((effect) => includes(territory, effect));
  }

  apply(effect: Effect): EffectOutcome {
    if (
      this.#fences.some(({ territory, generation }) => generation > effect.generation && includes(territory, effect))
    ) {
      return 'fenced';
    }
    const held = this.#effects.get(effect.uid);
    if (held && !isAtOrPast(effect.resourceVersion, held.resourceVersion)) return 'older';
    // A deletion that a list revealed has the list's version, which can be the object's last.
    if (held?.resourceVersion === effect.resourceVersion && (held.deleted || !effect.deleted)) return 'repeat';
    this.#effects.delete(effect.uid);
    this.#effects.set(effect.uid, effect);
    this.changed = true;
    return 'applied';
  }

  encode(): { fences: string; effects: string } {
    const deletions = [...this.#effects.values()].filter(({ deleted }) => deleted).slice(-KEPT_DELETIONS);
    return {
      fences: JSON.stringify(fencesSchema.encode(this.#fences)),
      effects: JSON.stringify([...this.live(), ...deletions]),
    };
  }
}
