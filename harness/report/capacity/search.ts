// The search for an arm's highest write rate: double until an objective breaks, then close in.
import { maximum } from '../../measure/samples.js';
import type { CapacityRun, Probe } from '../../run/capacity.js';
import type { Role } from '../../scenario/arms.js';
import { capacityOf } from '../../scenario/capacity.js';
import { formatValue } from '../format.js';
import { bottleneckOf, shortfalls, type Bottleneck } from './strain.js';

type Searched = Pick<CapacityRun, 'scenario' | 'probes' | 'host'>;

export interface RateLimit {
  /** The highest rate that held, and the lowest that did not. Either is null if there was none. */
  heldRate: number | null;
  brokeRate: number | null;
  /** What the writer achieved when it was asked for `heldRate`, which may fall a little short. */
  reachedRate: number | null;
  broken: string[];
  bottleneck: Bottleneck | null;
  lowerBound: boolean;
}

// Finer than this, a machine's drift decides.
const RESOLUTION = 1.1;

/** Undefined once the search is over. */
export function nextRate(run: Searched, role: Role): number | undefined {
  const { maxRate } = capacityOf(run.scenario).limit;
  const { heldRate, brokeRate } = limitOf(run, role);
  if (brokeRate === null) {
    if (heldRate === null) return Math.min(maxRate, run.scenario.churn.rate);
    return heldRate < maxRate ? Math.min(maxRate, 2 * heldRate) : undefined;
  }
  if (heldRate === null) return brokeRate >= 2 ? Math.floor(brokeRate / 2) : undefined;
  const between = Math.round(Math.sqrt(heldRate * brokeRate));
  return brokeRate > heldRate * RESOLUTION && between > heldRate && between < brokeRate ? between : undefined;
}

export function limitOf(run: Searched, role: Role): RateLimit {
  const probes = run.probes.filter((probe) => probe.role === role).sort((a, b) => a.load.rate - b.load.rate);
  const held = probes.findLast((probe) => brokenObjectives(run, probe).length === 0);
  const broke = probes.find((probe) => brokenObjectives(run, probe).length > 0);
  // The hardest overload shows its cause most clearly.
  const hardest = broke && probes.at(-1);
  const bottleneck = hardest
    ? bottleneckOf(hardest, run.host.cores, capacityOf(run.scenario).limit.writeSeconds)
    : null;
  return {
    heldRate: held?.load.rate ?? null,
    brokeRate: broke?.load.rate ?? null,
    reachedRate: held?.steady.achievedRate ?? null,
    broken: broke ? brokenObjectives(run, broke) : [],
    bottleneck,
    lowerBound: bottleneck?.lowerBound ?? true,
  };
}

export function brokenObjectives({ scenario }: Searched, probe: Probe): string[] {
  const { writeSeconds, lagSeconds, listSeconds } = capacityOf(scenario).limit;
  const objectives: [string, number | undefined, number][] = [
    ['p99 write latency', probe.values['write.latency.p99'], writeSeconds],
    ['p99 event lag', probe.values['event.lag.p99'], lagSeconds],
    ['slowest list', maximum(probe.listSeconds), listSeconds],
  ];
  const missed = objectives.flatMap(([name, seconds, most]) => {
    if (seconds === undefined) return [`no ${name}`];
    return seconds > most ? [`a ${name} of ${formatValue(seconds, 'seconds')}`] : [];
  });
  return [...shortfalls(probe), ...missed];
}
