import type { ArmTrial } from '../run/comparison.js';
import { sum } from './samples.js';
import { rateBetween, type TracePoint } from './trace.js';

export interface Span {
  startMs: number;
  endMs: number;
}

interface StormTraces {
  cpu: TracePoint[];
  idle: TracePoint[];
  /** One for each replica. */
  bytes: TracePoint[][];
}

// A peak is a rate over this long: several samples, yet shorter than the shortest storm worth a look.
const STEP_MS = 250;
const SATURATED_IDLE_CORES = 0.25;

export function stormSeries(
  window: Span,
  { cpu, idle, bytes }: StormTraces,
  listings: readonly Span[],
): Pick<ArmTrial['storm'], 'series' | 'saturated'> {
  const steps = Array.from(
    { length: Math.max(1, Math.floor((window.endMs - window.startMs) / STEP_MS)) },
    (_, index) => {
      const startMs = window.startMs + index * STEP_MS;
      const endMs = startMs + STEP_MS;
      return {
        idleCores: rateBetween(idle, startMs, endMs),
        seconds: ((index + 1) * STEP_MS) / 1000,
        cores: cpu.length > 0 ? rateBetween(cpu, startMs, endMs) : null,
        bytesPerSecond: sum(bytes.map((trace) => rateBetween(trace, startMs, endMs))),
        lists: mostAtOnce(listings, { startMs, endMs }),
      };
    },
  );
  const peak = steps.reduce((highest, step) => ((step.cores ?? 0) > (highest.cores ?? 0) ? step : highest));
  return {
    series: steps.map(({ idleCores, ...point }) => point),
    saturated: peak.cores !== null && peak.idleCores < SATURATED_IDLE_CORES,
  };
}

/** The most spans that are open at any one moment of the window. */
function mostAtOnce(spans: readonly Span[], window: Span): number {
  const edges = spans
    .filter(({ startMs, endMs }) => startMs < window.endMs && endMs > window.startMs)
    .flatMap(({ startMs, endMs }) => [
      { atMs: startMs, change: 1 },
      { atMs: endMs, change: -1 },
    ])
    .sort((one, other) => one.atMs - other.atMs || one.change - other.change);
  let open = 0;
  return edges.reduce((most, { change }) => Math.max(most, (open += change)), 0);
}
