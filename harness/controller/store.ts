import type { KubeObject, ObjectMeta } from '../kube/resource.js';

export interface Change<T> {
  type: 'added' | 'modified' | 'deleted';
  /** For a deletion that only a list revealed, the last state that was seen. */
  object: T;
  source: 'list' | 'watch';
}

export interface ReadonlyStore<T> {
  readonly size: number;
  get(key: Pick<ObjectMeta, 'namespace' | 'name'>): T | undefined;
  values(): IterableIterator<T>;
}

/** A list in progress. The store is untouched until `commit`. */
export interface Replacement<T> {
  add(object: T): void;
  commit(): Change<T>[];
}

export class Store<T extends KubeObject> implements ReadonlyStore<T> {
  #objects = new Map<string, T>();

  get size(): number {
    return this.#objects.size;
  }

  get(key: Pick<ObjectMeta, 'namespace' | 'name'>): T | undefined {
    return this.#objects.get(storeKey(key));
  }

  values(): IterableIterator<T> {
    return this.#objects.values();
  }

  put(object: T): void {
    this.#objects.set(storeKey(object.metadata), object);
  }

  delete(object: T): void {
    this.#objects.delete(storeKey(object.metadata));
  }

  replace(): Replacement<T> {
    const next = new Map<string, T>();
    return {
      add: (object) => {
        const key = storeKey(object.metadata);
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

function storeKey({ namespace, name }: Pick<ObjectMeta, 'namespace' | 'name'>): string {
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
