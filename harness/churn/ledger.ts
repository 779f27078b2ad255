export const WRITE_TYPES = ['create', 'update', 'delete'] as const;
export type WriteType = (typeof WRITE_TYPES)[number];

/** Times are from `nowMs`. */
export interface Write {
  type: WriteType;
  /** Which of the writer's servers it went through. */
  target: number;
  namespace: string | undefined;
  name: string;
  /** Empty for a create that was not acknowledged. */
  uid: string;
  plannedMs: number;
  finishedMs: number;
  /** `unknown`: no answer, or a server error, so it may or may not have happened. */
  outcome: 'acknowledged' | 'refused' | 'unknown';
  /**
   * Bounds on an acknowledged write's resource version. They are equal, except for a delete, whose reply need not
   * carry one: it lies after what was acknowledged before it, and before what was sent after it, if anything was.
   */
  earliestVersion: number;
  latestVersion: number | null;
  /** A delete that a finalizer holds up. It only marks the object, and has a version like an update. */
  deferred?: true;
}

export type WriteRequest = Pick<Write, 'type' | 'target' | 'namespace' | 'name' | 'uid' | 'plannedMs'>;

export interface PendingWrite {
  write: Write;
  /** Deletes that were acknowledged before this write was sent. */
  follows: Write[];
}

/** Every write, in the order sent. No object has two writes in flight, so that is also each object's order. */
export class Ledger {
  readonly writes: Write[] = [];
  #highestVersion: number;
  #unboundedDeletes: Write[] = [];

  /** `version` is that of the list which the writer starts from. */
  constructor(version: number) {
    this.#highestVersion = version;
  }

  open({ type, target, namespace, name, uid, plannedMs }: WriteRequest): PendingWrite {
    const write: Write = {
      type,
      target,
      namespace,
      name,
      uid,
      plannedMs,
      finishedMs: plannedMs,
      outcome: 'unknown',
      earliestVersion: this.#highestVersion + 1,
      latestVersion: null,
    };
    this.writes.push(write);
    return { write, follows: type === 'delete' ? [] : this.#unboundedDeletes.splice(0) };
  }

  acknowledge({ write, follows }: PendingWrite, version: number | undefined): void {
    write.outcome = 'acknowledged';
    if (version === undefined) {
      this.#unboundedDeletes.push(write);
      return;
    }
    write.earliestVersion = write.latestVersion = version;
    this.#highestVersion = Math.max(this.#highestVersion, version);
    for (const deletion of follows) deletion.latestVersion = version - 1;
  }

  fail({ write, follows }: PendingWrite, outcome: 'refused' | 'unknown'): void {
    write.outcome = outcome;
    this.#unboundedDeletes.push(...follows);
  }
}
