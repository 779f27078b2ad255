// The user's own controller as a drill's subject. Only its traffic is known, so only what reached it is judged.
import { nowMs } from '../../churn/time.js';
import { ControllerFailure } from '../../fleet/outside/failure.js';
import type { OutsideGroup } from '../../fleet/outside/group.js';
import type { OutsideReplica } from '../../fleet/outside/replica.js';
import type { ObjectMeta } from '../../kube/resource.js';
import { auditStores } from '../../measure/audit-stores.js';
import { Findings } from '../../measure/findings.js';
import { maximum, sum } from '../../measure/samples.js';
import { takeSnapshot } from '../../measure/snapshot.js';
import type { DrillEvidence, DrillFinding, Storm } from '../../run/drills.js';
import type { ConductFinding } from '../../run/own-controller.js';
import { parseSelector } from '../../sharding/parse-selector.js';
import { owns } from '../../sharding/shard.js';
import { openOwnGroup } from '../own-controller.js';
import { controllerAccount } from '../setup/rights.js';
import type { Stage } from './stage.js';
import { DrillFailure, type Circumstances, type Subject } from './subject.js';

interface Totals {
  peakBytes: number | null;
  writes: number;
  conflicts: number;
  foreignWrites: number;
  forbidden: string[];
}

// client-go waits up to a minute between attempts, and starts afresh only after two quiet ones.
const LONGEST_BACKOFF_SECONDS = 60;
const STALL_SECONDS = 10;
const DRAIN_SECONDS = 10;
// What was delivered last has yet to be acted on.
const LAST_WRITES_MS = 500;
// A watch that is about to get a 410 looks healthy for a moment.
const PROVEN_WATCH_MS = 1100;

export class OwnSubject implements Subject {
  readonly userName: string;
  readonly #stage: Stage;
  readonly #group: OutsideGroup;
  readonly #failed: AbortSignal;
  readonly #notes: string[] = [];
  #before: Totals | undefined;

  static readonly create = async (stage: Stage): Promise<OwnSubject> => {
    const { rig, front, launch, signal } = stage;
    const failure = new AbortController();
    const supervision = { signal, onCrash: (cause: Error) => failure.abort(cause) };
    const side = { admin: front, replica: front };
    const { namespace, name } = await controllerAccount(rig.scenario);
    const group = await openOwnGroup(rig, { arm: 'server-side', side, isTwin: false, launch, supervision });
    return new OwnSubject(stage, group, failure.signal, `system:serviceaccount:${namespace}:${name}`);
  };

  private constructor(stage: Stage, group: OutsideGroup, failed: AbortSignal, userName: string) {
    this.#stage = stage;
    this.#group = group;
    this.#failed = failed;
    this.userName = userName;
  }

