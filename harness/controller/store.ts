import type { KubeObject, ObjectMeta } from '../kube/resource.js';

export interface Change<T> {
  type: 'added' | 'modified' | 'deleted';
  /** For a deletion that only a list revealed, the last state that was seen. */
  object: T;
  source: 'list' | 'watch';
}

/** A store that is kept by UID needs the UID. */
type StoreKey = Pick<ObjectMeta, 'namespace' | 'name'> & { uid?: string };

export interface ReadonlyStore<T> {
  readonly size: number;
  get(key: StoreKey): T | undefined;
  values(): IterableIterator<T>;
}

/** A list in progress. The store is untouched until `commit`. */
export interface Replacement<T> {
  add(object: T): void;
  commit(): Change<T>[];
}

export class Store<T extends KubeObject> implements ReadonlyStore<T> {
  readonly #keyOf: (key: StoreKey) => string;
  #objects = new Map<string, T>();

  constructor(by: 'name' | 'uid' = 'name') {
    this.#keyOf = by === 'name' ? nameKey : ({ uid }) => uid ?? '';
  }

  get size(): number {
    return this.#objects.size;
  }

  get(key: StoreKey): T | undefined {
    return this.#objects.get(this.#keyOf(key));
  }

  values(): IterableIterator<T> {
    return this.#objects.values();
  }

  put(object: T): void {
    this.#objects.set(this.#keyOf(object.metadata), object);
  }

  delete(object: T): void {
    this.#objects.delete(this.#keyOf(object.metadata));
  }

  replace(): Replacement<T> {
    const next = new Map<string, T>();
    return {
      add: (object) => {
        const key = this.#keyOf(object.metadata);
        const held = this.#objects.get(key);
        // Keeping the copy that is already held stops a relist from doubling memory.
        next.set(key, held && isSameVersion(held.metadata, object.metadata) ? held : object);
      },
      commit: () => {
        const changes = differences(this.#objects, next);
        this.#objects = next;
        return changes;
      },
    };
  }
}

function nameKey({ namespace, name }: StoreKey): string {
  return `${namespace ?? ''}/${name}`;
}

function isSameVersion(one: ObjectMeta, other: ObjectMeta): boolean {
  return one.uid === other.uid && one.resourceVersion === other.resourceVersion;
}

// A name that was deleted and created again is two objects: a deletion, and then an addition.
function differences<T extends KubeObject>(before: Map<string, T>, after: Map<string, T>): Change<T>[] {
  const changes: Change<T>[] = [];
  for (const [key, object] of before) {
    if (after.get(key)?.metadata.uid !== object.metadata.uid) changes.push({ type: 'deleted', object, source: 'list' });
  }
  for (const [key, object] of after) {
    const held = before.get(key);
    if (held === object) continue;
    changes.push({ type: held?.metadata.uid === object.metadata.uid ? 'modified' : 'added', object, source: 'list' });
  }
  return changes;
}
