import { setTimeout as sleep } from 'node:timers/promises';
import type { Write } from '../../churn/ledger.js';
import { isWritersOwn } from '../../churn/names.js';
import { nowMs } from '../../churn/time.js';
import type { ObjectMeta } from '../../kube/resource.js';
import { auditEvents, type EventAudit } from '../../measure/audit-events.js';
import { auditLedger } from '../../measure/audit-ledger.js';
import { auditStores, newestCopies } from '../../measure/audit-stores.js';
import { Findings } from '../../measure/findings.js';
import { sum } from '../../measure/samples.js';
import { digestOf } from '../../measure/snapshot.js';
import type { Audit } from '../../run/comparison.js';
import { ARMS } from '../../scenario/arms.js';
import { equalRangeIndex } from '../../sharding/ranges.js';
import { objectPosition, type ShardedFields } from '../../sharding/shard.js';
import { together, type Stage, type StagedArm } from './stage.js';

export interface Audited {
  writes: Write[];
  coverage: number;
  events: EventAudit;
  evidence: Audit;
  endMs: number;
}

const POLL_MS = 200;
// Longer than a replica's first few backoffs, so that one which is only reconnecting is not blamed for a loss.
const SILENCE_MS = 10_000;
const MAX_DRAIN_MS = 120_000;

/** Holds every arm against the writer's ledger and an unsharded list. The writer must have stopped. */
export async function audit(stage: Stage): Promise<Audited[]> {
  const [writes, { objects: live }] = await Promise.all([stage.writer.ledger(), stage.snapshot()]);
  const ledgerFindings = new Findings();
  const { scenario, cluster } = stage.rig;
  const othersWrite = !!scenario.controller.command || (!!scenario.objects.template && cluster.kind !== 'local');
  auditLedger(stage.start.objects.filter(isWritersOwn), writes, live.filter(isWritersOwn), ledgerFindings, othersWrite);
  return together(stage, async (arm) => {
    const audited = await auditWhenDrained(stage, arm, writes, live);
    audited.evidence.findings.push(...ledgerFindings.list());
    return audited;
  });
}

// A replica that is behind looks like one that has lost objects, so findings stand only once nothing more arrives.
async function auditWhenDrained(stage: Stage, arm: StagedArm, writes: Write[], listed: ObjectMeta[]): Promise<Audited> {
  const deadlineMs = nowMs() + MAX_DRAIN_MS;
  const received = async (): Promise<number> => sum((await arm.fleet.read()).map(({ stats }) => stats.objectsReceived));
  for (let attempt = 0; ; attempt++) {
    const receivedBefore = await received();
    // A controller may still be removing finalizers, or making objects of its own.
    const live = attempt === 0 ? listed : (await stage.snapshot()).objects;
    const audited = await auditArm(stage, arm, writes, live);
    if (audited.evidence.findings.length === 0 || nowMs() > deadlineMs) return audited;
    const givenUpMs = nowMs() + SILENCE_MS;
    do {
      if (nowMs() > givenUpMs) return audited;
      await sleep(POLL_MS, undefined, { signal: stage.signal });
    } while ((await received()) === receivedBefore);
  }
}

async function auditArm({ rig }: Stage, arm: StagedArm, writes: Write[], live: ObjectMeta[]): Promise<Audited> {
  const { fleet } = arm;
  const count = fleet.requests.length;
  const ownerOf = (object: ShardedFields): number => equalRangeIndex(objectPosition(rig.scenario.key, object), count);
  const shards = fleet.requests.map((): ObjectMeta[] => []);
  for (const object of live) shards[ownerOf(object)]?.push(object);
  // A store is fetched only if its digest is wrong.
  const stores = await fleet.each(async (replica, index) => {
    const shard = shards[index] ?? [];
    return (await replica.digest()) === digestOf(shard) ? shard : replica.objects();
  });

  const findings = new Findings();
  // Only the user's controller knows which of the objects sent to it are its own.
  const ownersKnown = !rig.scenario.controller.command;
  const sentOnce = ownersKnown || ARMS[arm.name].filtering === 'server';
  const coverage = auditStores(live, sentOnce ? stores : newestCopies(stores), findings);
  const events = auditEvents(writes, await fleet.histories(), ownersKnown ? ownerOf : () => undefined, findings);
  const evidence = { liveObjects: live.length, eventsAudited: events.audited, findings: findings.list() };
  return { writes, coverage, events, evidence, endMs: nowMs() };
}
