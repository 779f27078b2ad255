import { nowMs } from '../churn/time.js';
import type { InformerStats } from '../controller/informer.js';
import type { Segment } from '../measure/audit-events.js';
import type { ListRequest } from '../measure/list-latency.js';
import type { Remote } from '../worker/protocol.js';
import type { ReplicaApi, ReplicaReading } from '../worker/replica-service.js';
import type { Listing } from '../worker/replica.js';
import type { Worker } from './launcher.js';
import { startAll } from './start-all.js';

export type StartReplica = (request: ListRequest) => Promise<Worker<'replica'>>;

interface Slot {
  request: ListRequest;
  worker: Worker<'replica'>;
  /** What the replicas that were killed in this slot had done. */
  past?: { reading: ReplicaReading; segments: Segment[] };
}

/** The replicas of one arm. Readings and histories span restarts. */
export class Fleet implements AsyncDisposable {
  readonly #slots: Slot[];
  readonly #start: StartReplica;

  static async start(requests: readonly ListRequest[], start: StartReplica): Promise<Fleet> {
    const workers = await startAll(requests.map((request) => start(request)));
    return new Fleet(
      workers.map((worker, index) => ({ worker, request: requests[index] as ListRequest })),
      start,
    );
  }

  private constructor(slots: Slot[], start: StartReplica) {
    this.#slots = slots;
    this.#start = start;
  }

  get requests(): ListRequest[] {
    return this.#slots.map(({ request }) => request);
  }

  each<Result>(action: (replica: Remote<ReplicaApi>, index: number) => Promise<Result>): Promise<Result[]> {
    return Promise.all(this.#slots.map(({ worker }, index) => action(worker.api, index)));
  }

  sync(): Promise<Listing[]> {
    return Promise.all(this.#slots.map(({ worker, request }) => worker.api.sync(request)));
  }

  read(): Promise<ReplicaReading[]> {
    return Promise.all(this.#slots.map(readSlot));
  }

  histories(): Promise<Segment[][]> {
    return Promise.all(this.#slots.map(async (slot) => (await historyOf(slot)).segments));
  }

  /** Kills one replica and starts another. Resolves with the seconds from the kill until it holds a list. */
  async restart(index: number): Promise<number> {
    const slot = this.#slots[index % this.#slots.length] as Slot;
    const { segments, lastVersion } = await historyOf(slot);
    slot.past = {
      reading: await readSlot(slot),
      segments: segments.map((segment) => ({ ...segment, endVersion: segment.endVersion ?? lastVersion })),
    };
    const killedMs = nowMs();
    await slot.worker[Symbol.asyncDispose]();
    slot.worker = await this.#start(slot.request);
    const { endMs } = await slot.worker.api.sync(slot.request);
    return (endMs - killedMs) / 1000;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#slots.map(({ worker }) => worker[Symbol.asyncDispose]()));
  }
}

async function historyOf({ worker, past }: Slot): Promise<ReturnType<ReplicaApi['history']>> {
  const { segments, lastVersion } = await worker.api.history();
  return { segments: [...(past?.segments ?? []), ...segments], lastVersion };
}

async function readSlot({ worker, past }: Slot): Promise<ReplicaReading> {
  const reading = await worker.api.read();
  if (!past) return reading;
  const earlier = past.reading;
  const { stats, cpuSeconds, peakBytes } = reading;
  for (const name of Object.keys(stats) as (keyof InformerStats)[]) stats[name] += earlier.stats[name];
  return {
    ...reading,
    bytesReceived: reading.bytesReceived + earlier.bytesReceived,
    cpuSeconds: cpuSeconds === null ? null : cpuSeconds + (earlier.cpuSeconds ?? 0),
    peakBytes: peakBytes === null ? null : Math.max(peakBytes, earlier.peakBytes ?? 0),
  };
}
