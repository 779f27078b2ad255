import { setTimeout as sleep } from 'node:timers/promises';
import { nowMs } from '../../churn/time.js';
import { joined } from '../../fleet/writers.js';
import { ownCpuSeconds, processCpuSeconds } from '../../measure/os.js';
import { growth, sum, sumIfComplete } from '../../measure/samples.js';
import type { Scrape } from '../../measure/scrape.js';
import type { ArmTrial } from '../../run/comparison.js';
import type { ReplicaReading } from '../../worker/replica-service.js';
import type { Stretch } from '../../worker/writer-service.js';
import { openWindow } from './open-window.js';
import { together, type Stage } from './stage.js';

export interface Steady {
  startMs: number;
  endMs: number;
  /** When the replicas were read. What reached them later is missing from their figures. */
  closedMs: number;
  serverCores: number | undefined;
  replicas: { bytesPerSecond: number; cores: number | undefined; events: number }[];
  evidence: ArmTrial['steady'];
}

type GoCounter = 'collections' | 'allocatedBytes' | 'collectionProgress';

interface Closing {
  replicas: ReplicaReading[][];
  closedMs: number;
  cpu: CpuReading;
  scrapes: (Scrape | undefined)[][];
}

interface CpuReading {
  servers: (number | undefined)[];
  etcd: number | undefined;
  coordinator: number;
}

const MAX_EXTENSIONS = 2;
const MAX_EXTENSION_SECONDS = 1;
const QUIET_MS = 50;
const QUIET_SERVER_CORES = 0.3;
const MAX_DRAIN_MS = 2000;
// For the last events to arrive, and as much again for a Pod's answer, which could have been on its way meanwhile.
const POD_DRAIN_MS = 250;

/**
 * One window for all arms. It opens on an idle cluster and closes when its last write is answered, so that no work
 * crosses its edges and twins get exactly the same.
 */
export async function measureSteady(stage: Stage, ratePerSecond: number, plannedSeconds: number): Promise<Steady[]> {
  const { disposable } = stage.rig.provider;
  const collectionCosts = disposable ? await together(stage, ({ servers }) => servers.forceCollection()) : [];
  const scrapesBefore = await together(stage, ({ servers }) => servers.scrape());
  const replicasBefore = await readWhenQuiet(stage);
  const churn = (seconds: number): Promise<Stretch> => stage.writer.churn({ ratePerSecond, seconds });
  const { before, result } = await openWindow(
    stage,
    () => readCpu(stage),
    () => churn(plannedSeconds),
  );

  const stretches = [await result];
  let closing = await close(stage);
  const collections = (scrapes: Closing['scrapes']): (number | undefined)[] =>
    scrapes.map((after, arm) => growth(total(scrapesBefore[arm], 'collections'), total(after, 'collections')));
  // If only one twin has had its last collection, the window goes on a little so that the other has it too.
  while (new Set(collections(closing.scrapes)).size > 1 && stretches.length <= MAX_EXTENSIONS) {
    stretches.push(await churn(Math.min(MAX_EXTENSION_SECONDS, plannedSeconds / 6)));
    closing = await close(stage);
  }

  const { replicas: replicasAfter, closedMs, cpu: after, scrapes: scrapesAfter } = closing;
  const churned = joined(stretches);
  const { startMs, endMs, outcomes, seconds } = churned;
  const cores = (cpuSeconds: number | undefined): number | undefined => cpuSeconds && cpuSeconds / seconds;
  const unsent = churned.planned - sum(outcomes.flatMap((counts) => Object.values(counts)));
  return stage.arms.map(({ target, servers }) => {
    const counts = outcomes[target] as (typeof outcomes)[number];
    const scraped = (name: GoCounter): number | undefined =>
      growth(total(scrapesBefore[target], name), total(scrapesAfter[target], name));
    // One collection is a tenth of a short window's CPU, so the window is also charged its share of the next one.
    const progress = (scraped('collectionProgress') ?? 0) / (servers.names.length || 1);
    const uncollectedCpuSeconds = progress * (collectionCosts[target] ?? 0);
    const serverCpuSeconds = growth(before.servers[target], after.servers[target]);
    return {
      startMs,
      endMs,
      closedMs,
      serverCores: cores(serverCpuSeconds && serverCpuSeconds + uncollectedCpuSeconds),
      replicas: (replicasAfter[target] ?? []).map((reading, index) => {
        const earlier = replicasBefore[target]?.[index] as ReplicaReading;
        return {
          bytesPerSecond: (reading.bytesReceived - earlier.bytesReceived) / seconds,
          cores: cores(growth(earlier.cpuSeconds, reading.cpuSeconds)),
          events: reading.stats.watchEvents - earlier.stats.watchEvents,
        };
      }),
      evidence: {
        seconds,
        writes: { planned: sum(Object.values(counts)) + Math.round(unsent / outcomes.length), ...counts },
        achievedRate: sum(outcomes.map(({ acknowledged }) => acknowledged)) / seconds,
        collections: scraped('collections') ?? null,
        allocatedBytes: scraped('allocatedBytes') ?? null,
        uncollectedCpuSeconds,
        firstFailure: churned.firstFailure,
        otherCores: {
          etcd: cores(growth(before.etcd, after.etcd)) ?? null,
          writers: churned.cpuSeconds / seconds,
          coordinator: (after.coordinator - before.coordinator) / seconds,
        },
      },
    };
  });
}

