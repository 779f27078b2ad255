import { AsyncDisposableStack } from '@whatwg-node/disposablestack';
import { isWritersOwn } from '../../churn/names.js';
import type { ControlPlane, Side } from '../../cluster/provider.js';
import { Fleet } from '../../fleet/fleet.js';
import type { Launch, Supervision } from '../../fleet/launcher.js';
import { startLightFleet } from '../../fleet/light-fleet.js';
import { asWorker } from '../../fleet/outside/as-worker.js';
import type { OutsideGroup } from '../../fleet/outside/group.js';
import type { OutsideReplica } from '../../fleet/outside/replica.js';
import { startAll } from '../../fleet/start-all.js';
import { Writers } from '../../fleet/writers.js';
import { KubeClient } from '../../kube/client.js';
import type { ListRequest } from '../../measure/list-latency.js';
import { ServerMeter } from '../../measure/server-meter.js';
import { takeSnapshot, type Snapshot } from '../../measure/snapshot.js';
import { ARMS, replicaCount, type ArmName } from '../../scenario/arms.js';
import { openOwnGroup } from '../own-controller.js';
import { forWorkers, launcherOf } from '../pods.js';
import type { Rig } from '../rig.js';
import { supervise } from '../supervise.js';

export interface StagedArm {
  name: ArmName;
  /** Its side of the control plane, which is also the writer's number for it. */
  target: number;
  servers: ServerMeter;
  fleet: Fleet;
  /** What is behind the fleet, if that is the user's own controller. */
  own?: OutsideGroup | undefined;
}

/** A fresh control plane with its writers, and each arm's replicas started but not yet listing. */
export interface Stage {
  rig: Rig;
  plane: ControlPlane;
  arms: StagedArm[];
  writer: Writers;
  /** For further workers, which their caller disposes. */
  launch: Launch;
  /** The objects before any write on this stage. */
  start: Snapshot;
  snapshot(): Promise<Snapshot>;
  /** Aborts on an interrupt, or when any process of the stage ends unplanned. */
  signal: AbortSignal;
}

/** Two arms run as twins. Everything on the stage is gone when this settles. */
export async function onStage<Result>(
  rig: Rig,
  armNames: readonly ArmName[],
  perform: (stage: Stage) => Promise<Result>,
): Promise<Result> {
  const gates = armNames.map((name) => ARMS[name].gate);
  await using plane = await rig.provider.start(gates, rig.signal);
  return await onPlane(rig, plane, armNames, async (stage) => {
    await restock(stage);
    return perform(stage);
  });
}

/** A stage on a control plane that is already running, with one side for each arm. The plane outlasts it. */
export function onPlane<Result>(
  rig: Rig,
  plane: ControlPlane,
  armNames: readonly ArmName[],
  perform: (stage: Stage) => Promise<Result>,
): Promise<Result> {
  return supervise([rig.signal, plane.broken], async (supervision) => {
    await using stack = new AsyncDisposableStack();
    return await perform(await setStage(rig, plane, armNames, supervision, stack));
  });
}

async function setStage(
  rig: Rig,
  plane: ControlPlane,
  armNames: readonly ArmName[],
  supervision: Supervision,
  stack: InstanceType<typeof AsyncDisposableStack>,
): Promise<Stage> {
  const { signal } = supervision;
  const { workload } = rig;
  const sideOf = (target: number): Side => plane.sides[target] as Side;
  const admin = stack.use(new KubeClient(sideOf(0).admin));
  const launch = launcherOf(rig, admin, armNames, supervision);
  const writer = stack.use(await Writers.start(rig.scenario.churn.writers, launch, rig.pods !== undefined));
  const groups: OutsideGroup[] = [];
  for (const [target, arm] of rig.scenario.controller.command ? armNames.entries() : []) {
    const casting = { arm, side: sideOf(target), isTwin: armNames.length > 1, launch, supervision };
    groups.push(stack.use(await openOwnGroup(rig, casting)));
  }
  const fleets = await startAll(
    armNames.map((name, target) => startFleet(rig, name, sideOf(target), launch, groups[target])),
  );
  const arms = armNames.map((name, target) => ({
    name,
    target,
    servers: stack.use(new ServerMeter(sideOf(target).servers, signal)),
    fleet: stack.use(fleets[target] as Fleet),
    own: groups[target],
  }));

  const snapshot = (): Promise<Snapshot> => takeSnapshot(admin, workload, signal);
  const start = await snapshot();
  const targets = plane.sides.map((side) => forWorkers(rig, side.writer));
  await writer.configure(workload, targets, start);
  for (const { fleet } of arms) await fleet.checkClocks();
  return { rig, plane, arms, writer, launch, start, snapshot, signal };
}

function startFleet(rig: Rig, arm: ArmName, side: Side, launch: Launch, own?: OutsideGroup): Promise<Fleet> {
  const { scenario, workload } = rig;
  const count = replicaCount(arm, scenario.replicas);
  const { wire, key } = scenario;
  const { resource, labelSelector } = workload;
  const endpoint = forWorkers(rig, side.replica);
  const shared = { endpoint, resource, labelSelector, wire, key, filtering: ARMS[arm].filtering };
  const requests = Array.from({ length: count }, (_, index): ListRequest => ({ ...shared, index, count }));
  if (own)
    return Fleet.start(requests, ({ index }) => Promise.resolve(asWorker(own.replicas[index] as OutsideReplica)));
  const { mode, encoding = 'json' } = scenario.controller;
  if (mode === 'light')
    return startLightFleet(requests, encoding, () => launch('light-watchers', `the replicas of ${arm}`));
  return Fleet.start(requests, ({ index }) => launch('replica', `replica ${index} of ${arm}`));
}

export function together<Result>(stage: Stage, action: (arm: StagedArm) => Promise<Result>): Promise<Result[]> {
  return Promise.all(stage.arms.map(action));
}

/** For phases that compete for cores. */
export async function inTurn<Result>(stage: Stage, action: (arm: StagedArm) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (const arm of stage.arms) results.push(await action(arm));
  return results;
}

/** Brings the objects to the scenario's count. Where data outlasts a stage, an earlier one's churn will have moved it. */
export async function restock({ rig, start, writer }: Stage): Promise<void> {
  const lacking = rig.scenario.objects.count - start.objects.filter(isWritersOwn).length;
  await writer.burst(lacking > 0 ? 'create' : 'delete', Math.abs(lacking));
}
