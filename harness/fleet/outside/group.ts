import { setTimeout as sleep } from 'node:timers/promises';
import { InvalidRunError } from '../../process/errors.js';
import { FAILS_THE_RUN, type ConductFinding } from '../../run/own-controller.js';
import type { ProxyReading } from '../../worker/proxy/service.js';
import { startAll } from '../start-all.js';
import { ControllerFailure, WritesOnTwins } from './failure.js';
import { OutsideReplica, type ReplicaPlan, type Surroundings } from './replica.js';
import { rangeFindings, requireNoElection } from './together.js';

export interface GroupRules {
  /** `none` matters only where the server would honour one. */
  selectors: 'required' | 'none' | 'any';
  isTwin: boolean;
}

const INSPECTION_MS = 500;

/** The replicas of the user's controller in one arm. Until disposed, it reports their faults to the supervision. */
export class OutsideGroup implements AsyncDisposable {
  readonly replicas: OutsideReplica[];
  /** From the last inspection. */
  readings: ProxyReading[] = [];
  readonly #rules: GroupRules;
  readonly #ended = new AbortController();

  static async create(plans: ReplicaPlan[], rules: GroupRules, surroundings: Surroundings): Promise<OutsideGroup> {
    const group = new OutsideGroup(
      await startAll(plans.map((plan) => OutsideReplica.create(plan, surroundings))),
      rules,
    );
    group.#keepInspecting().catch((error: unknown) => {
      if (!group.#ended.signal.aborted) surroundings.supervision.onCrash(error as Error);
    });
    return group;
  }

  private constructor(replicas: OutsideReplica[], rules: GroupRules) {
    this.replicas = replicas;
    this.#rules = rules;
  }

  /** Throws if the run cannot go on. Otherwise returns the findings that do not fail it. */
  async inspect(): Promise<ConductFinding[]> {
    const { selectors, isTwin } = this.#rules;
    const readings = (this.readings = await Promise.all(this.replicas.map(({ proxy }) => proxy.read())));
    if (isTwin && readings.some(({ resources }) => resources.some(({ writes }) => writes > 0)))
      throw new WritesOnTwins();
    for (const { invalid } of readings) if (invalid) throw new InvalidRunError(invalid.check, invalid.reason);
    requireNoElection(readings.map(({ leases }) => leases));
    if (selectors === 'none' && readings.some((reading) => reading.selectors.some(Boolean))) {
      throw new InvalidRunError(
        'selector-source',
        'The controller sends a shard selector in an arm that must have none. It should send $SHARD_SELECTOR, which is empty there.',
      );
    }

    const findings = this.replicas.flatMap(({ plan, findings: own }, index) => [
      ...own,
      ...(readings[index]?.findings ?? []).map(({ kind, detail }) => ({ kind, detail: `${plan.name}: ${detail}.` })),
    ]);
    const isExplained = findings.some(({ kind }) => kind.startsWith('selector-'));
    if (selectors === 'required' && !isExplained && readings.every(({ current }) => current)) {
      findings.push(...rangeFindings(readings.map((reading) => reading.selectors)));
    }
    const firstOfEach = findings.filter(
      ({ kind }, index) => findings.findIndex((each) => each.kind === kind) === index,
    );
    if (firstOfEach.some(({ kind }) => FAILS_THE_RUN[kind])) throw new ControllerFailure(firstOfEach);
    return firstOfEach;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#ended.abort();
    await Promise.all(this.replicas.map((replica) => replica[Symbol.asyncDispose]()));
  }

  async #keepInspecting(): Promise<never> {
    for (;;) {
      await sleep(INSPECTION_MS, undefined, { signal: this.#ended.signal });
      await this.inspect();
    }
  }
}
