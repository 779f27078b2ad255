import type { ObjectMeta } from '../../kube/resource.js';
import type { Territory } from '../protocol/territory.js';

/** The outcome of reconciling one version of one object. */
export interface Effect extends ObjectMeta {
  deleted: boolean;
  /** The fencing token: the table's generation when the work started. */
  generation: number;
  /** Any JSON. */
  value?: unknown;
}

/** `fenced`: the object has a later owner. `repeat` and `older`: this version, or a later one, is already recorded. */
export type EffectOutcome = 'applied' | 'repeat' | 'older' | 'fenced';

/** What earlier owners left in a territory. */
export interface Legacy {
  /** Every effect there that is not a deletion. */
  effects: Effect[];
  /** No effect there, deletions included, has ever had a later resource version. "0" if there has been none. */
  boundary: string;
}

/** Outlives the replicas. It holds the latest effect for each object. */
export interface EffectStore {
  /** From now on, refuses effects in the territory from before this generation. Then reads what is there. */
  raiseFence(territory: Territory, generation: number): Promise<Legacy>;
  /** Checks the fence and the version, and writes, as one atomic step. */
  apply(effect: Effect): Promise<EffectOutcome>;
}
