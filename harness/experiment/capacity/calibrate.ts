// The measurements behind the forecast. A write's cost needs a server that takes every write. A delivery's is a
// hundredth of that, and shows only as the difference between twins.
import { KINDS, type Kind } from '../../report/capacity/model.js';
import type { Calibration, MemoryPoint, Point } from '../../run/capacity.js';
import { capacityOf, forecastLoads, type Load } from '../../scenario/capacity.js';
import type { StagedArm } from '../trial/stage.js';
import type { Job } from './job.js';
import { groupsOf, onLastingPlane, type AtLoad } from '../lasting-plane.js';
import { listInTurn, measurePoint } from './window.js';

const CALIBRATED_ARMS = { unsharded: 'client-side', sharded: 'server-side' } as const;

export async function calibrate({ rig, run, save }: Job): Promise<void> {
  const { trials } = capacityOf(run.scenario).forecast;
  const loads = forecastLoads(run.scenario);
  while (run.calibrations.length < trials) {
    const trial = run.calibrations.length;
    const announce = (what: string): void => rig.progress.step(`Forecast ${trial + 1}/${trials}: ${what}`);
    const found = { wide: {}, check: {}, memory: {} } as Calibration;
    for (const kinds of groupsOf(rig, KINDS, trial)) {
      announce('start');
      const arms = kinds.map((kind) => CALIBRATED_ARMS[kind]);
      await onLastingPlane(rig, arms, async (atLoad) => {
        const alone = async (load: Load, kind: Kind): Promise<Point> =>
          (await atLoad(load, measurePoint, { only: [kinds.indexOf(kind)] }))[0] as Point;
        const hasUnsharded = kinds.includes('unsharded');

        announce('cost of a list');
        // The second counts, since the first meets a cold server.
        for (let round = 0; hasUnsharded && round < 2; round++) {
          const only = [kinds.indexOf('unsharded')];
          found.empty = (await atLoad(loads.empty, listInTurn, { only }))[0] as Point['relist'];
        }
        announce('cost of a write');
        for (const name of hasUnsharded ? (['slow', 'fast'] as const) : []) {
          found[name] = await alone(loads[name], 'unsharded');
          found.memory[name] = await measureMemory(atLoad, loads[name]);
        }
        announce('cost of a delivery');
        const wide = await atLoad(loads.wide, measurePoint);
        kinds.forEach((kind, position) => (found.wide[kind] = wide[position] as Point));
        announce('the point left out of the fit');
        for (const kind of kinds) found.check[kind] = await alone(loads.check, kind);
        if (hasUnsharded) found.memory.check = await measureMemory(atLoad, loads.check);
      });
    }
    run.calibrations.push(found);
    await save();
  }
}

/** Light watchers have no memory to speak of, so this takes one full replica. */
function measureMemory(atLoad: AtLoad, load: Load): Promise<MemoryPoint> {
  return atLoad(
    { ...load, replicas: 1 },
    async ({ arms }) => {
      const { fleet } = arms[0] as StagedArm;
      await fleet.sync();
      const [settledBytes] = await fleet.each((replica) => replica.settledBytes());
      const [reading] = await fleet.read();
      if (!settledBytes || !reading?.peakBytes) throw new Error('A full replica gave no figure for its memory.');
      return { objects: reading.objects, settledBytes, peakBytes: reading.peakBytes };
    },
    { only: [0], controller: { mode: 'full' } },
  );
}
