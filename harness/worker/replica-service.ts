import { Counter, Gauge, Registry } from 'prom-client';
import { nowMs } from '../churn/time.js';
import type { VersionRange } from '../churn/version-log.js';
import type { InformerStats } from '../controller/informer.js';
import { jsonCodec, type Codec } from '../kube/codec.js';
import type { KubeObject, ObjectMeta } from '../kube/resource.js';
import type { Delivery } from '../measure/audit-events.js';
import type { ListRequest } from '../measure/list-latency.js';
import { ownCpuSeconds, ownPeakBytes, settledBytes } from '../measure/os.js';
import { digestOf } from '../measure/snapshot.js';
import { Trace, type TracePoint } from '../measure/trace.js';
import { configured } from './protocol.js';
import { Replica, type Listing } from './replica.js';
import type { Service } from './serve.js';

/** Totals since the replica started. Null is a figure that this kind of replica cannot give. */
export interface ReplicaReading {
  bytesReceived: number;
  cpuSeconds: number | null;
  peakBytes: number | null;
  /** Of the process that this replica shares with others. It is the harness's cost, never a controller's. */
  sharedCpuSeconds?: number;
  /** Since an object last reached it. */
  quietMs?: number;
  objects: number;
  stats: InformerStats;
}

export interface ReplicaApi {
  /** Starts the replica, and answers when it holds its first list. */
  sync(request: ListRequest): Promise<Listing>;
  read(): ReplicaReading;
  /** Heap and external memory after a collection. */
  settledBytes(): number | null;
  /** Starts a trace of bytes received, expires the watch, and answers when the replica has listed again. */
  expire(): Promise<Listing & { expired: boolean }>;
  stopTrace(): TracePoint[];
  digest(): string;
  objects(): ObjectMeta[];
  history(): ReturnType<Replica['history']>;
  deliveries(range: VersionRange): Delivery[];
  now(): number;
}

type ProcessCosts = Pick<ReplicaReading, 'cpuSeconds' | 'peakBytes' | 'sharedCpuSeconds'>;

interface ReplicaHousing {
  scratchFolder: string;
  codec: Codec<KubeObject>;
  costs: () => ProcessCosts;
  settledBytes: () => number | null;
}

export function replicaService(scratchFolder: string): Service<ReplicaApi> {
  const costs = (): ProcessCosts => ({ cpuSeconds: ownCpuSeconds(), peakBytes: ownPeakBytes() });
  const { calls, current } = houseReplica({ scratchFolder, codec: jsonCodec(), costs, settledBytes });
  return { calls, registry: replicaMetrics(current) };
}

export function houseReplica(housing: ReplicaHousing): { calls: ReplicaApi; current: () => Replica | undefined } {
  let replica: Replica | undefined;
  let trace: Trace | undefined;
  const calls: ReplicaApi = {
    sync(request) {
      replica = new Replica(request, housing.codec, housing.scratchFolder);
      return replica.sync();
    },
    read() {
      const { bytesReceived, quietMs, objectCount, stats } = configured(replica);
      return { bytesReceived, ...housing.costs(), quietMs, objects: objectCount, stats };
    },
    settledBytes: housing.settledBytes,
    expire() {
      trace = new Trace(() => configured(replica).bytesReceived);
      return configured(replica).expire();
    },
    stopTrace: () => configured(trace).stop(),
    digest: () => digestOf(configured(replica).objects()),
    objects: () => configured(replica).objects(),
    history: () => configured(replica).history(),
    deliveries: (range) => configured(replica).log.deliveries(range),
    now: nowMs,
  };
  return { calls, current: () => replica };
}

const COUNTERS: [name: string, help: string, read: (replica: Replica) => number][] = [
  ['received_bytes', 'Bytes received from the API server.', ({ bytesReceived }) => bytesReceived],
  ['received_objects', 'Objects received in lists and events.', ({ stats }) => stats.objectsReceived],
  ['foreign_objects', 'Objects received from outside the shard, and dropped.', ({ stats }) => stats.foreignObjects],
  ['lists', 'Lists started.', ({ stats }) => stats.listsStarted],
  ['reconnects', 'Watches resumed without a list.', ({ stats }) => stats.reconnects],
  ['expirations', 'Answers of 410 Gone.', ({ stats }) => stats.expirations],
  ['stalls', 'Watches ended for their silence.', ({ stats }) => stats.stalls],
];

function replicaMetrics(current: () => Replica | undefined): Registry {
  const registry = new Registry();
  for (const [name, help, read] of COUNTERS) {
    new Counter({
      name: `shardbench_informer_${name}_total`,
      help,
      registers: [registry],
      collect() {
        const replica = current();
        this.reset();
        if (replica) this.inc(read(replica));
      },
    });
  }
  new Gauge({
    name: 'shardbench_informer_objects',
    help: 'Objects in the store.',
    registers: [registry],
    collect() {
      this.set(current()?.objectCount ?? 0);
    },
  });
  return registry;
}
