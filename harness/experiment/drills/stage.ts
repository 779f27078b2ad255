import { setTimeout as sleep } from 'node:timers/promises';
import { nowMs } from '../../churn/time.js';
import type { OwnedControlPlane, OwnedServer } from '../../cluster/owned.js';
import type { Launch } from '../../fleet/launcher.js';
import type { KubeClient } from '../../kube/client.js';
import type { Endpoint } from '../../kube/endpoint.js';
import type { DrillResult, Storm } from '../../run/drills.js';
import type { DrillName } from '../../scenario/drills.js';
import type { Scenario } from '../../scenario/schema.js';
import type { Rig } from '../rig.js';
import type { Churn } from './churn.js';

export interface Timing {
  leaseSeconds: number;
  /** How long, after a fault, anything may take to happen before it is taken never to. */
  patienceSeconds: number;
}

/** A control plane, with the gates that its servers have now. */
export interface Ground {
  plane: OwnedControlPlane;
  gates: boolean[];
}

export interface Scene {
  name: DrillName;
  rig: Rig;
  key: Scenario['key'];
  timing: Timing;
  ground: Ground;
  /** As the admin, at the address that the replicas use. */
  front: Endpoint;
  admin: KubeClient;
  churn: Churn;
  launch: Launch;
  /** Runs when the drill has been judged. */
  defer: (cleanUp: () => Promise<unknown>) => void;
  signal: AbortSignal;
}

export type Stage = Scene & Direction;

const POLL_MS = 50;
const START_PATIENCE_SECONDS = 300;

/** A drill's clock, its record of steps, and its ways of waiting. */
export class Direction {
  readonly steps: DrillResult['steps'] = [];
  readonly storms: Storm[] = [];
  faultFromMs = nowMs();
  readonly #scene: Scene;
  #patienceSeconds = START_PATIENCE_SECONDS;

  constructor(scene: Scene) {
    this.#scene = scene;
  }

  /** Whether the servers that the replicas can reach filter by shard. */
  get filtering(): 'all' | 'some' | 'none' {
    const { ground, front } = this.#scene;
    const direct = ground.plane.servers.findIndex(({ endpoint }) => endpoint.server === front.server);
    const gates = ground.gates.filter((_, index) => direct === -1 || index === direct);
    return gates.every(Boolean) ? 'all' : gates.some(Boolean) ? 'some' : 'none';
  }

  beginFault(): void {
    this.faultFromMs = nowMs();
    this.#patienceSeconds = this.#scene.timing.patienceSeconds;
  }

  secondsAt(atMs: number): number {
    return Math.round(atMs - this.faultFromMs) / 1000;
  }

  step(label: string): void {
    this.steps.push({ atSeconds: this.secondsAt(nowMs()), label });
  }

  /** False if patience runs out first. */
  async until(condition: () => boolean | Promise<boolean>, seconds = this.#patienceSeconds): Promise<boolean> {
    const deadlineMs = nowMs() + seconds * 1000;
    while (!(await condition())) {
      if (nowMs() > deadlineMs) return false;
      await this.linger(POLL_MS);
    }
    return true;
  }

  /** For a fault whose length is the point of it. */
  outlastLease(): Promise<void> {
    return this.linger(this.#scene.timing.leaseSeconds * 1100);
  }

  linger(ms: number): Promise<void> {
    return sleep(ms, undefined, { signal: this.#scene.signal });
  }

  async restartServers(indexes: number[], gate: boolean, whileDown?: () => Promise<void>): Promise<void> {
    const { ground, signal } = this.#scene;
    const servers = indexes.map((index) => ground.plane.servers[index] as OwnedServer);
    const names = servers.map(({ name }) => name).join(' and ');
    this.step(`Killed ${names}`);
    await Promise.all(servers.map((server) => server.kill()));
    await whileDown?.();
    await Promise.all(servers.map((server) => server.start({ gate }, signal)));
    for (const index of indexes) ground.gates[index] = gate;
    this.step(`Started ${names} with the gate ${gate ? 'on' : 'off'}`);
  }
}
