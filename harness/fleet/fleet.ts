import type { ListRequest } from '../measure/list-latency.js';
import type { ReplicaReading } from '../worker/replica-service.js';
import type { Listing } from '../worker/replica.js';
import type { Worker } from './launcher.js';
import { ReplicaSlot } from './replica-slot.js';
import { startAll } from './start-all.js';
import type { WorkerClock } from './worker-clock.js';

type StartReplica = (request: ListRequest) => Promise<Worker<'replica'>>;

/** The replicas of one arm. */
export class Fleet implements AsyncDisposable {
  readonly #slots: ReplicaSlot[];
  readonly #start: StartReplica;

  static async start(requests: readonly ListRequest[], start: StartReplica): Promise<Fleet> {
    const slots = await startAll(requests.map(async (request) => new ReplicaSlot(request, await start(request))));
    return new Fleet(slots, start);
  }

  private constructor(slots: ReplicaSlot[], start: StartReplica) {
    this.#slots = slots;
    this.#start = start;
  }

  get requests(): ListRequest[] {
    return this.#slots.map(({ request }) => request);
  }

  get clocks(): WorkerClock[] {
    return this.#slots.flatMap(({ clocks }) => clocks);
  }

  each<Result>(action: (replica: ReplicaSlot, index: number) => Promise<Result>): Promise<Result[]> {
    return Promise.all(this.#slots.map(action));
  }

  /** Needed before any time that a replica gives can be trusted. */
  async checkClocks(): Promise<void> {
    await this.each(({ clock }) => clock.check());
  }

  sync(): Promise<Listing[]> {
    return this.each((replica) => replica.sync(replica.request));
  }

  read(): Promise<ReplicaReading[]> {
    return this.each((replica) => replica.read());
  }

  /** Kills one replica and starts another. Resolves with the seconds from the kill until it holds a list. */
  restart(index: number): Promise<number> {
    return (this.#slots[index % this.#slots.length] as ReplicaSlot).restart(this.#start);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.each((replica) => replica[Symbol.asyncDispose]());
  }
}
