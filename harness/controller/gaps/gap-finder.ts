// Looks for objects that nobody is serving, with no ledger to go by.
import type { KubeClient } from '../../kube/client.js';
import type { KubeObject, ObjectMeta } from '../../kube/resource.js';
import type { Clock } from '../clock.js';
import type { Coordinator } from '../coordination/coordinator.js';
import type { Settings } from '../options.js';
import type { Member } from '../protocol/member.js';
import type { RangeTable } from '../protocol/table.js';
import { includes } from '../protocol/territory.js';
import { isAtOrPast } from '../protocol/version.js';
import type { Cache } from '../streams/cache.js';
import { countHeld, countObjects, type Census } from './census.js';
import { Probes } from './probes.js';

export interface GapReadings {
  /** Only on the replica that edits the table. */
  census?: Census | undefined;
  /** Of this replica's own ranges, in the last round. */
  probes?: { unprobedRanges: number; missed: number; lagSeconds: number | undefined } | undefined;
}

interface Context<T extends KubeObject> {
  client: KubeClient;
  settings: Settings;
  clock: Clock;
  member: Member;
  coordinator: Coordinator;
  cache: Cache<T>;
}

const PROBE_POLL_MS = 10;

export class GapFinder<T extends KubeObject> {
  readonly readings: GapReadings = {};
  readonly #context: Context<T>;

  constructor(context: Context<T>) {
    this.#context = context;
  }

  async takeCensus(signal: AbortSignal): Promise<void> {
    const { client, settings, member, coordinator } = this.#context;
    let census: Census | undefined;
    try {
      if (member.table?.editor !== member.identity) return;
      const endTurn = await coordinator.listTurns.take(signal);
      const total = await countObjects(client, settings, signal).finally(endTurn);
      census = coordinator.view && { total, held: countHeld(coordinator.view) };
    } finally {
      this.readings.census = census;
    }
  }

  async sendProbes(table: RangeTable, signal: AbortSignal): Promise<void> {
    const { client, settings, member } = this.#context;
    if (!settings.probes) return;
    const probes = new Probes(client, settings, settings.probes);
    const survey = await probes.survey(table, signal);
    const own = survey.ranges.filter(({ grant }) => grant.owner === member.identity);
    const outcomes = await Promise.all(
      own.map(async ({ probe }) => {
        const sent = probe && (await probes.touch(probe, signal));
        return sent ? this.#awaitArrival(sent, signal) : 'unprobed';
      }),
    );
    const lags = outcomes.filter((outcome) => typeof outcome === 'number');
    this.readings.probes = {
      unprobedRanges: outcomes.filter((outcome) => outcome === 'unprobed').length,
      missed: outcomes.filter((outcome) => outcome === 'missed').length,
      lagSeconds: lags.length > 0 ? Math.max(...lags) / 1000 : undefined,
    };
    if (table.editor === member.identity) await probes.restock(survey, signal);
  }

  async #awaitArrival(sent: ObjectMeta, signal: AbortSignal): Promise<number | 'missed' | 'unprobed'> {
    const { settings, clock, member, cache } = this.#context;
    const sentAtMs = clock.nowMs();
    while (includes(member.orders.held, sent)) {
      const stream = cache.streamOf(sent);
      const seen = stream?.informer.store.get(sent)?.metadata.resourceVersion;
      const waitedMs = clock.nowMs() - sentAtMs;
      if (seen !== undefined && isAtOrPast(seen, sent.resourceVersion)) return waitedMs;
      if (waitedMs > settings.leaseMs) {
        stream?.relist();
        return 'missed';
      }
      await clock.sleep(PROBE_POLL_MS, signal);
    }
    return 'unprobed';
  }
}
