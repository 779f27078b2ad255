export type Unit = 'cores' | 'cpu-seconds' | 'bytes' | 'bytes/s' | 'seconds' | 'count' | 'ratio';

interface Metric {
  /** Reads as the subject of a sentence. */
  label: string;
  unit: Unit;
  /** Arms are compared by ratio, unless zero is a normal value. */
  comparison: 'ratio' | 'difference';
  /** Whether it moves with the machine's speed, which drifts between runs. */
  timed: boolean;
}

const timed = (label: string, unit: Unit): Metric => ({ label, unit, comparison: 'ratio', timed: true });
const sized = (label: string, unit: Unit): Metric => ({ label, unit, comparison: 'ratio', timed: false });
const counted = (label: string, unit: Unit): Metric => ({ label, unit, comparison: 'difference', timed: false });

/** Lower is better for all but `coverage`. Replica figures are summed over an arm's replicas. */
export const METRICS = {
  'apiserver.cpu.steady': timed('steady API server CPU', 'cores'),
  'apiserver.cpu.storm': timed('API server CPU in a storm', 'cpu-seconds'),
  'apiserver.memory.peak': sized('peak API server memory', 'bytes'),
  'apiserver.rejected': counted('requests refused with 429', 'count'),
  'network.bytes.sync': sized('traffic for the first sync', 'bytes'),
  'network.bytes.steady': sized('steady traffic', 'bytes/s'),
  'network.bytes.storm': sized('traffic in a storm', 'bytes'),
  'informer.memory.settled': sized('settled informer memory', 'bytes'),
  'informer.memory.peak': sized('peak informer memory', 'bytes'),
  'controller.cpu.steady': timed('steady controller CPU', 'cores'),
  'controller.cpu.storm': timed('controller CPU in a storm', 'cpu-seconds'),
  'list.latency.p50': timed('median list latency', 'seconds'),
  'list.latency.max': timed('worst list latency', 'seconds'),
  'list.latency.p99': timed('p99 list latency', 'seconds'),
  'write.latency.p99': timed('p99 write latency', 'seconds'),
  'event.lag.p99': timed('p99 event lag', 'seconds'),
  'bystander.lag.p99': timed('p99 event lag of an unsharded bystander', 'seconds'),
  'restart.recovery': timed('recovery from a replica restart', 'seconds'),
  'storm.recovery': timed('recovery from a storm', 'seconds'),
  'storm.peak.cpu': timed('peak API server CPU in a storm', 'cores'),
  'storm.peak.bytes': timed('peak traffic in a storm', 'bytes/s'),
  'storm.peak.lists': sized('most lists in flight in a storm', 'count'),
  'storm.write.latency.max': timed('worst write latency in a storm', 'seconds'),
  coverage: counted('coverage', 'ratio'),
  duplicates: counted('duplicate deliveries', 'count'),
  'fallback.rate': counted('fallback to local filtering', 'ratio'),
  'watch.reconnects': counted('unplanned watch reconnects', 'count'),
  'shard.skew': sized('fullest shard over the mean', 'ratio'),
} as const satisfies Record<string, Metric>;

export type MetricName = keyof typeof METRICS;
export const METRIC_NAMES = Object.keys(METRICS) as [MetricName, ...MetricName[]];

/** These lengthen a trial or add load to it, so they are measured only where a limit names them. */
const ON_REQUEST: MetricName[] = ['list.latency.p99', 'bystander.lag.p99'];

export function metricsOf({ limits }: { limits: Partial<Record<MetricName, unknown>> }): MetricName[] {
  return METRIC_NAMES.filter((name) => !ON_REQUEST.includes(name) || limits[name]);
}