  async addReplicas(count: number): Promise<void> {
    const idle = this.#group.replicas.filter(({ isRunning }) => !isRunning).slice(0, count);
    await Promise.all(idle.map((replica) => replica.start()));
    if (this.#before) this.#stage.step('Started the replica again');
  }

  async killReplica(): Promise<void> {
    await this.#running[0]?.kill();
    this.#stage.step('Killed a replica');
  }

  async expireWatches(): Promise<{ relisted(): Promise<Storm> }> {
    const startMs = nowMs();
    await Promise.all(this.#running.map(({ proxy }) => proxy.expire()));
    return {
      relisted: async () => {
        await this.#waitForWatches('no-relist-after-410');
        const lists = this.#group.readings.flatMap(({ current }) => current ?? []);
        const inFlightAt = (atMs: number): number =>
          lists.filter((list) => list.askedMs <= atMs && atMs <= list.listedMs).length;
        return {
          listBudget: null,
          peakLists: Math.max(...lists.map(({ askedMs }) => inFlightAt(askedMs))),
          recoverySeconds: (Math.max(...lists.map(({ listedMs }) => listedMs)) - startMs) / 1000,
        };
      },
    };
  }

  /** client-go leaves a silent watch to the server's timeout, minutes away. The drill brings that forward. */
  async stallWatches(): Promise<void> {
    await Promise.all(this.#running.map(({ proxy }) => proxy.stall()));
    await this.#stage.until(() => this.#isWatching(), STALL_SECONDS);
    const unnoticed = sum(await Promise.all(this.#running.map(({ proxy }) => proxy.endStalled())));
    if (unnoticed === 0) return;
    this.#stage.step("Ended the silent watches, as the server's timeout would");
    this.#notes.push(
      `The controller did not notice in ${STALL_SECONDS} s that its watches were silent. It was judged on how it resumed once they ended.`,
    );
  }

  refusals(code: number): number {
    return sum(this.#group.readings.map(({ refusals }) => refusals[code] ?? 0));
  }

  async recover({ overloaded = false }: Circumstances = {}): Promise<void> {
    if (overloaded) return;
    await this.#waitForWatches(this.#before ? 'never-recovered' : 'never-synced');
    this.#before ??= this.#totals();
  }

  async judge(): Promise<DrillEvidence> {
    let audited = { lost: 0, findings: [] as DrillFinding[] };
    await this.#stage.until(
      async () => (audited = await this.#audit()).lost === 0,
      this.#failed.aborted ? 0 : DRAIN_SECONDS,
    );
    await this.#stage.linger(LAST_WRITES_MS);
    const failures: ConductFinding[] = [];
    const remarks = await this.#inspect().catch((error: unknown) => {
      if (!(error instanceof ControllerFailure)) throw error;
      failures.push(...error.findings);
      return [];
    });
    const after = this.#totals();
    const before = this.#before ?? after;
    // Later ones say nothing of its rights: a server that has just started refuses everyone until it has read the roles.
    const { forbidden } = before;
    return {
      findings: [...failures, ...audited.findings],
      lost: audited.lost,
      duplicated: after.foreignWrites - before.foreignWrites,
      ...{ fenced: null, unservedSeconds: null, handoffs: null, takeover: null, holdings: [] },
      peakBytes: after.peakBytes,
      own: {
        earlierPeakBytes: before.peakBytes,
        writes: after.writes - before.writes,
        conflicts: after.conflicts - before.conflicts,
        notes: [
          ...this.#notes,
          ...remarks.map(({ kind, detail }) => `${kind}: ${detail}`),
          ...(forbidden.length > 0 ? [`The controller got a 403 for: ${forbidden.join('; ')}.`] : []),
        ],
      },
    };
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#group[Symbol.asyncDispose]();
  }

  get #running(): OutsideReplica[] {
    return this.#group.replicas.filter(({ isRunning }) => isRunning);
  }

  async #inspect(): Promise<ConductFinding[]> {
    this.#failed.throwIfAborted();
    return this.#group.inspect();
  }

  async #isWatching(): Promise<boolean> {
    await this.#inspect().catch((error: unknown) => {
      // The findings themselves come with the judgement.
      throw error instanceof ControllerFailure ? new DrillFailure('cut-short', 'The drill could not go on.') : error;
    });
    return this.#laggard() === undefined;
  }

  #laggard(): OutsideReplica | undefined {
    const { replicas, readings } = this.#group;
    return replicas.find(
      ({ isRunning }, index) =>
        isRunning && (readings[index]?.current?.watchingSinceMs ?? Infinity) > nowMs() - PROVEN_WATCH_MS,
    );
  }

  async #waitForWatches(kind: string): Promise<void> {
    const { syncSeconds } = (this.#group.replicas[0] as OutsideReplica).plan;
    const seconds = syncSeconds + (this.#before ? LONGEST_BACKOFF_SECONDS : 0);
    if (await this.#stage.until(() => this.#isWatching(), seconds)) return;
    const laggard = this.#laggard();
    if (laggard) throw new DrillFailure(kind, await laggard.explain(`had no working watch after ${seconds} s`));
  }

  /** With the gate off a replica is sent other ranges too. What it does with those shows in its writes. */
  async #audit(): Promise<{ lost: number; findings: DrillFinding[] }> {
    const { admin, rig, signal } = this.#stage;
    const { objects: live } = await takeSnapshot(admin, rig.workload, signal);
    const stores = await Promise.all(this.#running.map(ownShare));
    const findings = new Findings();
    auditStores(live, stores, findings);
    return {
      lost: sum(findings.list().map(({ count }) => count)),
      findings: findings.list().map(({ kind, count, examples }) => ({
        kind: 'lost-objects',
        detail: `Of what was delivered to the replicas, ${count} ${kind}; for example ${examples[0] ?? ''}.`,
      })),
    };
  }

  #totals(): Totals {
    const { readings } = this.#group;
    const resources = readings.flatMap((reading) => reading.resources);
    return {
      peakBytes: maximum(this.#running.flatMap((replica) => replica.usage()?.peakBytes ?? [])) ?? null,
      writes: sum(resources.map(({ writes }) => writes)),
      conflicts: sum(resources.map(({ conflicts }) => conflicts)),
      foreignWrites: sum(readings.map(({ foreignWrites }) => foreignWrites)),
      forbidden: [...new Set(readings.flatMap(({ forbidden }) => forbidden))],
    };
  }
}

async function ownShare({ proxy }: OutsideReplica): Promise<ObjectMeta[]> {
  const shards = (await proxy.read()).selectors.map(parseSelector);
  return (await proxy.objects()).filter((object) => shards.some((shard) => !shard || owns(shard, object)));
}