async function close(stage: Stage): Promise<Closing> {
  const early = stage.rig.pods && (await readBeforeAnyCall(stage));
  const replicas = await readWhenQuiet(stage);
  const closedMs = nowMs();
  // If events were still arriving, the early reading lacks work that belongs to the window.
  const isWhole = early && replicas.flat().every(({ quietMs = 0 }) => closedMs - quietMs < early.askedMs);
  const cpu = isWhole ? early.cpu : await readCpu(stage);
  return { replicas, closedMs, cpu, scrapes: await together(stage, ({ servers }) => servers.scrape()) };
}

/** Asking a Pod whether it is quiet is work for the API server. */
async function readBeforeAnyCall(stage: Stage): Promise<{ askedMs: number; cpu: CpuReading }> {
  await sleep(POD_DRAIN_MS, undefined, { signal: stage.signal });
  return { askedMs: nowMs(), cpu: await readCpu(stage) };
}

async function readCpu(stage: Stage): Promise<CpuReading> {
  return {
    servers: await together(stage, ({ servers }) => servers.cpuSeconds()),
    etcd: processCpuSeconds(stage.plane.etcdPid),
    coordinator: ownCpuSeconds(),
  };
}

/** Waits for the events in flight and for a collection under way, so that each counts in the window that caused it. */
async function readWhenQuiet(stage: Stage): Promise<ReplicaReading[][]> {
  const deadlineMs = nowMs() + MAX_DRAIN_MS;
  for (let last = { events: -1, cpuSeconds: 0 }; ;) {
    const readings = await together(stage, ({ fleet }) => fleet.read());
    const events = sum(readings.flat().map(({ stats }) => stats.objectsReceived));
    const cpuSeconds = sum(stage.arms.map(({ servers }) => servers.osCpuSeconds() ?? 0));
    const quiet = events === last.events && cpuSeconds - last.cpuSeconds < (QUIET_SERVER_CORES * QUIET_MS) / 1000;
    if (quiet || nowMs() > deadlineMs) return readings;
    last = { events, cpuSeconds };
    await sleep(QUIET_MS, undefined, { signal: stage.signal });
  }
}

function total(scrapes: (Scrape | undefined)[] = [], name: GoCounter): number | undefined {
  return sumIfComplete(scrapes.map((scrape) => scrape?.[name]));
}
