import { KubeClient } from '../kube/client.js';
import type { Endpoint } from '../kube/endpoint.js';
import { processCpuSeconds, processPeakBytes } from './os.js';
import { growth, sumIfComplete } from './samples.js';
import { scrape, type Scrape } from './scrape.js';

interface MeteredServer {
  name: string;
  endpoint: Endpoint;
  pid?: number | undefined;
}

/** Reads the API servers of one arm: from the OS where it can, and otherwise from each server's own metrics. */
export class ServerMeter implements AsyncDisposable {
  readonly #servers: readonly MeteredServer[];
  readonly #clients: KubeClient[];
  readonly #signal: AbortSignal;

  constructor(servers: readonly MeteredServer[], signal: AbortSignal) {
    this.#servers = servers;
    this.#clients = servers.map(({ endpoint }) => new KubeClient(endpoint));
    this.#signal = signal;
  }

  get names(): string[] {
    return this.#servers.map(({ name }) => name);
  }

  scrape(): Promise<(Scrape | undefined)[]> {
    return Promise.all(this.#clients.map((client) => scrape(client, this.#signal)));
  }

  /** Free for the servers, so it may be sampled inside a window. */
  osCpuSeconds(): number | undefined {
    return sumIfComplete(this.#servers.map(({ pid }) => processCpuSeconds(pid)));
  }

  /** For the edges of a window only, since it may scrape. */
  async cpuSeconds(): Promise<number | undefined> {
    return this.osCpuSeconds() ?? sumIfComplete((await this.scrape()).map((scraped) => scraped?.cpuSeconds));
  }

  peakBytes(): number | undefined {
    return sumIfComplete(this.#servers.map(({ pid }) => processPeakBytes(pid)));
  }

  /** Only for servers that the harness started. Resolves with the CPU seconds that it cost them. */
  async forceCollection(): Promise<number | undefined> {
    const request = { path: '/debug/pprof/heap', query: { gc: 1 }, signal: this.#signal };
    const before = await this.cpuSeconds();
    await Promise.all(this.#clients.map((client) => client.bytes(request)));
    return growth(before, await this.cpuSeconds());
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#clients.map((client) => client[Symbol.asyncDispose]()));
  }
}
