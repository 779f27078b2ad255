import { Counter, Gauge, Histogram, type Registry } from 'prom-client';
import { contains } from '../sharding/ranges.js';
import { formatBound } from '../sharding/selector.js';
import type { InformerStats } from './informer.js';
import { totalLoad } from './protocol/pieces.js';
import type { ControllerStatus } from './status.js';

interface Sources {
  status(): ControllerStatus | undefined;
  streams(): InformerStats[];
}

type Reading = (status: ControllerStatus) => number | boolean | undefined;

const PREFIX = 'shardbench_controller_';

// A reading of undefined leaves its series out: missing is never zero.
const GAUGES: Record<string, [string, Reading]> = {
  lease_held: ['1 while the Lease lets this replica work.', ({ holdsLease }) => holdsLease],
  table_generation: ['The generation of the range table.', ({ table }) => table?.generation],
  table_refused: ['1 while the stored table is invalid.', ({ isTableRefused }) => isTableRefused],
  selector_generation: ["The generation of this replica's selectors.", (status) => status.selectorGeneration],
  objects: ['Objects in the ranges held.', ({ objects }) => objects],
  queue_depth: ['Objects waiting to be reconciled.', ({ queued }) => queued],
  fallback: ['1 while a server ignores the selector.', ({ inFallback }) => inFallback],
  coverage_ratio: [
    "Objects held by all replicas over the server's count. From the table's editor only.",
    ({ census }) => census && (census.total === 0 ? 1 : Math.min(1, census.held / census.total)),
  ],
  duplicate_ratio: [
    "Objects held beyond the server's count, over that count. From the table's editor only.",
    ({ census }) => census && Math.max(0, census.held - census.total) / Math.max(1, census.total),
  ],
  probe_lag_seconds: ['The slowest probe of the last round that arrived.', ({ probes }) => probes?.lagSeconds],
  probes_missed: ['Probes of the last round that never arrived.', ({ probes }) => probes?.missed],
  unprobed_ranges: [
    "This replica's ranges that had no probe in the last round.",
    ({ probes }) => probes?.unprobedRanges,
  ],
};

const STREAM_COUNTERS: [keyof InformerStats, string, string][] = [
  ['listsStarted', 'lists_total', 'Lists started.'],
  ['reconnects', 'reconnects_total', 'Watches opened with no list.'],
  ['expirations', 'expirations_total', 'Answers of 410 Gone.'],
  ['stalls', 'stalls_total', 'Watches given up as silent.'],
  ['foreignObjects', 'foreign_objects_total', "Objects received and dropped as another shard's."],
];

export class Metrics {
  readonly reconciles: Counter<'result'>;
  readonly effects: Counter<'outcome'>;
  readonly errors: Counter;
  readonly queueWait: Histogram;
  readonly #retired = new Map<keyof InformerStats, number>();

  constructor(registry: Registry, sources: Sources) {
    const named = (name: string, help: string): { name: string; help: string; registers: Registry[] } => ({
      name: PREFIX + name,
      help,
      registers: [registry],
    });
    this.reconciles = new Counter({ ...named('reconciles_total', 'Calls to reconcile.'), labelNames: ['result'] });
    this.effects = new Counter({ ...named('effects_total', 'Commits to the effect store.'), labelNames: ['outcome'] });
    this.errors = new Counter(named('errors_total', 'Failures that will be retried.'));
    this.queueWait = new Histogram({
      ...named('queue_wait_seconds', 'From a change arriving until its reconcile starts.'),
      buckets: [0.01, 0.1, 0.5, 1, 5, 15, 60, 300],
    });
    // A series that is born at 1 has no increase for an alert to see.
    for (const result of ['done', 'failed']) this.reconciles.inc({ result }, 0);
    for (const outcome of ['applied', 'repeat', 'older', 'fenced']) this.effects.inc({ outcome }, 0);

    for (const [name, [help, read]] of Object.entries(GAUGES)) {
      new Gauge({
        ...named(name, help),
        collect() {
          const status = sources.status();
          const value = status && read(status);
          if (value === undefined) this.remove();
          else this.set(Number(value));
        },
      });
    }
    const retired = this.#retired;
    for (const [stat, name, help] of STREAM_COUNTERS) {
      new Counter({
        ...named(name, help),
        collect() {
          this.reset();
          this.inc(sources.streams().reduce((sum, stats) => sum + stats[stat], retired.get(stat) ?? 0));
        },
      });
    }
    new Gauge({
      ...named('range_load', 'Objects plus recent changes, in each range that this replica owns.'),
      labelNames: ['ring', 'start'],
      collect() {
        this.reset();
        const { identity, table, marks = [] } = sources.status() ?? {};
        for (const grant of table?.ranges.filter(({ owner }) => owner === identity) ?? []) {
          const within = marks.filter(
            ({ namespace, start }) => namespace === grant.namespace && contains(grant, start),
          );
          this.set({ ring: grant.namespace ?? '', start: formatBound(grant.start) }, totalLoad(within));
        }
      },
    });
  }

  /** Keeps the counts of a stream that has ended. */
  retire(stats: InformerStats): void {
    for (const [stat] of STREAM_COUNTERS) this.#retired.set(stat, (this.#retired.get(stat) ?? 0) + stats[stat]);
  }
}
