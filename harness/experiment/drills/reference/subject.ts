// The controller of shardbench/controller as a drill's subject: one process a replica, with its timers cut short.
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { nowMs } from '../../../churn/time.js';
import { ConfigMapEffectStore } from '../../../controller/effects/config-map-store.js';
import type { ControllerSettings } from '../../../controller/options.js';
import type { Worker } from '../../../fleet/launcher.js';
import { startAll } from '../../../fleet/start-all.js';
import type { Credentials } from '../../../kube/endpoint.js';
import type { DrillEvidence, Storm } from '../../../run/drills.js';
import { BUILT_IN_CONTROLLER } from '../../../run/envelope.js';
import type { Stage } from '../stage.js';
import { InvalidDrill, type DrillFailure, type Circumstances, type Subject, type Truth } from '../subject.js';
import { complaintOf } from './health.js';
import { History } from './history.js';
import { ACCOUNT, installController } from './install.js';
import { judge } from './judge.js';
import { stormSince } from './storm.js';

export interface Replica {
  name: string;
  pid: number;
  worker: Worker<'controller'>;
}

// Every commit rewrites a bucket, so a fixed number of them would make a drill's time grow with the square of its size.
const OBJECTS_PER_BUCKET = 64;
const BUCKETS = { min: 16, max: 1024 };
const LIST_BUDGET = 3;

export class ReferenceSubject implements Subject {
  static readonly title = BUILT_IN_CONTROLLER;
  readonly userName = `system:serviceaccount:${ACCOUNT}:${ACCOUNT}`;
  readonly history = new History();
  /** Those that are running. */
  replicas: Replica[] = [];
  readonly #stage: Stage;
  readonly #credentials: Credentials;
  readonly #folder: string;
  readonly #settings: ControllerSettings & { maxConcurrentLists: number; effectBuckets: number };
  readonly #workers: AsyncDisposable[] = [];
  #launched = 0;
  #ignoresBudget = false;
  #hasFailed = false;

  static readonly create = async (stage: Stage): Promise<ReferenceSubject> =>
    new ReferenceSubject(
      stage,
      await installController(stage.admin, stage.rig.workload.resource, stage.signal),
      await stage.rig.workspace.folder('journals'),
    );

