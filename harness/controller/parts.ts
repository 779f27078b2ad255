import type { ListWatch } from '../kube/list-watch.js';
import type { KubeObject } from '../kube/resource.js';
import { RECONNECT_BACKOFF, type BackoffPolicy } from './backoff.js';
import { systemClock, type Clock } from './clock.js';
import type { EffectStore } from './effects/effect-store.js';
import { Informer, type InformerOptions } from './informer.js';
import { editTable, type EditTable } from './protocol/editor.js';

/** The seams at which a controller can be observed, or built wrongly on purpose. */
export interface Parts {
  editTable: EditTable;
  createInformer: <T extends KubeObject>(options: InformerOptions<T>) => Informer<T>;
  /** Sees the watched resource's requests as they are sent. */
  wrapSource: <T extends KubeObject>(source: ListWatch<T>) => ListWatch<T>;
  wrapEffects: (store: EffectStore) => EffectStore;
  reconnectBackoff: BackoffPolicy;
  clock: Clock;
}

export const STANDARD_PARTS: Parts = {
  editTable,
  createInformer: (options) => new Informer(options),
  wrapSource: (source) => source,
  wrapEffects: (store) => store,
  reconnectBackoff: RECONNECT_BACKOFF,
  clock: systemClock,
};
