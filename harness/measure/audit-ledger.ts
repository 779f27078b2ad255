import type { Write } from '../churn/ledger.js';
import type { ObjectMeta } from '../kube/resource.js';
import type { Findings } from './findings.js';

/**
 * The server's list is the yardstick for the stores, so first it must equal the start plus the writer's ledger. Where
 * `othersWrite`, as a controller does with a status, an object may be newer than the writer left it.
 */
export function auditLedger(
  start: readonly ObjectMeta[],
  writes: readonly Write[],
  live: readonly ObjectMeta[],
  findings: Findings,
  othersWrite = false,
): void {
  const expected = new Map(start.map((object) => [keyOf(object), object]));
  const uncertain = new Set<string>();
  for (const write of writes) {
    if (write.outcome === 'unknown' || write.deferred) uncertain.add(keyOf(write));
    if (write.outcome !== 'acknowledged') continue;
    const { uid, namespace, name } = write;
    if (write.type === 'delete') expected.delete(keyOf(write));
    else expected.set(keyOf(write), { uid, namespace, name, resourceVersion: String(write.earliestVersion) });
  }

  for (const object of live) {
    const key = keyOf(object);
    const written = expected.get(key);
    expected.delete(key);
    if (uncertain.has(key) || written?.resourceVersion === object.resourceVersion) continue;
    if (othersWrite && Number(object.resourceVersion) > Number(written?.resourceVersion)) continue;
    const ledgerSays = written ? `version ${written.resourceVersion}` : 'no such object';
    findings.add('ledger-mismatch', object, `listed at ${object.resourceVersion}, but the ledger has ${ledgerSays}`);
  }
  for (const [key, object] of expected) {
    if (!uncertain.has(key)) findings.add('ledger-mismatch', object, 'in the ledger, but not in the list');
  }
}

// By name, because a create with no answer has no UID.
function keyOf({ namespace, name }: Pick<ObjectMeta, 'namespace' | 'name'>): string {
  return `${namespace ?? ''}/${name}`;
}