  private constructor(stage: Stage, credentials: Credentials, folder: string) {
    const {
      name,
      key,
      rig,
      timing: { leaseSeconds },
    } = stage;
    this.#stage = stage;
    this.#credentials = credentials;
    this.#folder = folder;
    const buckets = Math.ceil(rig.scenario.objects.count / OBJECTS_PER_BUCKET);
    const effectBuckets = Math.min(BUCKETS.max, Math.max(BUCKETS.min, buckets));
    this.#settings = {
      name: `${name}-${randomBytes(3).toString('hex')}`,
      namespace: ACCOUNT,
      resource: rig.workload.resource,
      key,
      pageSize: rig.scenario.wire.pageSize,
      leaseSeconds,
      handoffTimeoutSeconds: leaseSeconds * 1.5,
      // Elsewhere, moves for load's sake would blur what the fault did.
      ...(name === 'hot-namespace' && { rebalanceSeconds: leaseSeconds / 2 }),
      stallSeconds: leaseSeconds,
      checkSeconds: leaseSeconds / 2,
      // Always below the number of replicas, so that it binds.
      maxConcurrentLists: Math.min(LIST_BUDGET, rig.scenario.replicas - 1),
      // Commits that wait together share a write. Under the namespace key all replicas contend for every bucket.
      concurrency: Math.ceil(effectBuckets * (key === 'namespace' ? 2 : 0.5)),
      effectBuckets,
    };
  }

  /** They join together, once all have loaded. */
  async addReplicas(count: number, { refuseLists = false } = {}): Promise<Replica[]> {
    const { launch, front, timing } = this.#stage;
    const names = Array.from({ length: count }, () => `replica ${++this.#launched}`);
    const workers = await startAll(names.map((name) => launch('controller', name)));
    this.#workers.push(...workers);
    const added = await Promise.all(
      workers.map(async (worker, index) => {
        const name = names[index] as string;
        const journalPath = join(this.#folder, name);
        const endpoint = { ...front, credentials: this.#credentials };
        const reconnectBackoff = { initialMs: timing.leaseSeconds * 50, maxMs: timing.leaseSeconds * 250 };
        const pid = await worker.api.configure({ endpoint, settings: this.#settings, reconnectBackoff, journalPath });
        this.history.follow(name, journalPath);
        await worker.api.refuseLists(refuseLists);
        return { name, pid, worker };
      }),
    );
    if (this.replicas.length > 0)
      this.#stage.step(`Started ${names.join(', ')}${refuseLists ? ', unable to list' : ''}`);
    this.replicas.push(...added);
    await Promise.all(added.map(({ worker }) => worker.api.start()));
    return added;
  }

  async killReplica(replica = this.replicas.at(-1) as Replica): Promise<void> {
    this.#stage.step(`Killed ${replica.name}`);
    this.#forget(replica);
    const killedMs = nowMs();
    await replica.worker[Symbol.asyncDispose]();
    // Its journal may have a line from between the two.
    const lastMs = this.history.of('serving').findLast((entry) => entry.replica === replica.name)?.atMs ?? 0;
    this.history.noteKilled(replica.name, Math.max(killedMs, lastMs));
  }

  /** As on SIGTERM: it hands off first. */
  async stopReplica(replica: Replica): Promise<void> {
    this.#stage.step(`Asked ${replica.name} to stop`);
    this.#forget(replica);
    await replica.worker.api.stop();
    await replica.worker[Symbol.asyncDispose]();
  }

  /** In the middle of its next reconcile. Returns what resumes it. */
  async pauseReplica(replica: Replica): Promise<() => void> {
    this.#forget(replica);
    // The answer may be stopped with the process.
    replica.worker.api.pauseInNextReconcile().catch(() => undefined);
    if (!(await this.#stage.until(() => this.history.of('paused').length > 0))) {
      throw new InvalidDrill(`${replica.name} had nothing to reconcile, so it was never paused. Raise churn.rate.`);
    }
    this.#stage.step(`Paused ${replica.name}`);
    return () => {
      this.#stage.step(`Resumed ${replica.name}`);
      process.kill(replica.pid, 'SIGCONT');
      this.replicas.push(replica);
    };
  }

  async ignoreListBudget(ignores: boolean): Promise<void> {
    this.#ignoresBudget = ignores;
    await Promise.all(this.replicas.map(({ worker }) => worker.api.ignoreListBudget(ignores)));
  }

  async expireWatches(): Promise<{ relisted(): Promise<Storm> }> {
    const sinceMs = nowMs();
    const watches = await this.#onWatches('expireWatches');
    const listBudget = this.#ignoresBudget ? null : this.#settings.maxConcurrentLists;
    return { relisted: () => stormSince(this.#stage, this.history, { sinceMs, watches, listBudget }) };
  }

  async stallWatches(): Promise<void> {
    await this.#onWatches('stallWatches');
  }

  refusals(code: number): number {
    return this.history.of('refused').filter((entry) => entry.code === code).length;
  }

  async recover(circumstances: Circumstances = {}): Promise<void> {
    let complaint: DrillFailure | undefined;
    await this.#stage.until(async () => {
      const readings = await Promise.all(
        this.replicas.map(async ({ name, worker }) => ({ name, reading: await worker.api.read() })),
      );
      complaint = complaintOf(readings, this.history.table, { ...circumstances, filtering: this.#stage.filtering });
      return !complaint;
    });
    if (!complaint) return;
    this.#hasFailed = true;
    throw complaint;
  }

  judge(truth: Truth): Promise<DrillEvidence> {
    const { name, namespace, effectBuckets: buckets } = this.#settings;
    const effects = new ConfigMapEffectStore(this.#stage.admin, {
      name,
      namespace,
      buckets,
      timeoutMs: 60_000,
    });
    const { history, replicas } = this;
    return judge(this.#stage, truth, { history, replicas, effects, hasFailed: this.#hasFailed });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#workers.map((worker) => worker[Symbol.asyncDispose]()));
  }

  async #onWatches(call: 'expireWatches' | 'stallWatches'): Promise<number> {
    const counts = await Promise.all(this.replicas.map(({ worker }) => worker.api[call]()));
    const watches = counts.reduce((sum, count) => sum + count, 0);
    if (watches === 0) throw new InvalidDrill('No watch was open when the fault came.');
    return watches;
  }

  #forget(replica: Replica): void {
    this.replicas = this.replicas.filter((other) => other !== replica);
  }
}
