import { nowMs } from '../../churn/time.js';
import { evidenceOf } from '../../fleet/outside/evidence.js';
import type { Scrape } from '../../measure/scrape.js';
import type { ArmTrial, FaultWrites } from '../../run/comparison.js';
import type { OwnEvidence } from '../../run/own-controller.js';
import type { ArmName } from '../../scenario/arms.js';
import type { ReplicaReading } from '../../worker/replica-service.js';
import { audit, type Audited } from './audit.js';
import { withBystanders } from './bystander.js';
import { clocksAtEnd } from './clocks.js';
import { measureLists } from './lists.js';
import { inTurn, together, type Stage } from './stage.js';
import { measureSteady, type Steady } from './steady.js';
import { measureStorm, type Storm } from './storm.js';
import { syncAndWarm, type Synced } from './sync.js';
import { underChurn } from './under-churn.js';

/** Everything seen of one arm in one trial, before it is reduced to metrics. */
export interface Observation {
  arm: ArmName;
  target: number;
  serverNames: string[];
  scrapesBefore: (Scrape | undefined)[];
  synced: Synced;
  steady: Steady;
  bystanderLag: number | undefined;
  settledBytes: (number | null)[];
  listSeconds: number[];
  restartSeconds: number;
  storm: Storm;
  faultWrites: ArmTrial['faultWrites'];
  isTwin: boolean;
  /** Read before the audit, whose lists and records are no part of the load. */
  last: { replicas: ReplicaReading[]; serverPeakBytes: number | undefined };
  clocks: ArmTrial['clocks'];
  /** Its timings are those of the steady phase and of the storm. */
  audited: Audited;
  scrapesAfter: (Scrape | undefined)[];
  own: OwnEvidence | undefined;
  seconds: number;
}

interface TrialPlan {
  index: number;
  /** How long the other arm's storm is expected to take, which the first arm's window must match. */
  lastStormSeconds: number | undefined;
  announce(phase: string): void;
}

// Too short a window would hold no write.
const MIN_STORM_SECONDS = 0.5;

export async function observe(stage: Stage, plan: TrialPlan): Promise<Observation[]> {
  const { churn, steadySeconds } = stage.rig.scenario;
  const startMs = nowMs();
  const scrapesBefore = await together(stage, ({ servers }) => servers.scrape());

  plan.announce('sync');
  const synced = await syncAndWarm(stage);

  plan.announce('steady churn');
  const { steady, bystanderLag, bystanderClocks } = await withBystanders(stage, () =>
    measureSteady(stage, churn.rate, steadySeconds),
  );
  const settledBytes = await together(stage, ({ fleet }) => fleet.each((replica) => replica.settledBytes()));

  plan.announce('list latency');
  const listSeconds = await inTurn(stage, (arm) => measureLists(stage, arm, plan.index));

  // The twin that waits gets no writes. On a small machine they would starve the other's lists, and inflate the saving.
  plan.announce('replica restart');
  const restarts = await inTurn(stage, (arm) => underChurn(stage, () => arm.fleet.restart(plan.index), arm));

  plan.announce('relist storm');
  let windowSeconds = Math.max(MIN_STORM_SECONDS, plan.lastStormSeconds ?? 0);
  const storms = await inTurn(stage, async (arm) => {
    const measured = await underChurn(stage, () => measureStorm(stage, arm, windowSeconds), arm);
    windowSeconds = measured.result.evidence.windowSeconds;
    return measured;
  });
  const storm = storms.map(({ result }) => result);

  plan.announce('audit');
  const last = await together(stage, async ({ fleet, servers }) => ({
    replicas: await fleet.read(),
    serverPeakBytes: servers.peakBytes(),
  }));
  const clocks = await clocksAtEnd(stage, bystanderClocks);
  const audited = await audit(stage, ({ target }) => [steady[target] as Steady, storm[target] as Storm]);
  const scrapesAfter = await together(stage, ({ servers }) => servers.scrape());
  const own = await together(stage, async (arm) => arm.own && evidenceOf(arm.own, stage.signal));

  const byPhase = {
    scrapesBefore,
    synced,
    steady,
    bystanderLag,
    settledBytes,
    listSeconds,
    restartSeconds: restarts.map(({ result }) => result),
    storm,
    faultWrites: restarts.map(({ writes }, target) => ({
      restart: writes,
      storm: storms[target]?.writes as FaultWrites,
    })),
    last,
    clocks,
    audited,
    scrapesAfter,
    own,
  };
  const seconds = (nowMs() - startMs) / 1000;
  return stage.arms.map(({ name, target, servers }) => ({
    ...column(byPhase, target),
    isTwin: stage.arms.length > 1,
    arm: name,
    target,
    serverNames: servers.names,
    seconds,
  }));
}

type Column<Table> = { [Key in keyof Table]: Table[Key] extends (infer Cell)[] ? Cell : never };

function column<Table extends Record<string, unknown[]>>(table: Table, index: number): Column<Table> {
  return Object.fromEntries(Object.entries(table).map(([key, row]) => [key, row[index]])) as Column<Table>;
}
