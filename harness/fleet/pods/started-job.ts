// A Job is polled while it starts and when a worker has gone silent, and never in between: a watch would be load.
import { setTimeout as sleep } from 'node:timers/promises';
import { nowMs } from '../../churn/time.js';
import { hasCode } from '../../kube/api-error.js';
import type { KubeClient } from '../../kube/client.js';
import { collectionPath, objectPath, PODS, type ObjectMeta, type Resource } from '../../kube/resource.js';
import { CannotRunError } from '../../process/errors.js';
import { create } from './install.js';
import { jobManifest, type JobOrder } from './job.js';
import type { PodPlan } from './plan.js';
import { endOf, isRunning, obstacleOf, type Pod } from './pod-status.js';

const JOBS: Resource = { apiVersion: 'batch/v1', kind: 'Job', plural: 'jobs', namespaced: true };
const EVENTS: Resource = { apiVersion: 'v1', kind: 'Event', plural: 'events', namespaced: true };

/** For Pods that show no obstacle. A first pull of the image falls in this time. */
export const START_SECONDS = 300;
export const POLL_MS = 100;
const DELETION_LIMIT_MS = 10_000;

/** Disposing it deletes it, and the cluster then deletes its Pods. */
export class StartedJob implements AsyncDisposable {
  readonly #client: KubeClient;
  readonly #plan: PodPlan;
  readonly #count: number;
  readonly #job: ObjectMeta;
  readonly #createdMs: number;
  readonly #signal: AbortSignal;

  static async create(client: KubeClient, plan: PodPlan, order: JobOrder, signal: AbortSignal): Promise<StartedJob> {
    const createdMs = nowMs();
    const job = await create(client, jobManifest(plan, order), signal);
    return new StartedJob(client, plan, { job, count: order.count, createdMs }, signal);
  }

  private constructor(
    client: KubeClient,
    plan: PodPlan,
    { job, count, createdMs }: { job: ObjectMeta; count: number; createdMs: number },
    signal: AbortSignal,
  ) {
    this.#client = client;
    this.#plan = plan;
    this.#count = count;
    this.#job = job;
    this.#createdMs = createdMs;
    this.#signal = signal;
  }

  /** Its Pods, by index, once all of them run. */
  async running(): Promise<Pod[]> {
    const { patienceSeconds } = this.#plan.settings;
    const labelSelector = `batch.kubernetes.io/job-name=${this.#job.name}`;
    for (let clearMs = nowMs(); ;) {
      const pods = await this.#list<Pod>(PODS, { labelSelector });
      const end = firstAbout(pods, (pod) => this.#endOf(pod)) ?? (this.#isOverdue && `The Job ${this.#overdue}`);
      if (end) throw new CannotRunError(`The workers did not start. ${end}`);
      if (pods.filter(isRunning).length === this.#count) return pods.sort(byName);

      const obstacle = firstAbout(pods, obstacleOf) ?? (pods.length < this.#count ? await this.#refusal() : undefined);
      if (obstacle === undefined) clearMs = nowMs();
      else if (nowMs() - clearMs > patienceSeconds * 1000) {
        throw new CannotRunError(`The workers did not start within workers.patienceSeconds. ${obstacle}`);
      }
      if (nowMs() - this.#createdMs > (START_SECONDS + patienceSeconds) * 1000) throw await this.#stuck(pods);
      // Longer lists are asked for less often.
      await sleep(POLL_MS * Math.sqrt(this.#count), undefined, { signal: this.#signal });
    }
  }

  /** Why the Pod has ended, as far as the cluster knows by now. */
  async endOf({ metadata }: Pod): Promise<string | undefined> {
    try {
      return this.#endOf(await this.#client.json({ path: objectPath(PODS, metadata), signal: this.#signal }));
    } catch (error) {
      if (!hasCode(error, 404)) throw error;
      return this.#isOverdue ? this.#overdue : 'was deleted.';
    }
  }

  deletePod({ metadata }: Pod): Promise<void> {
    return this.#delete(objectPath(PODS, metadata));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#delete(objectPath(JOBS, this.#job));
  }

  get #isOverdue(): boolean {
    // The cluster counts from a time stamp in whole seconds.
    return nowMs() - this.#createdMs > (this.#plan.deadlineSeconds - 1) * 1000;
  }

  get #overdue(): string {
    return `reached its deadline of ${this.#plan.deadlineSeconds} s. Raise workers.deadlineSeconds.`;
  }

  #endOf(pod: Pod): string | undefined {
    const end = endOf(pod);
    return end && this.#isOverdue ? this.#overdue : end;
  }

  /** Admission's refusal of a Job's Pod shows nowhere but in an event. */
  async #refusal(): Promise<string | undefined> {
    const message = await this.#lastWarning(`involvedObject.uid=${this.#job.uid},reason=FailedCreate`);
    return message && `The cluster refuses their Pods: ${message}`;
  }

  async #stuck(pods: Pod[]): Promise<CannotRunError> {
    const late = pods.find((pod) => !isRunning(pod));
    const warning = await this.#lastWarning(`involvedObject.uid=${(late?.metadata ?? this.#job).uid}`);
    const state = late ? `Pod ${late.metadata.name} is not running.` : 'The Job controller has not made their Pods.';
    return new CannotRunError(`The workers did not start in ${START_SECONDS} s. ${state} ${warning ?? ''}`.trim());
  }

  async #lastWarning(about: string): Promise<string | undefined> {
    return (await this.#list<{ message: string }>(EVENTS, { fieldSelector: `type=Warning,${about}` })).at(-1)?.message;
  }

  async #list<Item>(resource: Resource, query: Record<string, string>): Promise<Item[]> {
    const path = collectionPath(resource, this.#job.namespace);
    return (await this.#client.json<{ items: Item[] }>({ path, query, signal: this.#signal })).items;
  }

  // If this fails, the deadline or the namespace's removal does the same later.
  async #delete(path: string): Promise<void> {
    const [body, signal] = [{ propagationPolicy: 'Background' }, AbortSignal.timeout(DELETION_LIMIT_MS)];
    await this.#client.bytes({ method: 'DELETE', path, body, signal }).catch(() => undefined);
  }
}

function firstAbout(pods: Pod[], read: (pod: Pod) => string | undefined): string | undefined {
  const pod = pods.find(read);
  return pod && `Pod ${pod.metadata.name} ${String(read(pod))}`;
}

// An Indexed Job's Pods are named JOB-INDEX-RANDOM.
function byName(one: Pod, other: Pod): number {
  return one.metadata.name.localeCompare(other.metadata.name, 'en', { numeric: true });
}
