import type { Write } from '../../churn/ledger.js';
import type { Workload } from '../../churn/workload.js';
import { Writer, type Inventory } from '../../churn/writer.js';
import { KubeClient } from '../../kube/client.js';
import type { Endpoint } from '../../kube/endpoint.js';

// A writer that a fault adds keeps its objects changing, without doubling the scenario's load.
const EXTRA_WRITER_SHARE = 0.2;

/** The writes that run under a drill. No two of its writers share an object. */
export class Churn implements AsyncDisposable {
  readonly #client: KubeClient;
  readonly #ratePerSecond: number;
  readonly #writers: Writer[] = [];
  readonly #running: Promise<unknown>[] = [];
  readonly #stop = new AbortController();

  constructor(endpoint: Endpoint, ratePerSecond: number) {
    this.#client = new KubeClient(endpoint);
    this.#ratePerSecond = ratePerSecond;
  }

  async add(workload: Workload, inventory: Inventory, createFirst = 0): Promise<void> {
    // The version differs whenever the data does, so names never collide with those that an earlier drill left.
    const writer = new Writer([this.#client], { workload, inventory, seed: inventory.version + this.#writers.length });
    this.#writers.push(writer);
    await writer.burst('create', createFirst);
    const ratePerSecond = this.#ratePerSecond * (this.#writers.length > 1 ? EXTRA_WRITER_SHARE : 1);
    const running = writer.churn({ ratePerSecond }, this.#stop.signal);
    // `finish` reports it.
    running.catch(() => undefined);
    this.#running.push(running);
  }

  async finish(): Promise<Write[]> {
    this.#stop.abort();
    await Promise.all(this.#running);
    return this.#writers.flatMap(({ writes }) => writes);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#stop.abort();
    await this.#client[Symbol.asyncDispose]();
    await Promise.allSettled(this.#running);
    for (const { ledger } of this.#writers) ledger[Symbol.dispose]();
  }
}
