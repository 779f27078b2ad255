import { growth, sum } from '../../measure/samples.js';
import type { Point, Window } from '../../run/capacity.js';
import { loadOf } from '../../scenario/capacity.js';
import { requireArm } from '../require-arm.js';
import { audit, type Audited } from '../trial/audit.js';
import { steadyReadings } from '../trial/readings.js';
import { inTurn, together, type Stage, type StagedArm } from '../trial/stage.js';
import { measureSteady, type Steady } from '../trial/steady.js';

const WARM_UP_SECONDS = 1;

/** Every replica's first list, an arm at a time, and then a window of the stage's churn. */
export async function measurePoint(stage: Stage): Promise<Point[]> {
  const relists = await syncInTurn(stage);
  const windows = await (await measureWindow(stage, stage.rig.scenario.churn.rate)).audit();
  return windows.map((window, target) => ({ ...window, relist: relists[target] as Point['relist'] }));
}

/** Leaves the stage warm. */
export async function syncInTurn(stage: Stage): Promise<Point['relist'][]> {
  const relists = await listInTurn(stage);
  const { churn, steadySeconds } = stage.rig.scenario;
  await stage.writer.churn({ ratePerSecond: churn.rate, seconds: Math.min(WARM_UP_SECONDS, steadySeconds) });
  return relists;
}

export function listInTurn(stage: Stage): Promise<Point['relist'][]> {
  return inTurn(stage, async ({ servers, fleet }) => {
    await servers.forceCollection();
    const cpuBefore = await servers.cpuSeconds();
    const listings = await fleet.sync();
    const cpuSeconds = growth(cpuBefore, await servers.cpuSeconds()) ?? null;
    const readings = await fleet.read();
    return {
      cpuSeconds,
      bytes: sum(readings.map(({ bytesReceived }) => bytesReceived)),
      seconds: Math.max(...listings.map(({ startMs, endMs }) => endMs - startMs)) / 1000,
      objectsSent: sum(readings.map(({ stats }) => stats.objectsReceived)),
    };
  });
}

/** More may happen on the stage before `audit`, which then covers that too. */
export async function measureWindow(
  stage: Stage,
  rate: number,
): Promise<{ steady: Steady[]; audit: () => Promise<Window[]> }> {
  const sharedBefore = await together(stage, sharedCpuSeconds);
  const steady = await measureSteady(stage, rate, stage.rig.scenario.steadySeconds);
  const sharedAfter = await together(stage, sharedCpuSeconds);

  const windowOf = ({ name, target }: StagedArm, audited: Audited): Window => {
    const own = steady[target] as Steady;
    const { seconds } = own.evidence;
    const readings = Object.entries(steadyReadings({ steady: own, audited }));
    const sharedCores = (growth(sharedBefore[target], sharedAfter[target]) ?? 0) / seconds;
    return {
      arm: name,
      load: { ...loadOf(stage.rig.scenario), rate },
      values: Object.fromEntries(readings.filter(([, reading]) => typeof reading === 'number')),
      steady: own.evidence,
      deliveriesPerSecond: sum(own.replicas.map(({ events }) => events)) / seconds,
      busiestReplicaCores: Math.max(sharedCores, ...own.replicas.map(({ cores }) => cores ?? 0)),
      audit: audited.evidence,
    };
  };
  return {
    steady,
    async audit() {
      await together(stage, requireArm);
      const audited = await audit(stage, ({ target }) => [steady[target] as Steady]);
      return stage.arms.map((arm) => windowOf(arm, audited[arm.target] as Audited));
    },
  };
}

async function sharedCpuSeconds({ fleet }: StagedArm): Promise<number | undefined> {
  return (await fleet.read())[0]?.sharedCpuSeconds;
}
