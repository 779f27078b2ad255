import { Counter, Registry } from 'prom-client';
import type { Write, WriteType } from '../churn/ledger.js';
import { Writer, type Churn, type Churned, type WriterOptions } from '../churn/writer.js';
import { KubeClient } from '../kube/client.js';
import type { Endpoint } from '../kube/endpoint.js';
import { ownCpuSeconds } from '../measure/os.js';
import { timeList, type ListRequest } from '../measure/list-latency.js';
import { configured } from './protocol.js';
import type { Service } from './serve.js';

export interface WriterConfig extends WriterOptions {
  targets: Endpoint[];
}

export interface WriterApi {
  configure(config: WriterConfig): void;
  burst(type: WriteType, count: number): Promise<void>;
  /** Answers when the time is up or `stop` is called, and every write has finished. */
  churn(pace: Churn): Promise<Churned & { cpuSeconds: number }>;
  stop(): void;
  ledger(): Write[];
  /** Here, and not in the coordinator, because workers may be nearer to the cluster. */
  timeList(request: ListRequest): Promise<number>;
}

export function writerService(): Service<WriterApi> {
  let writer: Writer | undefined;
  let churning = new AbortController();
  const calls: WriterApi = {
    configure(config) {
      const clients = config.targets.map((target) => new KubeClient(target));
      writer = new Writer(clients, config);
    },
    burst: (type, count) => configured(writer).burst(type, count),
    async churn(pace) {
      const cpuBefore = ownCpuSeconds();
      try {
        const churned = await configured(writer).churn(pace, churning.signal);
        return { ...churned, cpuSeconds: ownCpuSeconds() - cpuBefore };
      } finally {
        // Renewed here, and not at the start, so that a `stop` that overtakes its `churn` still counts.
        churning = new AbortController();
      }
    },
    stop: () => churning.abort(),
    ledger: () => configured(writer).writes,
    timeList,
  };
  return { calls, registry: writerMetrics(() => writer?.writes ?? []) };
}

function writerMetrics(writes: () => Write[]): Registry {
  const registry = new Registry();
  new Counter({
    name: 'shardbench_writes_total',
    help: 'Writes sent, by type and outcome. A write in flight is unknown.',
    labelNames: ['type', 'outcome'],
    registers: [registry],
    collect() {
      this.reset();
      for (const { type, outcome } of writes()) this.inc({ type, outcome });
    },
  });
  return registry;
}
