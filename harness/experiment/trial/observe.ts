import { nowMs } from '../../churn/time.js';
import { evidenceOf } from '../../fleet/outside/evidence.js';
import type { Scrape } from '../../measure/scrape.js';
import type { OwnEvidence } from '../../run/own-controller.js';
import type { ArmName } from '../../scenario/arms.js';
import type { ReplicaReading } from '../../worker/replica-service.js';
import { audit, type Audited } from './audit.js';
import { withBystanders } from './bystander.js';
import { measureLists } from './lists.js';
import { inTurn, together, underChurn, type Stage } from './stage.js';
import { measureSteady, type Steady } from './steady.js';
import { measureStorm, type Storm } from './storm.js';
import { syncAndWarm, type Synced } from './sync.js';

/** Everything seen of one arm in one trial, before it is reduced to metrics. */
export interface Observation {
  arm: ArmName;
  target: number;
  serverNames: string[];
  scrapesBefore: (Scrape | undefined)[];
  synced: Synced;
  steady: Steady;
  bystanderLags: number[];
  settledBytes: (number | null)[];
  listSeconds: number[];
  restartSeconds: number;
  storm: Storm;
  /** Read before the audit, whose lists and records are no part of the load. */
  last: { replicas: ReplicaReading[]; serverPeakBytes: number | undefined };
  audited: Audited;
  scrapesAfter: (Scrape | undefined)[];
  own: OwnEvidence | undefined;
  seconds: number;
}

export interface TrialPlan {
  index: number;
  announce(phase: string): void;
}

// A storm is totalled for at least this share of the steady phase's length, so as to take in its aftermath.
const STORM_WINDOW = { share: 0.25, minSeconds: 0.5, maxSeconds: 5 };

export async function observe(stage: Stage, plan: TrialPlan): Promise<Observation[]> {
  const { churn, steadySeconds } = stage.rig.scenario;
  const startMs = nowMs();
  const scrapesBefore = await together(stage, ({ servers }) => servers.scrape());

  plan.announce('sync');
  const synced = await syncAndWarm(stage);

  plan.announce('steady churn');
  const { steady, bystanderLags } = await withBystanders(stage, () => measureSteady(stage, churn.rate, steadySeconds));
  const settledBytes = await together(stage, ({ fleet }) => fleet.each((replica) => replica.settledBytes()));

  plan.announce('list latency');
  const listSeconds = await inTurn(stage, (arm) => measureLists(stage, arm, plan.index));

  const disturbed = await underChurn(stage, async () => {
    plan.announce('replica restart');
    const restartSeconds = await inTurn(stage, ({ fleet }) => fleet.restart(plan.index));
    plan.announce('relist storm');
    const { share, minSeconds, maxSeconds } = STORM_WINDOW;
    const windowSeconds = Math.min(maxSeconds, Math.max(minSeconds, share * steadySeconds));
    return { restartSeconds, storm: await inTurn(stage, (arm) => measureStorm(stage, arm, windowSeconds)) };
  });

  plan.announce('audit');
  const last = await together(stage, async ({ fleet, servers }) => ({
    replicas: await fleet.read(),
    serverPeakBytes: servers.peakBytes(),
  }));
  const audited = await audit(stage);
  const scrapesAfter = await together(stage, ({ servers }) => servers.scrape());
  const own = await together(stage, async (arm) => arm.own && evidenceOf(arm.own, stage.signal));

  const byPhase = {
    scrapesBefore,
    synced,
    steady,
    bystanderLags,
    settledBytes,
    listSeconds,
    ...disturbed,
    last,
    audited,
    scrapesAfter,
    own,
  };
  const seconds = (nowMs() - startMs) / 1000;
  return stage.arms.map(({ name, target, servers }) => ({
    ...column(byPhase, target),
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
