import { hasCode } from '../kube/api-error.js';
import type { KubeClient } from '../kube/client.js';
import { sumOf } from './prometheus.js';
import { sumIfComplete } from './samples.js';

/** What one API server says of itself. Counters run from its start; undefined means that it has no such metric. */
export interface Scrape {
  startedAtSeconds: number | undefined;
  gate: boolean;
  cpuSeconds: number | undefined;
  collections: number | undefined;
  allocatedBytes: number | undefined;
  /** How far the heap has grown towards its next collection, from 0 to 1. */
  collectionProgress: number | undefined;
  rejected: number | undefined;
}

/** Undefined when this identity may not read /metrics. It costs the server tens of milliseconds. */
export async function scrape(client: KubeClient, signal: AbortSignal): Promise<Scrape | undefined> {
  try {
    return parseScrape((await client.bytes({ path: '/metrics', accept: 'text/plain', signal })).toString());
  } catch (error) {
    if (hasCode(error, 403)) return undefined;
    throw error;
  }
}

export function parseScrape(text: string): Scrape {
  return {
    startedAtSeconds: sumOf(text, 'process_start_time_seconds'),
    gate: sumOf(text, 'kubernetes_feature_enabled', { name: 'ShardedListAndWatch' }) === 1,
    cpuSeconds: sumOf(text, 'process_cpu_seconds_total'),
    collections: sumOf(text, 'go_gc_cycles_total_gc_cycles_total'),
    allocatedBytes: sumOf(text, 'go_gc_heap_allocs_bytes_total'),
    collectionProgress: collectionProgress(text),
    rejected: sumOf(text, 'apiserver_request_total', { code: '429' }),
  };
}

/** Answers of 429 by all of these servers. One that has never sent any has no such series. */
export function totalRejected(scrapes: readonly (Scrape | undefined)[]): number | undefined {
  return sumIfComplete(scrapes.map((scraped) => scraped && (scraped.rejected ?? 0)));
}

function collectionProgress(text: string): number | undefined {
  const live = sumOf(text, 'go_gc_heap_live_bytes');
  const goal = sumOf(text, 'go_gc_heap_goal_bytes');
  const used = sumOf(text, 'go_memory_classes_heap_objects_bytes');
  if (live === undefined || goal === undefined || used === undefined) return undefined;
  return Math.min(1, Math.max(0, (used - live) / (goal - live)));
}

// The start time is derived from the boot time, which the kernel reports in whole seconds and may round either way.
export const START_TIME_TOLERANCE_SECONDS = 1.5;

/** False after a restart, even one whose counters have passed their old values, or if a scrape reached another server. */
export function isSameProcess(before: Scrape, after: Scrape): boolean {
  const moved = Math.abs((after.startedAtSeconds ?? 0) - (before.startedAtSeconds ?? 0));
  const wentBack = (['cpuSeconds', 'allocatedBytes'] as const).some((key) => (after[key] ?? 0) < (before[key] ?? 0));
  return moved <= START_TIME_TOLERANCE_SECONDS && !wentBack;
}
