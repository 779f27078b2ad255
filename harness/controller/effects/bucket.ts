// The rules of an effect store, over a share of its contents that is read and written as one.
import type { Fence } from '../protocol/member.js';
import { includes, overlaps, type Territory } from '../protocol/territory.js';
import { isAtOrPast, newest } from '../protocol/version.js';
import type { Effect, EffectOutcome, Legacy } from './effect-store.js';
import { decodeFences, encodeFoldedFences, fenceKeys, foldFences } from './fences.js';

// Fences and boundaries already keep a deleted object from returning, so only recent deletions are kept.
const KEPT_DELETIONS = 32;
// A bucket that no effect ever changes must not fill with fences.
const MAX_FENCE_KEYS = 16;

export class Bucket {
  /** It has to be written. */
  changed: boolean;
  #fences: Fence[];
  readonly #effects: Map<string, Effect>;
  /** The newest version among the deletions that are no longer kept. */
  readonly #forgotten: string;

  constructor(data: Record<string, string> = {}) {
    const { effects = '[]', forgotten = '0' } = data;
    const keys = fenceKeys(data).length;
    this.changed = keys > MAX_FENCE_KEYS;
    this.#fences = keys > 1 ? foldFences(decodeFences(data)) : decodeFences(data);
    this.#effects = new Map((JSON.parse(effects) as Effect[]).map((effect) => [effect.uid, effect]));
    this.#forgotten = forgotten;
  }

  live(): Effect[] {
    return [...this.#effects.values()].filter(({ deleted }) => !deleted);
  }

  /** Storing the fence is the caller's business. */
  raiseFence(territory: Territory, generation: number): Legacy {
    const later = this.#fences.find((fence) => fence.generation > generation && overlaps(fence.territory, territory));
    if (later) throw new Error(`Generation ${generation} cannot take a range that ${later.generation} has fenced.`);
    this.#fences = foldFences([...this.#fences, { territory, generation }]);
    const within = [...this.#effects.values()].filter((effect) => includes(territory, effect));
    return { effects: within.filter(({ deleted }) => !deleted), boundary: this.#newestWith(within) };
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

  encode(): Record<string, string> {
    const deletions = [...this.#effects.values()].filter(({ deleted }) => deleted);
    return {
      ...encodeFoldedFences(this.#fences),
      effects: JSON.stringify([...this.live(), ...deletions.slice(-KEPT_DELETIONS)]),
      forgotten: this.#newestWith(deletions.slice(0, -KEPT_DELETIONS)),
    };
  }

  #newestWith(effects: Effect[]): string {
    return newest([this.#forgotten, ...effects.map(({ resourceVersion }) => resourceVersion)]);
  }
}
