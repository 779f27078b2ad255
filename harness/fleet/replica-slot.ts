import { nowMs } from '../churn/time.js';
import { VersionLog, versionSlices, type VersionRange } from '../churn/version-log.js';
import type { InformerStats } from '../controller/informer.js';
import type { Delivery, Segment } from '../measure/audit-events.js';
import type { ListRequest } from '../measure/list-latency.js';
import type { Remote } from '../worker/protocol.js';
import type { ReplicaApi, ReplicaReading } from '../worker/replica-service.js';
import type { Worker } from './launcher.js';
import { WorkerClock } from './worker-clock.js';

/** One place in a fleet. Its readings and records span restarts, and its times are on the coordinator's clock. */
export class ReplicaSlot implements Omit<Remote<ReplicaApi>, 'now' | 'history'>, AsyncDisposable {
  readonly request: ListRequest;
  /** One for each replica that has been here. */
  readonly clocks: WorkerClock[] = [];
  #worker: Worker<'replica'>;
  #pastReading: ReplicaReading | undefined;
  #pastSegments: Segment[] = [];
  readonly #pastDeliveries = new VersionLog<Delivery>(([version]) => version);

  constructor(request: ListRequest, worker: Worker<'replica'>) {
    this.request = request;
    this.#worker = worker;
    this.#newClock();
  }

  get clock(): WorkerClock {
    return this.clocks.at(-1) as WorkerClock;
  }

  settledBytes: Remote<ReplicaApi>['settledBytes'] = () => this.#worker.api.settledBytes();
  digest: Remote<ReplicaApi>['digest'] = () => this.#worker.api.digest();
  objects: Remote<ReplicaApi>['objects'] = () => this.#worker.api.objects();
  sync: Remote<ReplicaApi>['sync'] = async (request) => this.clock.span(await this.#worker.api.sync(request));
  expire: Remote<ReplicaApi>['expire'] = async () => this.clock.span(await this.#worker.api.expire());
  stopTrace: Remote<ReplicaApi>['stopTrace'] = async () =>
    (await this.#worker.api.stopTrace()).map(([atMs, total]) => [this.clock.ours(atMs), total]);

  async read(): Promise<ReplicaReading> {
    const reading = await this.#worker.api.read();
    const earlier = this.#pastReading;
    if (!earlier) return reading;
    const { stats, cpuSeconds, peakBytes } = reading;
    for (const name of Object.keys(stats) as (keyof InformerStats)[]) stats[name] += earlier.stats[name];
    return {
      ...reading,
      bytesReceived: reading.bytesReceived + earlier.bytesReceived,
      cpuSeconds: cpuSeconds === null ? null : cpuSeconds + (earlier.cpuSeconds ?? 0),
      peakBytes: peakBytes === null ? null : Math.max(peakBytes, earlier.peakBytes ?? 0),
    };
  }

  async segments(): Promise<Segment[]> {
    return [...this.#pastSegments, ...(await this.#history()).segments];
  }

  async deliveries(range: VersionRange): Promise<Delivery[]> {
    return [...this.#pastDeliveries.read(range), ...(await this.#presentDeliveries(range))];
  }

  /** Kills the replica and starts another. Resolves with the seconds from the kill until that one holds a list. */
  async restart(start: (request: ListRequest) => Promise<Worker<'replica'>>): Promise<number> {
    // First, since handing over its records takes memory that is no part of its peak.
    this.#pastReading = await this.read();
    await this.clock.check();
    await this.#keepRecords();
    const killedMs = nowMs();
    await this.#worker[Symbol.asyncDispose]();
    this.#worker = await start(this.request);
    const { endMs } = await this.#worker.api.sync(this.request);
    await this.#newClock().check();
    return (this.clock.ours(endMs) - killedMs) / 1000;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#worker[Symbol.asyncDispose]();
    this.#pastDeliveries[Symbol.dispose]();
  }

  #newClock(): WorkerClock {
    this.clocks.push(new WorkerClock(() => this.#worker.api.now()));
    return this.clock;
  }

  async #keepRecords(): Promise<void> {
    const { segments, lastVersion } = await this.#history();
    this.#pastSegments.push(...segments.map((each) => ({ ...each, endVersion: each.endVersion ?? lastVersion })));
    for (const range of versionSlices(segments[0]?.listVersion ?? lastVersion, lastVersion)) {
      for (const delivery of await this.#presentDeliveries(range)) this.#pastDeliveries.append(delivery);
    }
  }

  async #history(): Promise<ReturnType<ReplicaApi['history']>> {
    const history = await this.#worker.api.history();
    for (const segment of history.segments) segment.listedMs = this.clock.ours(segment.listedMs);
    return history;
  }

  async #presentDeliveries(range: VersionRange): Promise<Delivery[]> {
    const deliveries = await this.#worker.api.deliveries(range);
    for (const delivery of deliveries) delivery[1] = this.clock.ours(delivery[1]);
    return deliveries;
  }
}
