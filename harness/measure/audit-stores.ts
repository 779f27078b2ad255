import type { ObjectMeta } from '../kube/resource.js';
import type { Findings } from './findings.js';

/**
 * Every live object must be in exactly one store, at its listed version or later, and no store may hold anything else. Returns
 * the coverage: the share of objects, live or wrongly held, for which that is so.
 */
export function auditStores(
  live: readonly ObjectMeta[],
  stores: readonly (readonly ObjectMeta[])[],
  findings: Findings,
): number {
  const copies = new Map<string, { replica: number; object: ObjectMeta }[]>();
  stores.forEach((store, replica) => {
    for (const object of store) copies.set(object.uid, [...(copies.get(object.uid) ?? []), { replica, object }]);
  });

  let right = 0;
  for (const object of live) {
    const [first, ...others] = copies.get(object.uid) ?? [];
    copies.delete(object.uid);
    if (!first) {
      findings.add('missing', object, 'in no store');
    } else if (others.length > 0) {
      findings.add('overlap', object, `held by replicas ${[first, ...others].map((copy) => copy.replica).join(', ')}`);
    } else if (Number(first.object.resourceVersion) < Number(object.resourceVersion)) {
      const versions = `version ${first.object.resourceVersion}, not ${object.resourceVersion}`;
      findings.add('stale', object, `replica ${first.replica} holds ${versions}`);
    } else {
      right++;
    }
  }
  for (const [leftover] of copies.values()) {
    if (leftover) findings.add('not-deleted', leftover.object, `still held by replica ${leftover.replica}`);
  }
  const judged = live.length + copies.size;
  return judged === 0 ? 1 : right / judged;
}

/** For replicas that are all sent the same objects: each object stays only in a store that has it newest. */
export function newestCopies(stores: readonly (readonly ObjectMeta[])[]): ObjectMeta[][] {
  const newest = new Map<string, ObjectMeta>();
  for (const object of stores.flat()) {
    const known = newest.get(object.uid);
    if (!known || Number(object.resourceVersion) > Number(known.resourceVersion)) newest.set(object.uid, object);
  }
  return stores.map((store) => store.filter((object) => newest.get(object.uid) === object));
}
