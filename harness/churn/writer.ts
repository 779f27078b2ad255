import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError } from '../kube/api-error.js';
import type { KubeClient, KubeRequest } from '../kube/client.js';
import { acceptMetadata } from '../kube/codec.js';
import { readIdentity } from '../kube/identity-codec.js';
import { collectionPath, objectPath } from '../kube/resource.js';
import { messageOf } from '../process/errors.js';
import { Bodies } from './bodies.js';
import { forEachConcurrently } from './concurrently.js';
import { Ledger, type Write, type WriteType } from './ledger.js';
import { newName } from './names.js';
import { pace, type Pace, type Paced } from './pace.js';
import { placement, type Placement } from './placement.js';
import { WritePlan } from './plan.js';
import type { Member, Population } from './population.js';
import { populations } from './populations.js';
import { seededRandom, type Random } from './random.js';
import { StrainGauge } from './restraint.js';
import { nowMs } from './time.js';
import type { Workload } from './workload.js';

/** The objects that a writer starts with, from a list at `version`. */
export interface Inventory {
  version: number;
  objects: Member[];
}

export interface WriterOptions {
  workload: Workload;
  inventory: Inventory;
  /** Writers over the same data need different seeds, since new names come from it. */
  seed: number;
}

export interface Churn extends Pace {
  /** The one server to write through. Default: all, evenly. */
  target?: number | undefined;
}

export interface Churned extends Paced {
  /** By server. */
  outcomes: Record<Write['outcome'], number>[];
  firstFailure: string | undefined;
}

// The whole object in the reply would cost the writer more than the write does.
const ACCEPT_METADATA = acceptMetadata('PartialObjectMetadata');

/** Creates, updates and deletes objects through one or more servers, and keeps a ledger of what it did. */
export class Writer {
  readonly #clients: readonly KubeClient[];
  readonly #workload: Workload;
  readonly #random: Random;
  readonly #bodies: Bodies;
  readonly #plan: WritePlan;
  readonly #placement: Placement;
  readonly #populationFor: (type: WriteType) => Population;
  readonly #ledger: Ledger;
  readonly #strain: StrainGauge | undefined;
  // Starts from the data's version, so that no patch repeats one by an earlier writer.
  #patches: number;
  #creates = 0;
  #firstFailure: string | undefined;

  constructor(clients: readonly KubeClient[], { workload, inventory, seed }: WriterOptions) {
    this.#clients = clients;
    this.#workload = workload;
    this.#random = seededRandom(seed);
    this.#bodies = new Bodies(workload, this.#random);
    this.#plan = new WritePlan(workload.mix, clients.length, this.#random);
    this.#placement = placement(workload);
    this.#populationFor = populations(inventory.objects, workload.hot, this.#random);
    this.#ledger = new Ledger(inventory.version);
    this.#strain = workload.restraint && new StrainGauge();
    this.#patches = inventory.version;
  }

  get writes(): Write[] {
    return this.#ledger.writes;
  }

  /** Writes of one type, as fast as the server and the workload's restraint allow. Rejects at the first that fails. */
  async burst(type: WriteType, count: number): Promise<void> {
    this.#firstFailure = undefined;
    const intervalMs = 1000 / (this.#workload.restraint?.burstPerSecond ?? Infinity);
    let nextMs = 0;
    await forEachConcurrently(count, async () => {
      nextMs = Math.max(nowMs(), nextMs + intervalMs);
      if (intervalMs > 0) await sleep(Math.max(0, nextMs - nowMs()));
      await this.#write(type, nowMs());
      if (this.#firstFailure !== undefined) throw new Error(this.#firstFailure);
    });
  }

  /** The workload's mix at a steady rate. Failed writes are counted, and never retried. */
  async churn({ target, ...rate }: Churn, signal: AbortSignal): Promise<Churned> {
    const from = this.writes.length;
    this.#firstFailure = undefined;
    const paced = await pace(rate, (plannedMs) => this.#write(this.#plan.nextType(), plannedMs, target), signal);
    const outcomes = this.#clients.map(() => ({ acknowledged: 0, refused: 0, unknown: 0 }));
    for (const { target, outcome } of this.writes.slice(from)) (outcomes[target] as Churned['outcomes'][0])[outcome]++;
    return { ...paced, outcomes, firstFailure: this.#firstFailure };
  }

  async #write(type: WriteType, plannedMs: number, onlyTarget?: number): Promise<void> {
    const population = this.#populationFor(type);
    const member = type === 'create' ? this.#newMember(population) : await population.take();
    if (!member) throw new Error(`No object is left to ${type}. Raise objects.count or churn.mix.create.`);
    const target = onlyTarget ?? this.#plan.nextTarget(type);
    const { namespace, name, uid } = member;
    const pending = this.#ledger.open({ type, target, namespace, name, uid, plannedMs });
    const sentMs = nowMs();
    let survivor: Member | undefined;
    let failure: unknown;
    try {
      const reply = await (this.#clients[target] as KubeClient).bytes(this.#request(type, member));
      if (type === 'delete' && hasFinalizers(reply)) pending.write.deferred = true;
      const identity = type === 'delete' && !pending.write.deferred ? undefined : readIdentity(reply);
      if (type === 'create') pending.write.uid = member.uid = identity?.uid ?? '';
      this.#ledger.acknowledge(pending, identity && Number(identity.resourceVersion));
      survivor = type === 'delete' ? undefined : member;
    } catch (error) {
      failure = error;
      const refused = error instanceof ApiError && error.code < 500;
      this.#ledger.fail(pending, refused ? 'refused' : 'unknown');
      // Later lines can hold a diff of the object, which must stay out of results.
      const [reason = ''] = messageOf(error).split('\n');
      this.#firstFailure ??= `A request to ${type} a ${this.#workload.resource.kind} failed: ${reason}`;
      survivor = refused && type !== 'create' ? member : undefined;
    }
    pending.write.finishedMs = nowMs();
    population.release(survivor);
    this.#strain?.note(pending.write.finishedMs - sentMs, failure);
  }

  #newMember(population: Population): Member {
    population.expect();
    const namespace = this.#placement(this.#creates++);
    return { namespace, name: newName(this.#random), uid: '' };
  }

  #request(type: WriteType, member: Member): KubeRequest {
    const { resource } = this.#workload;
    const accept = ACCEPT_METADATA;
    if (type === 'create') {
      const path = collectionPath(resource, member.namespace);
      return { method: 'POST', path, accept, body: this.#bodies.create(member.name) };
    }
    const path = objectPath(resource, member);
    if (type === 'delete') return { method: 'DELETE', path, accept: `${accept},application/json` };
    return { method: 'PATCH', path, accept, body: this.#bodies.patch(++this.#patches) };
  }
}

function hasFinalizers(reply: Buffer): boolean {
  if (!reply.includes('"finalizers"')) return false;
  const { metadata } = JSON.parse(reply.toString()) as { metadata?: { finalizers?: string[] } };
  return (metadata?.finalizers?.length ?? 0) > 0;
}
