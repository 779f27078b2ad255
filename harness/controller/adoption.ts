// Takes up ranges that the table has granted. Once the fence is raised, the effect store holds all that earlier
// owners will ever do there. A cache at or past the last of that knows which of those objects have gone since.
import type { KubeObject } from '../kube/resource.js';
import type { Effect } from './effects/effect-store.js';
import type { Environment } from './environment.js';
import type { Fence } from './protocol/member.js';
import { fingerprint, includes } from './protocol/territory.js';
import { isAtOrPast } from './protocol/version.js';
import type { Cache } from './streams/cache.js';
import { workKey, type WorkItem } from './work.js';

export class Adoption<T extends KubeObject> {
  readonly fence: Fence;
  /** Known once the fence is raised. */
  boundary: string | undefined;
  #effects: Effect[] = [];

  constructor(fence: Fence) {
    this.fence = fence;
  }

  isFor({ territory, generation }: Fence): boolean {
    return generation === this.fence.generation && fingerprint(territory) === fingerprint(this.fence.territory);
  }

  async raiseFence(
    { effects, settings, parts, onError }: Environment<T>,
    isCurrent: () => boolean,
    signal: AbortSignal,
  ): Promise<void> {
    while (isCurrent() && !signal.aborted) {
      try {
        const legacy = await effects.raiseFence(this.fence.territory, this.fence.generation);
        this.#effects = legacy.effects;
        this.boundary = legacy.boundary;
        return;
      } catch (error) {
        onError(error as Error);
        await parts.clock.sleep(settings.leaseMs / 10, signal).catch(() => undefined);
      }
    }
  }

  /** Everything in the new ranges, and a deletion for each effect whose object is gone. Undefined until it is known. */
  work(cache: Cache<T>): { items: WorkItem<T>[]; resourceVersion: string } | undefined {
    const resourceVersion = cache.incomingVersion;
    if (this.boundary === undefined || resourceVersion === undefined) return undefined;
    if (!isAtOrPast(resourceVersion, this.boundary)) return undefined;
    const objects = [...cache.objects('incoming')].filter(({ metadata }) => includes(this.fence.territory, metadata));
    const present = new Set(objects.map(({ metadata }) => metadata.uid));
    const deletions = this.#effects
      .filter(({ uid }) => !present.has(uid))
      .map((effect): WorkItem<T> => ({ metadata: workKey(effect, resourceVersion), deleted: true, object: undefined }));
    const states = objects.map((object): WorkItem<T> => ({
      metadata: workKey(object.metadata, object.metadata.resourceVersion),
      deleted: false,
      object,
    }));
    return { items: [...deletions, ...states], resourceVersion };
  }
}
