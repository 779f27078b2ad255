import { Counter, Registry } from 'prom-client';
import type { Ledger, Write, WriteType } from '../churn/ledger.js';
import { nowMs } from '../churn/time.js';
import { EVERY_VERSION, type VersionRange } from '../churn/version-log.js';
import { Writer, type Churn, type Churned, type WriterOptions } from '../churn/writer.js';
import { KubeClient } from '../kube/client.js';
import type { Endpoint } from '../kube/endpoint.js';
import { ExpectedObjects } from '../measure/audit-ledger.js';
import { survey, type Survey } from '../measure/audit-survey.js';
import { ownCpuSeconds } from '../measure/os.js';
import { timeList, type ListRequest } from '../measure/list-latency.js';
import { digestOf, type Snapshot } from '../measure/snapshot.js';
import { configured } from './protocol.js';
import type { Service } from './serve.js';

interface WriterConfig extends WriterOptions {
  targets: Endpoint[];
  inventory: Snapshot;
}

export type Stretch = Churned & { cpuSeconds: number };

export interface WriterApi {
  configure(config: WriterConfig): void;
  burst(type: WriteType, count: number, inFlight?: number): Promise<void>;
  /** Answers when the time is up or `stop` is called, and every write has finished. */
  churn(pace: Churn): Promise<Stretch>;
  stop(): void;
  now(): number;
  lastVersion(): number;
  ledger(range: VersionRange): Write[];
  /** Of the objects that this writer should have left. */
  digest(): string;
  /** These two are here, and not in the coordinator, because workers may be nearer to the cluster. */
  timeList(request: ListRequest): Promise<number>;
  survey(request: ListRequest, replicaCounts: number[]): Promise<Survey>;
}

export function writerService(scratchFolder: string): Service<WriterApi> {
  let writer: Writer | undefined;
  let start: Snapshot['objects'] = [];
  let churning = new AbortController();
  const calls: WriterApi = {
    configure(config) {
      const clients = config.targets.map((target) => new KubeClient(target));
      writer = new Writer(clients, config, scratchFolder);
      start = config.inventory.objects;
    },
    burst: (type, count, inFlight) => configured(writer).burst(type, count, inFlight),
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
    now: nowMs,
    lastVersion: () => configured(writer).ledger.lastVersion,
    ledger: (range) => [...configured(writer).ledger.read(range)],
    digest: () => digestOf(new ExpectedObjects(start).apply(configured(writer).ledger.read(EVERY_VERSION)).objects),
    timeList,
    survey,
  };
  return { calls, registry: writerMetrics(() => writer?.ledger) };
}

function writerMetrics(ledger: () => Ledger | undefined): Registry {
  const registry = new Registry();
  new Counter({
    name: 'shardbench_writes_total',
    help: 'Writes finished, by type and outcome.',
    labelNames: ['type', 'outcome'],
    registers: [registry],
    collect() {
      this.reset();
      for (const [type, outcomes] of Object.entries(ledger()?.counts ?? {})) {
        for (const [outcome, count] of Object.entries(outcomes)) this.inc({ type, outcome }, count);
      }
    },
  });
  return registry;
}
