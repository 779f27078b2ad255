import { randomBytes } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { KubeClient } from '../../kube/client.js';
import type { WorkerKind } from '../../worker/kinds.js';
import type { PodKind } from '../../worker/pod/contract.js';
import type { Launch, Supervision, Worker } from '../launcher.js';
import { startAll } from '../start-all.js';
import { install } from './install.js';
import type { JobOrder } from './job.js';
import type { PodPlan } from './plan.js';
import { attach } from './pod-worker.js';
import { StartedJob } from './started-job.js';

type AnyWorker = Worker<WorkerKind>;

/** Starts a run's workers as the Pods of Indexed Jobs. */
export class PodWorkers {
  /** Where they have run so far, and on which versions of Node. */
  readonly seen = { nodes: new Set<string>(), runtimes: new Set<string>() };
  readonly #plan: PodPlan;
  readonly #token = randomBytes(32).toString('hex');

  constructor(plan: PodPlan) {
    this.#plan = plan;
  }

  install(admin: KubeClient, signal: AbortSignal): Promise<void> {
    return install(admin, this.#plan, this.#token, signal);
  }

  /** Workers of one sort that are asked for together share a Job. `admin` must outlast them. */
  launcher(admin: KubeClient, arms: JobOrder['arms'], supervision: Supervision): Launch {
    const gathering = new Map<string, { names: string[]; workers: Promise<AnyWorker[]> }>();
    return async (kind, name, role = kind === 'writer' ? 'writer' : 'replica') => {
      const sort = `${kind} ${role}`;
      const names = gathering.get(sort)?.names ?? [];
      const workers =
        gathering.get(sort)?.workers ??
        nextTurn().then(() => {
          gathering.delete(sort);
          return this.#startJob(admin, { kind: kind as PodKind, role, count: names.length, arms }, names, supervision);
        });
      gathering.set(sort, { names, workers });
      const index = names.push(name) - 1;
      return (await workers)[index] as Worker<typeof kind>;
    };
  }

  async #startJob(
    client: KubeClient,
    order: JobOrder,
    names: string[],
    supervision: Supervision,
  ): Promise<AnyWorker[]> {
    const job = await StartedJob.create(client, this.#plan, order, supervision.signal);
    try {
      const pods = await job.running();
      const workers = await startAll(
        pods.map((pod, index) =>
          attach({ name: String(names[index]), pod, job, client, token: this.#token }, supervision),
        ),
      );
      for (const { spec } of pods) this.seen.nodes.add(String(spec.nodeName));
      for (const { runtime } of workers) this.seen.runtimes.add(runtime);
      const living = new Set(workers);
      return workers.map((worker) => ({
        api: worker.api,
        async [Symbol.asyncDispose]() {
          await worker[Symbol.asyncDispose]();
          if (living.delete(worker) && living.size === 0) await job[Symbol.asyncDispose]();
        },
      }));
    } catch (error) {
      await job[Symbol.asyncDispose]();
      throw error;
    }
  }
}
