// Digests come first, so that no object travels to the coordinator unless something is amiss.
import { setTimeout as sleep } from 'node:timers/promises';
import { isWritersOwn } from '../../churn/names.js';
import { nowMs } from '../../churn/time.js';
import type { OwnerOf } from '../../measure/audit-events.js';
import { ExpectedObjects } from '../../measure/audit-ledger.js';
import { auditStores, newestCopies } from '../../measure/audit-stores.js';
import { intoShards, type Survey } from '../../measure/audit-survey.js';
import { Findings } from '../../measure/findings.js';
import type { ListRequest } from '../../measure/list-latency.js';
import { sum } from '../../measure/samples.js';
import { digestOf } from '../../measure/snapshot.js';
import type { WriteTimings, WriteWindow } from '../../measure/write-timings.js';
import type { Audit } from '../../run/comparison.js';
import { ARMS } from '../../scenario/arms.js';
import { equalRangeIndex } from '../../sharding/ranges.js';
import { objectPosition } from '../../sharding/shard.js';
import { followWrites } from './follow-writes.js';
import { together, type Stage, type StagedArm } from './stage.js';

export interface Audited {
  coverage: number;
  duplicates: number;
  /** One for each window that was asked for. */
  timings: WriteTimings[];
  evidence: Audit;
}

interface StoreAudit {
  coverage: number;
  liveObjects: number;
  findings: Findings;
}

const POLL_MS = 200;
const CATCH_UP = { silenceMs: POLL_MS, maxMs: 5000 };
// Longer than a replica's first few backoffs, so that one which is only reconnecting is not blamed for a loss.
const DRAIN = { silenceMs: 10_000, maxMs: 120_000 };

/** Holds every arm against the writers' ledger and an unsharded list. The writers must have stopped. */
export async function audit(stage: Stage, windowsOf: (arm: StagedArm) => WriteWindow[] = () => []): Promise<Audited[]> {
  const { command } = stage.rig.scenario.controller;
  const requests = stage.arms.map(({ fleet }) => fleet.requests);
  const replicaCounts = requests.map(({ length }) => length);
  // The user's controller may write, or hold any objects it likes, so digests would seldom agree.
  const survey = command ? undefined : await stage.writer.survey(requests[0]?.[0] as ListRequest, replicaCounts);
  const mismatches = survey?.written === (await stage.writer.digest()) ? [] : await ledgerMismatches(stage);

  return together(stage, async (arm) => {
    const stores =
      (survey && (await storesByDigest(stage, arm, survey))) ??
      (await whenDrained(stage, arm, DRAIN, () => storesInFull(stage, arm), isClean));
    // Wrong stores have had their wait.
    const patience = isClean(stores) ? DRAIN : CATCH_UP;
    const follow = (): ReturnType<typeof followWrites> =>
      followWrites(stage.writer, arm, ownersIn(stage, arm), windowsOf(arm));
    const { audited, duplicates, timings, ...events } = await whenDrained(stage, arm, patience, follow, isClean);
    const findings = [...stores.findings.list(), ...events.findings.list(), ...mismatches];
    const evidence = { liveObjects: stores.liveObjects, eventsAudited: audited, findings };
    return { coverage: stores.coverage, duplicates, timings, evidence };
  });
}

async function ledgerMismatches(stage: Stage): Promise<Audit['findings']> {
  const { scenario, cluster } = stage.rig;
  const { objects: live } = await stage.snapshot();
  const expected = new ExpectedObjects(stage.start.objects.filter(isWritersOwn), live.filter(isWritersOwn));
  for await (const { writes } of stage.writer.ledger()) expected.apply(writes);
  const findings = new Findings();
  expected.compare(
    findings,
    !!scenario.controller.command || (!!scenario.objects.template && cluster.kind !== 'local'),
  );
  return findings.list();
}

async function storesByDigest(stage: Stage, arm: StagedArm, survey: Survey): Promise<StoreAudit | undefined> {
  const compare = async (): Promise<boolean> =>
    (await arm.fleet.each((replica) => replica.digest())).join() === survey.shards[arm.target]?.join();
  const agree = await whenDrained(stage, arm, CATCH_UP, compare, Boolean);
  return agree ? { coverage: 1, liveObjects: survey.objects, findings: new Findings() } : undefined;
}

async function storesInFull(stage: Stage, { name, fleet }: StagedArm): Promise<StoreAudit> {
  const { key, controller } = stage.rig.scenario;
  // Anew each time: a controller may still be removing finalizers, or making objects of its own.
  const { objects: live } = await stage.snapshot();
  const shards = intoShards(live, key, fleet.requests.length);
  const stores = await fleet.each(async (replica, index) => {
    const shard = shards[index] ?? [];
    return (await replica.digest()) === digestOf(shard) ? shard : replica.objects();
  });
  const sentOnce = !controller.command || ARMS[name].filtering === 'server';
  const findings = new Findings();
  const coverage = auditStores(live, sentOnce ? stores : newestCopies(stores), findings);
  return { coverage, liveObjects: live.length, findings };
}

function ownersIn({ rig: { scenario } }: Stage, { fleet }: StagedArm): OwnerOf {
  const count = fleet.requests.length;
  // Only the user's controller knows which of the objects sent to it are its own.
  if (scenario.controller.command) return () => undefined;
  return (write) => equalRangeIndex(objectPosition(scenario.key, write), count);
}

/** A replica that is behind looks like one that has lost objects, so a bad result stands once nothing more arrives. */
async function whenDrained<Result>(
  { signal }: Stage,
  { fleet }: StagedArm,
  { silenceMs, maxMs }: typeof DRAIN,
  check: () => Promise<Result>,
  isGood: (result: Result) => boolean,
): Promise<Result> {
  const received = async (): Promise<number> => sum((await fleet.read()).map(({ stats }) => stats.objectsReceived));
  for (const deadlineMs = nowMs() + maxMs; ;) {
    const [isLast, receivedBefore] = [nowMs() > deadlineMs, await received()];
    const result = await check();
    if (isLast || isGood(result)) return result;
    const givenUpMs = nowMs() + silenceMs;
    do {
      if (nowMs() > givenUpMs) return result;
      await sleep(POLL_MS, undefined, { signal });
    } while ((await received()) === receivedBefore);
  }
}

function isClean({ findings }: { findings: Findings }): boolean {
  return findings.list().length === 0;
}
