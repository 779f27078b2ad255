// The loads that a capacity run measures, from its scenario.
import { capacitySchema, type Axis, type CapacitySettings } from './capacity-schema.js';
import type { Scenario } from './schema.js';

export type Load = Record<Axis, number>;

const DEFAULT_REPLICAS = [2, 4, 16, 64, 256];
const DEFAULT_FACTORS = [0.25, 0.5, 1, 2];
// With fewer, deliveries are too small a part of the server's CPU to be measured.
const MIN_CHECKED_REPLICAS = 32;

export function capacityOf({ capacity }: Scenario): CapacitySettings {
  return capacity ?? capacitySchema.parse({});
}

export function loadOf({ objects, churn, replicas }: Scenario): Load {
  return { objects: objects.count, rate: churn.rate, replicas };
}

export function withLoad(scenario: Scenario, { objects, rate, replicas }: Load): Scenario {
  return {
    ...scenario,
    objects: { ...scenario.objects, count: objects },
    churn: { ...scenario.churn, rate },
    replicas,
  };
}

/** Smallest first. */
export function sweepLoads(scenario: Scenario): Load[] {
  const { over, values, objects = scenario.objects.count, rate = scenario.churn.rate } = capacityOf(scenario).sweep;
  const held = { objects, rate, replicas: scenario.replicas };
  const defaults = over === 'replicas' ? DEFAULT_REPLICAS : DEFAULT_FACTORS.map((each) => Math.ceil(each * held[over]));
  return [...new Set(values ?? defaults)].sort((a, b) => a - b).map((value) => ({ ...held, [over]: value }));
}

/** The model is fitted to all but `check`, which is at least twice as large as each of them, in every way. */
export function forecastLoads(scenario: Scenario): Record<'empty' | 'slow' | 'fast' | 'wide' | 'check', Load> {
  const check = { ...loadOf(scenario), replicas: Math.max(MIN_CHECKED_REPLICAS, scenario.replicas) };
  const part = (divisor: number, replicas: number): Load => ({
    objects: Math.floor(check.objects / divisor),
    rate: check.rate / divisor,
    replicas,
  });
  const wide = part(2, Math.floor(check.replicas / 2));
  return { empty: { ...wide, objects: 1 }, slow: part(4, 1), fast: part(2, 1), wide, check };
}
