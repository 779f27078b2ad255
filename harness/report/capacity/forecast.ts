// Each trial is fitted by itself, so the spread of the trials' forecasts gives the range.
import type { Calibration, CapacityRun, Point } from '../../run/capacity.js';
import { capacityOf, type Load } from '../../scenario/capacity.js';
import { MIN_EFFECT } from '../comparison/effects.js';
import { listOf } from '../format.js';
import { mean, meanInterval, ratioInterval, type Interval } from '../statistics.js';
import { checkAgainst, COSTS, fit, FORECAST_METRICS, KINDS, project } from './model.js';
import type { ForecastMetric, Kind, Model } from './model.js';
import { shortfalls } from './strain.js';

export interface Projection {
  metric: ForecastMetric;
  kind: Kind;
  /** At the target. The range is the trials' 95% interval, widened on both sides by the check's error. */
  forecast: { estimate: number; low: number; high: number };
  /** At the point left out of the fit. `error` is predicted over measured, less one. */
  check: { predicted: number; measured: number; error: number; tolerance: number; withinTolerance: boolean };
}

export interface Forecast {
  state: 'forecast';
  target: Load;
  checkedAt: Load;
  trials: number;
  costs: Record<keyof Model, Interval>;
  projections: Projection[];
  /** Null if some trial did not show that a delivery costs anything. */
  savingFromReplicas: Interval | null;
  /** Null if even an empty replica is over the limit. */
  fewestReplicasInMemoryLimit: number | null;
}

const BYTES_TOLERANCE = 0.03;
const OTHER_TOLERANCE = 0.15;
// A relist keeps the old store until the new one is complete.
const STORES_IN_A_RELIST = 2;

export function forecastOf(run: CapacityRun): Forecast | { state: 'withheld'; reason: string } | null {
  const { calibrations } = run;
  const [first] = calibrations;
  if (!first) return null;
  const [missed] = calibrations
    .flatMap(pointsOf)
    .map(shortfalls)
    .filter(({ length }) => length > 0);
  if (missed) {
    const remedy = 'Lower churn.rate or replicas, or use a bigger machine.';
    return { state: 'withheld', reason: `One of its points had ${listOf(missed)}. ${remedy}` };
  }
  const models = calibrations.map(fit);
  if (!models.flatMap((model) => Object.values(model)).every(Number.isFinite)) {
    return { state: 'withheld', reason: 'Some costs could not be measured. Raise churn.rate or steadySeconds.' };
  }

  const { objects, rate, replicas, memoryLimitMiB } = capacityOf(run.scenario).forecast;
  const target = { objects, rate, replicas };
  const names = Object.keys(COSTS) as (keyof Model)[];
  const costs = Object.fromEntries(
    names.map((name) => [name, meanInterval(models.map((model) => model[name]))]),
  ) as Forecast['costs'];
  const emptyBytes = Math.max(...calibrations.map(({ memory }) => memory.slow.peakBytes));
  const roomBytes = memoryLimitMiB * 2 ** 20 - emptyBytes;
  const storeBytes =
    STORES_IN_A_RELIST * objects * (costs.memoryBytesPerObject.high ?? costs.memoryBytesPerObject.estimate);
  return {
    state: 'forecast',
    target,
    checkedAt: first.check.sharded.load,
    trials: calibrations.length,
    costs,
    projections: FORECAST_METRICS.flatMap((metric) =>
      KINDS.map((kind) => projectionOf(calibrations, target, metric, kind)),
    ),
    savingFromReplicas: savingFrom(models, rate),
    fewestReplicasInMemoryLimit: roomBytes > 0 ? Math.max(1, Math.ceil(storeBytes / roomBytes)) : null,
  };
}

export function pointsOf({ slow, fast, wide, check }: Calibration): Point[] {
  return [slow, fast, ...Object.values(wide), ...Object.values(check)];
}

export function projectionOf(
  calibrations: Calibration[],
  target: Load,
  metric: ForecastMetric,
  kind: Kind,
): Projection {
  const checks = calibrations.map((calibration) => checkAgainst(fit(calibration), calibration, kind));
  const predicted = mean(checks.map((check) => check.predicted[metric]));
  const measured = mean(checks.map((check) => check.measured[metric]));
  const error = predicted / measured - 1;
  const tolerance = metric.startsWith('network.') ? BYTES_TOLERANCE : OTHER_TOLERANCE;
  const { estimate, low, high } = meanInterval(calibrations.map((each) => project(fit(each), target, kind)[metric]));
  const widening = Math.abs(estimate) * Math.max(Math.abs(error), Math.abs(measured / predicted - 1));
  return {
    metric,
    kind,
    forecast: { estimate, low: Math.max(0, (low ?? estimate) - widening), high: (high ?? estimate) + widening },
    check: { predicted, measured, error, tolerance, withinTolerance: Math.abs(error) <= tolerance },
  };
}

/**
 * The replica count at which the deliveries saved are `MIN_EFFECT` of the unsharded server's CPU. It rests on a ratio
 * within each trial, from which the machine's drift between trials cancels.
 */
function savingFrom(models: Model[], rate: number): Interval | null {
  const otherOverDeliveries = ratioInterval(
    models.map(({ secondsPerDelivery, eventsPerWrite }) => secondsPerDelivery * eventsPerWrite * rate),
    models.map(({ idleCores, secondsPerWrite }) => idleCores + secondsPerWrite * rate),
    true,
  );
  if (!otherOverDeliveries) return null;
  const replicasAt = (ratio: number): number => Math.ceil((MIN_EFFECT * ratio + 1) / (1 - MIN_EFFECT));
  const { estimate, low, high } = otherOverDeliveries;
  if (low === null) return { estimate: replicasAt(estimate), low, high };
  return { estimate: replicasAt(estimate), low: replicasAt(low), high: replicasAt(high) };
}
