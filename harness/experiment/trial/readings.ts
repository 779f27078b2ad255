// Each metric's definition, from what a trial observed.
import type { InformerStats } from '../../controller/informer.js';
import { overLongerStorm } from '../../measure/longer-storm.js';
import { growth, maximum, percentile, sum, sumIfComplete } from '../../measure/samples.js';
import { totalRejected } from '../../measure/scrape.js';
import type { WriteTimings } from '../../measure/write-timings.js';
import { ARMS } from '../../scenario/arms.js';
import type { MetricName } from '../../scenario/metrics.js';
import type { Observation } from './observe.js';

/** A value, or the reason that there is none. */
type Reading = number | { unavailable: string };

const NO_SERVER_METRICS = { unavailable: "the API server's metrics cannot be read" };
const NO_PROC = { unavailable: "it needs the API server's process under this machine's /proc" };
const NO_REPLICA_FIGURE = { unavailable: 'these replicas give no figure of their own' };
const NO_WRITES = { unavailable: 'no write fell in the window' };
// With more of the window's events still to come, a replica's bytes and CPU would pass for a saving.
const MAX_LATE_SHARE = 0.01;

/** `stormWindowSeconds` is the longer of the two arms' windows. */
export function readingsOf(observation: Observation, stormWindowSeconds: number): Record<MetricName, Reading> {
  const readings = { ...steadyReadings(observation), ...stormReadings(observation), ...trialReadings(observation) };
  const extraSeconds = stormWindowSeconds - observation.storm.evidence.windowSeconds;
  return Object.assign(readings, overLongerStorm<Reading>(readings, extraSeconds, observation.isTwin));
}

type SteadyMetric = Extract<MetricName, `${string}.steady` | 'write.latency.p99' | 'event.lag.p99'>;
type StormMetric = Extract<MetricName, `${string}.storm` | `storm.${string}`>;

/** The steady window must be the first that the audit timed. */
export function steadyReadings({
  steady,
  audited,
}: Pick<Observation, 'steady' | 'audited'>): Record<SteadyMetric, Reading> {
  const { latency, lag, acknowledged, late } = audited.timings[0] as WriteTimings;
  const behind = late > MAX_LATE_SHARE * acknowledged && {
    unavailable: `the replicas were behind: ${late} of ${acknowledged} events had not arrived at the window's end`,
  };
  return {
    'apiserver.cpu.steady': steady.serverCores ?? NO_SERVER_METRICS,
    'network.bytes.steady': behind || sum(steady.replicas.map(({ bytesPerSecond }) => bytesPerSecond)),
    'controller.cpu.steady': behind || (sumIfComplete(steady.replicas.map(({ cores }) => cores)) ?? NO_REPLICA_FIGURE),
    'write.latency.p99': latency.percentile(0.99) ?? NO_WRITES,
    'event.lag.p99': lag.percentile(0.99) ?? NO_WRITES,
  };
}

function stormReadings({ storm, audited }: Observation): Record<StormMetric, Reading> {
  const { series } = storm.evidence;
  return {
    'apiserver.cpu.storm': storm.serverCpuSeconds ?? NO_SERVER_METRICS,
    'network.bytes.storm': storm.bytes,
    'controller.cpu.storm': storm.controllerCpuSeconds ?? NO_REPLICA_FIGURE,
    'storm.recovery': storm.recoverySeconds,
    'storm.peak.cpu': maximum(series.flatMap(({ cores }) => cores ?? [])) ?? NO_PROC,
    'storm.peak.bytes': Math.max(...series.map(({ bytesPerSecond }) => bytesPerSecond)),
    'storm.peak.lists': Math.max(...series.map(({ lists }) => lists)),
    'storm.write.latency.max': audited.timings[1]?.latency.percentile(1) ?? NO_WRITES,
  };
}

function trialReadings(observation: Observation): Record<Exclude<MetricName, SteadyMetric | StormMetric>, Reading> {
  const { arm, last, audited, listSeconds } = observation;
  const stat = (name: keyof InformerStats): number => totalStat(observation, name);
  const objects = last.replicas.map((replica) => replica.objects);
  // Each replica lists for the sync and for the storm, and one for its restart.
  const plannedLists = 2 * last.replicas.length + 1;
  return {
    'apiserver.memory.peak': last.serverPeakBytes ?? NO_PROC,
    'apiserver.rejected':
      growth(totalRejected(observation.scrapesBefore), totalRejected(observation.scrapesAfter)) ?? NO_SERVER_METRICS,
    'network.bytes.sync': observation.synced.bytes,
    'informer.memory.settled': sumIfComplete(observation.settledBytes) ?? NO_REPLICA_FIGURE,
    'informer.memory.peak': sumIfComplete(last.replicas.map(({ peakBytes }) => peakBytes)) ?? NO_REPLICA_FIGURE,
    'list.latency.p50': percentile(listSeconds, 0.5) ?? { unavailable: 'no list was timed' },
    'list.latency.max': maximum(listSeconds) ?? { unavailable: 'no list was timed' },
    'list.latency.p99': percentile(listSeconds, 0.99) ?? { unavailable: 'no list was timed' },
    'bystander.lag.p99': observation.bystanderLag ?? NO_WRITES,
    'restart.recovery': observation.restartSeconds,
    coverage: audited.coverage,
    duplicates: audited.duplicates,
    'fallback.rate': ARMS[arm].filtering === 'server' ? stat('foreignObjects') / (stat('objectsReceived') || 1) : 0,
    'watch.reconnects': stat('reconnects') + Math.max(0, stat('listsStarted') - plannedLists),
    'shard.skew':
      sum(objects) > 0 ? (Math.max(...objects) * objects.length) / sum(objects) : { unavailable: 'no object was left' },
  };
}

export function totalStat({ last }: Observation, name: keyof InformerStats): number {
  return sum(last.replicas.map(({ stats }) => stats[name]));
}
