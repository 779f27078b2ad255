import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError } from '../kube/api-error.js';
import type { KubeClient, KubeRequest } from '../kube/client.js';
import { acceptMetadata } from '../kube/codec.js';
import { readIdentity } from '../kube/identity-codec.js';
import { collectionPath, objectPath } from '../kube/resource.js';
import { Bodies } from './bodies.js';
import { forEachConcurrently } from './concurrently.js';
import { reasonWithoutContent } from './failure.js';
import { Ledger, noOutcomes, type Outcomes, type Write, type WriteType } from './ledger.js';
import { newName } from './names.js';
import { pace, type Pace, type Paced } from './pace.js';
import { WHOLE, type Part } from './part.js';
import { placement, type Placement } from './placement.js';
import { WritePlan } from './plan.js';
import type { Member, Population } from './population.js';
import { populations } from './populations.js';
import { seededRandom, type Random } from './random.js';
import { StrainGauge } from './restraint.js';
import { nowMs } from './time.js';
import { EVERY_VERSION } from './version-log.js';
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
  /** With several writers, rates are those of all together, and the inventory is this one's own. */
  part?: Part | undefined;
}

export interface Churn extends Pace {
  /** The one server to write through. Default: all, evenly. */
  target?: number | undefined;
}

export interface Churned extends Paced {
  /** By server. */
  outcomes: Outcomes[];
  firstFailure: string | undefined;
}

// The whole object in the reply would cost the writer more than the write does.
const ACCEPT_METADATA = acceptMetadata('PartialObjectMetadata');

/** Creates, updates and deletes objects through one or more servers, and keeps a ledger of what it did. */
export class Writer {
  readonly ledger: Ledger;
  readonly #clients: readonly KubeClient[];
  readonly #workload: Workload;
  readonly #random: Random;
  readonly #bodies: Bodies;
  readonly #plan: WritePlan;
  readonly #placement: Placement;
  readonly #populationFor: (type: WriteType) => Population;
  readonly #part: Part;
  readonly #strain: StrainGauge | undefined;
  // Starts from the data's version, so that no patch repeats one by an earlier writer.
  #patches: number;
  #creates = 0;
  #outcomes: Outcomes[];
  #firstFailure: string | undefined;

  constructor(
    clients: readonly KubeClient[],
    { workload, inventory, seed, part = WHOLE }: WriterOptions,
    scratchFolder?: string,
  ) {
    this.#part = part;
    this.#clients = clients;
    this.#workload = workload;
    this.#random = seededRandom(seed);
    this.#bodies = new Bodies(workload, this.#random);
    this.#plan = new WritePlan(workload.mix, clients.length, this.#random);
    this.#placement = placement(workload);
    this.#populationFor = populations(inventory.objects, workload.hot, this.#random, part);
    this.ledger = new Ledger(inventory.version, scratchFolder);
    this.#strain = workload.restraint && new StrainGauge();
    this.#patches = inventory.version;
    this.#outcomes = clients.map(noOutcomes);
  }

  /** All at once, so only for a short run. */
  get writes(): Write[] {
    return [...this.ledger.read(EVERY_VERSION)];
  }

  /** Writes of one type, as fast as the server and the workload's restraint allow. Rejects at the first that fails. */
  async burst(type: WriteType, count: number, inFlight?: number): Promise<void> {
    this.#firstFailure = undefined;
    const intervalMs = (1000 * this.#part.count) / (this.#workload.restraint?.burstPerSecond ?? Infinity);
    let nextMs = 0;
    await forEachConcurrently(
      count,
      async () => {
        nextMs = Math.max(nowMs(), nextMs + intervalMs);
        if (intervalMs > 0) await sleep(Math.max(0, nextMs - nowMs()));
        await this.#write(type, nowMs());
        if (this.#firstFailure !== undefined) throw new Error(this.#firstFailure);
      },
      inFlight,
    );
  }

  /** The workload's mix at a steady rate. Failed writes are counted, and never retried. */
  async churn({ target, ...rate }: Churn, signal: AbortSignal): Promise<Churned> {
    this.#firstFailure = undefined;
    this.#outcomes = this.#clients.map(noOutcomes);
    const send = (plannedMs: number): Promise<void> => this.#write(this.#plan.nextType(), plannedMs, target);
    const paced = await pace(rate, send, signal, this.#part);
    return { ...paced, outcomes: structuredClone(this.#outcomes), firstFailure: this.#firstFailure };
  }

  async #write(type: WriteType, plannedMs: number, onlyTarget?: number): Promise<void> {
    const population = this.#populationFor(type);
    const member = type === 'create' ? this.#newMember(population) : await population.take();
    if (!member) throw new Error(`No object is left to ${type}. Raise objects.count or churn.mix.create.`);
    const target = onlyTarget ?? this.#plan.nextTarget(type);
    const { namespace, name, uid } = member;
    const pending = this.ledger.open({ type, target, namespace, name, uid, plannedMs });
    const sentMs = nowMs();
    const { write } = pending;
    let version: number | undefined;
    let failure: unknown;
    try {
      const reply = await (this.#clients[target] as KubeClient).bytes(this.#request(type, member));
      if (type === 'delete' && hasFinalizers(reply)) write.deferred = true;
      const identity = type === 'delete' && !write.deferred ? undefined : readIdentity(reply);
      if (type === 'create') write.uid = member.uid = identity?.uid ?? '';
      version = identity && Number(identity.resourceVersion);
    } catch (error) {
      failure = error;
      this.#firstFailure ??= `A request to ${type} a ${this.#workload.resource.kind} failed: ${reasonWithoutContent(error)}`;
    }
    if (failure === undefined) this.ledger.acknowledge(pending, version);
    else this.ledger.fail(pending, failure instanceof ApiError && failure.code < 500 ? 'refused' : 'unknown');
    (this.#outcomes[target] as Outcomes)[write.outcome]++;
    const survives =
      write.outcome === 'acknowledged' ? type !== 'delete' : write.outcome === 'refused' && type !== 'create';
    population.release(survives ? member : undefined);
    this.#strain?.note(write.finishedMs - sentMs, failure);
  }

  #newMember(population: Population): Member {
    population.expect();
    const namespace = this.#placement(this.#creates++ * this.#part.count + this.#part.index);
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
