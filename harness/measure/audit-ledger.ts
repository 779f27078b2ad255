import type { Write } from '../churn/ledger.js';
import type { ObjectMeta } from '../kube/resource.js';
import type { Findings } from './findings.js';

/** The objects that should exist: those at the start, with the ledger's writes applied. */
export class ExpectedObjects {
  readonly #expected: Map<string, ObjectMeta>;
  readonly #live: Map<string, ObjectMeta>;

  /** `live` is the server's list, which is needed only to `compare`. */
  constructor(start: readonly ObjectMeta[], live: readonly ObjectMeta[] = []) {
    this.#expected = byKey(start);
    this.#live = byKey(live);
  }

  get objects(): ObjectMeta[] {
    return [...this.#expected.values()];
  }

  /** Each object's acknowledged writes must come in their order. */
  apply(writes: Iterable<Write>): this {
    for (const write of writes) {
      const { uid, namespace, name, outcome } = write;
      const key = keyOf(write);
      // Nothing can be said of such an object, and the writer leaves it alone from then on.
      if (outcome === 'unknown' || write.deferred) this.#live.delete(key);
      if (outcome === 'refused') continue;
      if (outcome === 'unknown' || write.type === 'delete') this.#expected.delete(key);
      else this.#expected.set(key, { uid, namespace, name, resourceVersion: String(write.earliestVersion) });
    }
    return this;
  }

  /**
   * The server's list is the yardstick for the stores, so first it must agree with the ledger. Where `othersWrite`, as
   * a controller does with a status, an object may be newer than the writer left it.
   */
  compare(findings: Findings, othersWrite = false): void {
    for (const [key, object] of this.#live) {
      const written = this.#expected.get(key);
      if (written?.resourceVersion === object.resourceVersion) continue;
      if (othersWrite && Number(object.resourceVersion) > Number(written?.resourceVersion)) continue;
      const ledgerSays = written ? `version ${written.resourceVersion}` : 'no such object';
      findings.add('ledger-mismatch', object, `listed at ${object.resourceVersion}, but the ledger has ${ledgerSays}`);
    }
    for (const [key, object] of this.#expected) {
      if (!this.#live.has(key)) findings.add('ledger-mismatch', object, 'in the ledger, but not in the list');
    }
  }
}

/** For a ledger that is short enough to hold. */
export function auditLedger(
  start: readonly ObjectMeta[],
  writes: readonly Write[],
  live: readonly ObjectMeta[],
  findings: Findings,
  othersWrite = false,
): void {
  new ExpectedObjects(start, live).apply(writes).compare(findings, othersWrite);
}

function byKey(objects: readonly ObjectMeta[]): Map<string, ObjectMeta> {
  return new Map(objects.map((object) => [keyOf(object), object]));
}

// By name, because a create with no answer has no UID.
function keyOf({ namespace, name }: Pick<ObjectMeta, 'namespace' | 'name'>): string {
  return `${namespace ?? ''}/${name}`;
}
