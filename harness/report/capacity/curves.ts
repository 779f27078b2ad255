// The sweep's figures: each metric at each size, for both arms, over the trials.
import type { CapacityRun, Point } from '../../run/capacity.js';
import { ROLES } from '../../scenario/arms.js';
import { capacityOf } from '../../scenario/capacity.js';
import type { MetricName } from '../../scenario/metrics.js';
import { MIN_EFFECT } from '../comparison/effects.js';
import { pairedFigure, type PairedFigure } from '../paired.js';
import { shortfalls } from './strain.js';

export const SWEPT_METRICS = [
  'apiserver.cpu.steady',
  'network.bytes.steady',
  'apiserver.cpu.storm',
  'network.bytes.storm',
  'storm.recovery',
  'event.lag.p99',
  'controller.cpu.steady',
] as const satisfies MetricName[];
export type SweptMetric = (typeof SWEPT_METRICS)[number];

export interface SweptSize {
  value: number;
  trials: number;
  /** What an arm failed to carry at this size, in any trial. Such a size has no figures. */
  notHeld: string | null;
  metrics: Partial<Record<SweptMetric, PairedFigure>>;
}

export function curvesOf({ sweep, scenario }: CapacityRun): SweptSize[] {
  const { over } = capacityOf(scenario).sweep;
  const longest = sweep.reduce((most, trial) => (trial.length > most.length ? trial : most), []);
  return longest.map(({ baseline: { load } }, index) => {
    const pairs = sweep.flatMap((trial) => trial[index] ?? []);
    const [notHeld = null] = pairs
      .flatMap((pair) => ROLES.map((role) => pair[role]))
      .flatMap((point) => shortfalls(point).map((what) => `${point.arm} had ${what}`));
    const figures = SWEPT_METRICS.flatMap((metric) => {
      const figure = pairedFigure(pairs, (point) => valueOf(point, metric));
      return figure && notHeld === null ? [[metric, figure] as const] : [];
    });
    return { value: load[over], trials: pairs.length, notHeld, metrics: Object.fromEntries(figures) };
  });
}

/** The smallest size from which every measured one shows a sure fall in steady API server CPU, and not a slight one. */
export function measuredSavingFrom(sizes: SweptSize[]): number | null {
  const held = sizes.filter(({ notHeld }) => notHeld === null);
  const lastWithout = held.findLastIndex(({ metrics }) => {
    const ratio = metrics['apiserver.cpu.steady']?.ratio;
    return !ratio || ratio.high === null || ratio.high >= 1 || ratio.estimate > 1 - MIN_EFFECT;
  });
  return held[lastWithout + 1]?.value ?? null;
}

function valueOf({ relist, values }: Point, metric: SweptMetric): number | null | undefined {
  const relisted = {
    'apiserver.cpu.storm': relist.cpuSeconds,
    'network.bytes.storm': relist.bytes,
    'storm.recovery': relist.seconds,
  };
  return { ...values, ...relisted }[metric];
}
