// Rough, like a comparison's estimate: it sets the time left and refuses what cannot fit.
import { sum } from '../../measure/samples.js';
import { copiesSent, ROLES } from '../../scenario/arms.js';
import type { CAPACITY_PARTS } from '../../scenario/capacity-schema.js';
import { capacityOf, forecastLoads, loadOf, sweepLoads, withLoad, type Load } from '../../scenario/capacity.js';
import type { Scenario } from '../../scenario/schema.js';
import { estimate, type Estimate } from '../estimate.js';

type Part = (typeof CAPACITY_PARTS)[number];

const START_SECONDS = 6;
const POINT_SECONDS = 3;
const CREATES_PER_SECOND = 500;
const LISTED_BYTES_PER_SECOND = 70e6;
const PROBES_PER_ARM = 6;
const RESTART_SECONDS = 12;

export function estimateCapacity(scenario: Scenario): Estimate {
  const { parts } = capacityOf(scenario);
  const arms = ROLES.map((role) => scenario[role]);
  const each = parts
    .flatMap((part) => loadsOf(scenario, part))
    .map((load) => estimate(withLoad(scenario, load), arms, 'local'));
  const trialSeconds = sum([...new Set(parts)].map((part) => partSeconds(scenario, part)));
  return {
    setUpSeconds: START_SECONDS,
    trialSeconds,
    totalSeconds: START_SECONDS + trialSeconds,
    memoryBytes: Math.max(...each.map(({ memoryBytes }) => memoryBytes)),
    diskBytes: Math.max(...each.map(({ diskBytes }) => diskBytes)),
  };
}

export function loadsOf(scenario: Scenario, part: Part): Load[] {
  if (part === 'sweep') return sweepLoads(scenario);
  return part === 'forecast' ? Object.values(forecastLoads(scenario)) : [loadOf(scenario)];
}

export function partSeconds(scenario: Scenario, part: Part): number {
  const { forecast, storms } = capacityOf(scenario);
  const loads = loadsOf(scenario, part);
  const windowSeconds = POINT_SECONDS + scenario.steadySeconds;
  const planeSeconds = START_SECONDS + Math.max(...loads.map(({ objects }) => objects)) / CREATES_PER_SECOND;
  const listedObjects = sum(
    loads.flatMap(({ objects, replicas }) => ROLES.map((role) => objects * copiesSent(scenario[role], replicas))),
  );
  const listSeconds = (listedObjects * scenario.objects.size) / LISTED_BYTES_PER_SECOND;
  const passSeconds = planeSeconds + listSeconds + loads.length * windowSeconds;
  const restartSeconds = storms.shapes.includes('server-restart') ? RESTART_SECONDS : 0;
  return {
    sweep: scenario.trials * passSeconds,
    limit: listSeconds + ROLES.length * (planeSeconds + PROBES_PER_ARM * windowSeconds),
    forecast: forecast.trials * (passSeconds + windowSeconds + POINT_SECONDS),
    storms: storms.trials * (passSeconds + storms.shapes.length * (listSeconds + 2) + ROLES.length * restartSeconds),
  }[part];
}
