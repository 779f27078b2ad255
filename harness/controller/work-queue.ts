// Runs the newest known state of each object at least once, and never two states of one object at a time.
import type { ObjectMeta } from '../kube/resource.js';
import { isAtOrPast } from './protocol/version.js';

interface Task {
  /** Its `resourceVersion` orders the tasks of one UID. */
  metadata: ObjectMeta;
}

interface WorkQueueOptions<T> {
  concurrency: number;
  /** While this is false nothing starts. Call `startWhatCan` when it may be true again. */
  isOpen(): boolean;
  /** A task that may not start waits for `review`. */
  mayStart(task: T): boolean;
  /** A task that is not wanted is forgotten. */
  isWanted(task: T): boolean;
  run(task: T, waitedMs: number): Promise<void>;
  /** Resolves when a failed task should run again. */
  backOff(failures: number, error: unknown): Promise<void>;
  nowMs(): number;
  onFinished(): void;
}

interface Entry<T> {
  task: T;
  sinceMs: number;
  failures: number;
  isBackingOff: boolean;
}

// Fresh changes go ahead of retries and of a range that has just moved, but a flood of them must not starve those.
const TURNS_PER_BACKLOG_TURN = 4;

export class WorkQueue<T extends Task> {
  readonly #options: WorkQueueOptions<T>;
  readonly #pending = new Map<string, Entry<T>>();
  readonly #running = new Map<string, T>();
  readonly #lanes = { change: new Set<string>(), backlog: new Set<string>() };
  #started = 0;

  constructor(options: WorkQueueOptions<T>) {
    this.#options = options;
  }

  get depth(): number {
    return this.#pending.size;
  }

  get running(): T[] {
    return [...this.#running.values()];
  }

  add(task: T, lane: 'change' | 'backlog'): void {
    const { uid, resourceVersion } = task.metadata;
    const waiting = this.#pending.get(uid);
    if (waiting && !isAtOrPast(resourceVersion, waiting.task.metadata.resourceVersion)) return;
    this.#pending.set(uid, {
      task,
      sinceMs: waiting?.sinceMs ?? this.#options.nowMs(),
      failures: 0,
      isBackingOff: false,
    });
    this.#lanes[lane].add(uid);
    this.startWhatCan();
  }

  /** Call whenever `mayStart` or `isWanted` may have changed its answer. */
  review(): void {
    for (const [uid, { task }] of this.#pending) {
      if (this.#options.isWanted(task)) this.#lanes.backlog.add(uid);
      else this.#pending.delete(uid);
    }
    this.startWhatCan();
  }

  startWhatCan(): void {
    const { change, backlog } = this.#lanes;
    while (this.#running.size < this.#options.concurrency && this.#options.isOpen()) {
      const isBacklogsTurn = backlog.size > 0 && this.#started % TURNS_PER_BACKLOG_TURN === 0;
      const lane = isBacklogsTurn || change.size === 0 ? backlog : change;
      const [uid] = lane;
      if (uid === undefined) return;
      lane.delete(uid);
      const entry = this.#pending.get(uid);
      if (entry && !entry.isBackingOff && !this.#running.has(uid) && this.#options.mayStart(entry.task))
        void this.#run(uid, entry);
    }
  }

  async #run(uid: string, entry: Entry<T>): Promise<void> {
    this.#started++;
    this.#pending.delete(uid);
    this.#running.set(uid, entry.task);
    await this.#options.run(entry.task, this.#options.nowMs() - entry.sinceMs).catch((error: unknown) => {
      if (!this.#pending.has(uid) && this.#options.isWanted(entry.task)) void this.#retry(uid, entry, error);
    });
    this.#running.delete(uid);
    if (this.#pending.has(uid)) this.#lanes.change.add(uid);
    this.startWhatCan();
    this.#options.onFinished();
  }

  async #retry(uid: string, entry: Entry<T>, error: unknown): Promise<void> {
    entry.isBackingOff = true;
    this.#pending.set(uid, entry);
    await this.#options.backOff(++entry.failures, error);
    entry.isBackingOff = false;
    this.#lanes.backlog.add(uid);
    this.startWhatCan();
  }
}
