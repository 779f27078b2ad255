import { setTimeout as sleep } from 'node:timers/promises';
import { nowMs } from '../../churn/time.js';
import { growth, sum } from '../../measure/samples.js';
import { totalRejected } from '../../measure/scrape.js';
import { WriteTimings } from '../../measure/write-timings.js';
import type { CapacityRun, ShapedStorm } from '../../run/capacity.js';
import { ROLES, type Role } from '../../scenario/arms.js';
import { STORM_SHAPES, type StormShape } from '../../scenario/capacity-schema.js';
import { capacityOf, loadOf } from '../../scenario/capacity.js';
import type { Stage, StagedArm } from '../trial/stage.js';
import type { Steady } from '../trial/steady.js';
import { measureStorm } from '../trial/storm.js';
import { historyWrites } from '../trial/sync.js';
import { underChurn } from '../trial/under-churn.js';
import type { Job } from './job.js';
import { groupsOf, onLastingPlane } from '../lasting-plane.js';
import { shapeOf } from './storm-shapes.js';
import { measureWindow, syncInTurn } from './window.js';

// So that even the shortest storm has writes beside it.
const MIN_CHURN_MS = 500;

export async function runStorms({ rig, run, save }: Job): Promise<void> {
  const { scenario } = run;
  const { shapes, trials } = capacityOf(scenario).storms;
  while (run.storms.length < trials) {
    const announce = (what: string): void => rig.progress.step(`Storms ${run.storms.length + 1}/${trials}: ${what}`);
    const trial: CapacityRun['storms'][0] = { shapes: [], windows: [] };
    for (const roles of groupsOf(rig, ROLES, run.storms.length)) {
      const perform = async (stage: Stage): Promise<void> => {
        await stage.writer.burst('update', historyWrites(scenario));
        await syncInTurn(stage);
        const { steady, audit } = await measureWindow(stage, scenario.churn.rate);
        // In the table's order, which has the restart last: it leaves the server cold.
        for (const shape of STORM_SHAPES.filter((each) => shapes.includes(each))) {
          announce(shape);
          for (const arm of stage.arms) {
            const storm = await measureShape(shape, stage, arm, steady[arm.target] as Steady);
            trial.shapes.push({ shape, role: roles[arm.target] as Role, ...storm });
          }
        }
        trial.windows.push(...(await audit()));
      };
      announce('start');
      const arms = roles.map((role) => scenario[role]);
      await onLastingPlane(rig, arms, (atLoad) => atLoad(loadOf(scenario), perform));
    }
    run.storms.push(trial);
    await save();
  }
}

/** Shapes last for different times, so the churn's own cost is taken out of their totals. */
async function measureShape(
  name: StormShape,
  stage: Stage,
  arm: StagedArm,
  steady: Steady,
): Promise<Omit<ShapedStorm, 'shape' | 'role'>> {
  const shape = await shapeOf(name, stage, arm, capacityOf(stage.rig.scenario).storms);
  const rejectedBefore = name === 'server-restart' ? 0 : await rejectedBy(arm);
  let churnStartMs = 0;
  const storm = await measureStorm(stage, { ...arm, servers: shape.meter }, 0, async () => {
    const { relisted } = await shape.begin();
    churnStartMs = nowMs();
    return (await underChurn(stage, () => Promise.all([relisted, sleep(MIN_CHURN_MS)]))).result[0];
  });

  const churnSeconds = (storm.endMs - churnStartMs) / 1000;
  // By the events that came, since a replica gets none while it is away.
  const churnBytes = storm.events * bytesPerEvent(steady);
  const timings = new WriteTimings({ startMs: churnStartMs, endMs: storm.endMs }, arm.target);
  for await (const { writes } of stage.writer.ledger()) for (const write of writes) timings.add(write);
  return {
    replicas: arm.fleet.requests.length,
    recoverySeconds: storm.recoverySeconds,
    cpuSeconds: growth(steady.serverCores && steady.serverCores * churnSeconds, storm.serverCpuSeconds) ?? null,
    bytes: storm.bytes - churnBytes,
    rejected: growth(rejectedBefore, await rejectedBy(arm)) ?? null,
    worstWriteSeconds: timings.latency.percentile(1) ?? null,
    failedWrites: timings.failed,
    evidence: storm.evidence,
  };
}

async function rejectedBy({ servers }: StagedArm): Promise<number | undefined> {
  return totalRejected(await servers.scrape());
}

function bytesPerEvent({ replicas, evidence }: Steady): number {
  const bytes = sum(replicas.map(({ bytesPerSecond }) => bytesPerSecond)) * evidence.seconds;
  return bytes / (sum(replicas.map(({ events }) => events)) || 1);
}
