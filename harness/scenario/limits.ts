import { copiesSent } from './arms.js';
import { METRIC_NAMES, type MetricName } from './metrics.js';
import type { Limit, Scenario } from './schema.js';

const BOUNDS = ['maxRatio', 'max', 'min'] as const;

export interface Bound {
  metric: MetricName;
  kind: (typeof BOUNDS)[number];
  value: number;
}

type Limits = Partial<Record<MetricName, Limit | null>>;

/** The defaults for the scenario's arms, with the user's limits merged over them. */
export function effectiveLimits(scenario: Scenario): Bound[] {
  const defaults = defaultLimits(scenario);
  return METRIC_NAMES.flatMap((metric) => {
    const own = scenario.limits[metric];
    const limit = own === null ? {} : { ...defaults[metric], ...own };
    return BOUNDS.flatMap((kind) => {
      const value = limit[kind];
      return typeof value === 'number' ? [{ metric, kind, value }] : [];
    });
  });
}

function defaultLimits(scenario: Scenario): Limits {
  const { baseline, candidate, replicas } = scenario;
  const always: Limits = {
    coverage: { min: 1 },
    'apiserver.cpu.steady': { maxRatio: 1.1 },
    'event.lag.p99': { max: 1 },
  };
  const predictedRatio = copiesSent(candidate, replicas) / copiesSent(baseline, replicas);
  if (predictedRatio >= 1) return always;
  // The user's own controller also gets other resources and the replies to its writes, and those do not shrink.
  const bytesRatio = scenario.controller.command ? 1 : predictedRatio * byteAllowance(scenario);
  return {
    ...always,
    'network.bytes.steady': { maxRatio: Number(bytesRatio.toPrecision(3)) },
    'apiserver.cpu.storm': { maxRatio: 1 },
    'list.latency.p50': { maxRatio: 1 },
  };
}

/** Framing and bookmarks do not shrink with the shard, and a thinner stream compresses less well. */
function byteAllowance({ wire }: Scenario): number {
  if (!wire.gzip) return 1.1;
  return wire.list === 'streaming' ? 1.5 : 1.25;
}
