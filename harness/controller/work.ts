import type { KubeObject, ObjectMeta } from '../kube/resource.js';
import type { EffectOutcome } from './effects/effect-store.js';

interface WorkBase {
  /** The UID and the version identify this piece of work, whichever replica does it and however often. */
  key: ObjectMeta;
  /** The table's generation. Every later owner of the object has a higher one. */
  fencingToken: number;
  /** Aborts when this replica has lost its Lease, or can wait no longer to stop. */
  signal: AbortSignal;
  /** Records the effect of this work. Only an object with a record is sure to have its deletion reported. */
  commit: (value?: unknown) => Promise<EffectOutcome>;
}

/** One call to `reconcile`. A deletion has no object when it was found from the effect store's record alone. */
export type Work<T> = WorkBase &
  ({ deleted: false; object: T & KubeObject } | { deleted: true; object: (T & KubeObject) | undefined });

/** Called at least once for the latest state of every object. A rejection is retried, with backoff. */
export type Reconcile<T> = (work: Work<T>) => unknown;

export type WorkItem<T> = { metadata: ObjectMeta } & (
  { deleted: false; object: T } | { deleted: true; object: T | undefined }
);

export function workKey({ uid, namespace, name }: ObjectMeta, resourceVersion: string): ObjectMeta {
  return { uid, namespace, name, resourceVersion };
}
