import { keptUp } from '../../report/capacity/strain.js';
import type { CapacityRun, Point } from '../../run/capacity.js';
import { ROLES, type Role } from '../../scenario/arms.js';
import { capacityOf, sweepLoads } from '../../scenario/capacity.js';
import type { Job } from './job.js';
import { groupsOf, onLastingPlane } from '../lasting-plane.js';
import { measurePoint } from './window.js';

/** Each trial takes a fresh control plane through the loads, and stops after one that an arm cannot keep up with. */
export async function sweep({ rig, run, save }: Job): Promise<void> {
  const { scenario } = run;
  const { over } = capacityOf(scenario).sweep;
  while (run.sweep.length < scenario.trials) {
    const trial = run.sweep.length;
    const points: Partial<Record<Role, Point>>[] = [];
    for (const roles of groupsOf(rig, ROLES, trial)) {
      rig.progress.step(`Sweep ${trial + 1}/${scenario.trials}: start`);
      const arms = roles.map((role) => scenario[role]);
      await onLastingPlane(rig, arms, async (atLoad) => {
        for (const [index, load] of sweepLoads(scenario).entries()) {
          rig.progress.step(`Sweep ${trial + 1}/${scenario.trials}: ${over} ${load[over]}`);
          const measured = await atLoad(load, measurePoint);
          points[index] = { ...points[index], ...Object.fromEntries(roles.map((role, at) => [role, measured[at]])) };
          if (!measured.every(keptUp)) return;
        }
      });
    }
    run.sweep.push(points.filter(isPair));
    await save();
  }
}

function isPair(points: Partial<Record<Role, Point>>): points is CapacityRun['sweep'][0][0] {
  return ROLES.every((role) => points[role]);
}
