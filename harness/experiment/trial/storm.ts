import { setTimeout as sleep } from 'node:timers/promises';
import { nowMs } from '../../churn/time.js';
import { machineIdleSeconds } from '../../measure/os.js';
import { growth, sum, sumIfComplete } from '../../measure/samples.js';
import { stormSeries } from '../../measure/storm-series.js';
import { Trace, type TracePoint } from '../../measure/trace.js';
import type { ArmTrial } from '../../run/comparison.js';
import type { ReplicaApi, ReplicaReading } from '../../worker/replica-service.js';
import { openWindow } from './open-window.js';
import type { Stage, StagedArm } from './stage.js';

export interface Storm {
  startMs: number;
  endMs: number;
  recoverySeconds: number;
  serverCpuSeconds: number | undefined;
  controllerCpuSeconds: number | undefined;
  bytes: number;
  /** Watch events among those bytes. */
  events: number;
  evidence: ArmTrial['storm'];
}

export type Relisting = Awaited<ReturnType<ReplicaApi['expire']>>;
export type StormMeter = Pick<StagedArm['servers'], 'forceCollection' | 'cpuSeconds' | 'osCpuSeconds'>;

/** Expires every replica's watch, by default at once. Totals run until all have listed again, and for `minSeconds`. */
export async function measureStorm(
  stage: Stage,
  { servers, fleet }: { servers: StormMeter; fleet: StagedArm['fleet'] },
  minSeconds: number,
  expireAll: () => Promise<Relisting[]> = () => fleet.each((replica) => replica.expire()),
): Promise<Storm> {
  if (stage.rig.provider.disposable) await servers.forceCollection();
  const read = async (): Promise<[ReplicaReading[], number | undefined]> => [
    await fleet.read(),
    await servers.cpuSeconds(),
  ];
  using cpu = new Trace(() => servers.osCpuSeconds());
  using idle = new Trace(machineIdleSeconds);

  const { before: readings, startMs, result } = await openWindow(stage, read, expireAll);
  const [before, serverCpuBefore] = readings;
  const listings = await result;
  const recoveredMs = Math.max(...listings.map(({ endMs }) => endMs));
  await sleep(Math.max(0, startMs + minSeconds * 1000 - nowMs()), undefined, { signal: stage.signal });
  const endMs = nowMs();

  const [serverCpuAfter, after] = [await servers.cpuSeconds(), await fleet.read()];
  const traces = { cpu: cpu.stop(), idle: idle.stop(), bytes: await fleet.each((replica) => replica.stopTrace()) };
  return {
    startMs,
    endMs,
    recoverySeconds: (recoveredMs - startMs) / 1000,
    serverCpuSeconds: growth(serverCpuBefore, serverCpuAfter),
    controllerCpuSeconds: growth(cpuSecondsOf(before), cpuSecondsOf(after)),
    // Pods are read well ahead of the window, and under churn. Their traces start with it.
    bytes: stage.rig.pods ? sum(traces.bytes.map(tracedGrowth)) : bytesOf(after) - bytesOf(before),
    events: eventsOf(after) - eventsOf(before),
    evidence: {
      windowSeconds: (endMs - startMs) / 1000,
      expired: listings.filter(({ expired }) => expired).length,
      ...stormSeries({ startMs, endMs }, traces, listings),
    },
  };
}

function cpuSecondsOf(readings: ReplicaReading[]): number | undefined {
  return sumIfComplete(readings.map(({ cpuSeconds }) => cpuSeconds));
}

function eventsOf(readings: ReplicaReading[]): number {
  return sum(readings.map(({ stats }) => stats.watchEvents));
}

function tracedGrowth(points: TracePoint[]): number {
  return (points.at(-1) as TracePoint)[1] - (points[0] as TracePoint)[1];
}

function bytesOf(readings: ReplicaReading[]): number {
  return sum(readings.map(({ bytesReceived }) => bytesReceived));
}
