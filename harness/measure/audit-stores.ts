import type { ObjectMeta } from '../kube/resource.js';
import type { Findings } from './findings.js';

/**
 * Every live object must be in exactly one store, at its last version, and no store may hold anything else. Returns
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
    } else if (first.object.resourceVersion !== object.resourceVersion) {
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
