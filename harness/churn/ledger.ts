import { nowMs } from './time.js';
import { isWithin, VersionLog, type VersionRange } from './version-log.js';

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
   * For a write that failed, the first only gives its place in the ledger.
   */
  earliestVersion: number;
  latestVersion: number | null;
  /** A delete that a finalizer holds up. It only marks the object, and has a version like an update. */
  deferred?: true;
}

type WriteRequest = Pick<Write, 'type' | 'target' | 'namespace' | 'name' | 'uid' | 'plannedMs'>;

interface PendingWrite {
  write: Write;
  /** Deletes that were acknowledged before this write was sent. */
  follows: Write[];
}

export type Outcomes = Record<Write['outcome'], number>;

/** Every finished write. No object has two writes in flight, so each object's writes are in their order. */
export class Ledger implements Disposable {
  readonly counts: Record<WriteType, Outcomes> = { create: noOutcomes(), update: noOutcomes(), delete: noOutcomes() };
  readonly #log: VersionLog<Write>;
  #highestVersion: number;
  #failuresInARow = 0;
  #unboundedDeletes: Write[] = [];

  /** `version` is that of the list which the writer starts from. */
  constructor(version: number, folder?: string) {
    this.#highestVersion = version;
    this.#log = new VersionLog(({ earliestVersion }) => earliestVersion, folder);
  }

  /** Where the ledger ends, give or take a write. */
  get lastVersion(): number {
    return this.#highestVersion + this.#failuresInARow;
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
    return { write, follows: type === 'delete' ? [] : this.#unboundedDeletes.splice(0) };
  }

  acknowledge({ write, follows }: PendingWrite, version: number | undefined): void {
    this.#finish(write, 'acknowledged');
    if (version === undefined) {
      this.#unboundedDeletes.push(write);
      return;
    }
    write.earliestVersion = write.latestVersion = version;
    this.#highestVersion = Math.max(this.#highestVersion, version);
    this.#failuresInARow = 0;
    for (const deletion of follows) {
      deletion.latestVersion = version - 1;
      this.#log.append(deletion);
    }
    this.#log.append(write);
  }

  fail({ write, follows }: PendingWrite, outcome: 'refused' | 'unknown'): void {
    this.#finish(write, outcome);
    // Otherwise a long outage would put all of its writes in one slice.
    write.earliestVersion += this.#failuresInARow++;
    this.#log.append(write);
    this.#unboundedDeletes = follows.length > 0 ? follows.concat(this.#unboundedDeletes) : this.#unboundedDeletes;
  }

  /** By `earliestVersion`. It is whole only while no write is in flight. */
  *read(range: VersionRange): Generator<Write> {
    yield* this.#log.read(range);
    yield* this.#unboundedDeletes.filter(({ earliestVersion }) => isWithin(earliestVersion, range));
  }

  [Symbol.dispose](): void {
    this.#log[Symbol.dispose]();
  }

  #finish(write: Write, outcome: Write['outcome']): void {
    write.outcome = outcome;
    write.finishedMs = nowMs();
    this.counts[write.type][outcome]++;
  }
}

export function noOutcomes(): Outcomes {
  return { acknowledged: 0, refused: 0, unknown: 0 };
}
