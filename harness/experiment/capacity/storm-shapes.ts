// How each shape brings an arm's replicas to list again. Every replica gets a real 410.
import { setTimeout as sleep } from 'node:timers/promises';
import { forEachConcurrently } from '../../churn/concurrently.js';
import type { OwnedServer } from '../../cluster/owned.js';
import type { Side } from '../../cluster/provider.js';
import { growth } from '../../measure/samples.js';
import { ARMS } from '../../scenario/arms.js';
import type { CapacitySettings, StormShape } from '../../scenario/capacity-schema.js';
import type { Stage, StagedArm } from '../trial/stage.js';
import type { Relisting, StormMeter } from '../trial/storm.js';

interface Shape {
  meter: StormMeter;
  /** Resolves when the server can take writes, with the wait for the replicas' lists. */
  begin(): Promise<{ relisted: Promise<Relisting[]> }>;
}

export async function shapeOf(
  name: StormShape,
  stage: Stage,
  arm: StagedArm,
  { budget, jitterSeconds }: CapacitySettings['storms'],
): Promise<Shape> {
  const replicas = await arm.fleet.each((replica) => Promise.resolve({ expire: () => replica.expire() }));
  const atMost = async (lanes: number): Promise<Relisting[]> => {
    const listings: Relisting[] = [];
    const relist = async (index: number): Promise<void> => {
      listings.push(await (replicas[index] as (typeof replicas)[0]).expire());
    };
    await forEachConcurrently(replicas.length, relist, lanes);
    return listings;
  };
  // Evenly, where real jitter is random, so that both arms meet the same spacing.
  const spread = (): Promise<Relisting[]> =>
    arm.fleet.each(async (replica, index) => {
      await sleep((index / replicas.length) * jitterSeconds * 1000, undefined, { signal: stage.signal });
      return replica.expire();
    });

  if (name === 'server-restart') return afterRestart(stage, arm);
  const lanes = { 'all-at-once': replicas.length, rolling: 1, budgeted: budget };
  const relist = name === 'jittered' ? spread : () => atMost(lanes[name]);
  return { meter: arm.servers, begin: () => Promise.resolve({ relisted: relist() }) };
}

/** The replicas find the server gone, back off as client-go does, and then find their versions too old. */
function afterRestart({ plane, signal }: Stage, { name, target, servers, fleet }: StagedArm): Shape {
  const [server] = (plane.sides[target] as Side).servers as [OwnedServer];
  // A new process counts its CPU from zero, and a dying one cannot be read.
  let earlierCpuSeconds: number | undefined = 0;
  const total = (own: number | undefined): number | undefined => growth(earlierCpuSeconds && -earlierCpuSeconds, own);
  return {
    meter: {
      forceCollection: () => servers.forceCollection(),
      cpuSeconds: async () => total(await servers.cpuSeconds()),
      osCpuSeconds: () => total(servers.osCpuSeconds()),
    },
    async begin() {
      const lastCpuSeconds = await servers.cpuSeconds();
      earlierCpuSeconds = undefined;
      await server.kill();
      earlierCpuSeconds = lastCpuSeconds;
      const relisted = fleet.each((replica) => replica.expire());
      relisted.catch(() => undefined);
      await server.start({ gate: ARMS[name].gate }, signal);
      return { relisted };
    },
  };
}
