import { backoffMs, RECONNECT_BACKOFF } from '../../controller/backoff.js';
import { systemClock } from '../../controller/clock.js';
import { hasCode } from '../../kube/api-error.js';
import type { ListPage } from '../../kube/codec.js';
import type { ListQuery, ListWatch } from '../../kube/list-watch.js';
import type { KubeObject } from '../../kube/resource.js';

interface GentleListOptions {
  pagesPerSecond: number;
  onObject(object: KubeObject, bytes: number): void;
}

// Objects can be a megabyte each, so the first page is small, and later ones are sized from the one before.
const FIRST_PAGE_OBJECTS = 20;
const MAX_PAGE_OBJECTS = 500;
const PAGE_BYTES = 4_000_000;
const MAX_REFUSALS = 5;

/** Reads a whole collection, one page at a time, and keeps none of it. */
export async function listGently(
  source: ListWatch<KubeObject>,
  options: GentleListOptions,
  signal: AbortSignal,
): Promise<{ consistent: boolean }> {
  let query: ListQuery = { limit: FIRST_PAGE_OBJECTS };
  let consistent = true;
  for (;;) {
    const dueMs = systemClock.nowMs() + 1000 / options.pagesPerSecond;
    try {
      const { items, continueToken } = await patientPage(source, query, signal);
      let pageBytes = 0;
      for (const object of items) {
        const bytes = Buffer.byteLength(JSON.stringify(object));
        options.onObject(object, bytes);
        pageBytes += bytes;
      }
      if (continueToken === undefined) return { consistent };
      const fitting = pageBytes > 0 ? Math.ceil((PAGE_BYTES * items.length) / pageBytes) : FIRST_PAGE_OBJECTS;
      query = { limit: Math.min(MAX_PAGE_OBJECTS, fitting), continue: continueToken };
    } catch (error) {
      // A slow list can outlast its snapshot. Starting again would double the load and end the same way.
      if (!hasCode(error, 410) || !error.continueToken) throw error;
      query = { ...query, continue: error.continueToken };
      consistent = false;
    }
    await systemClock.sleep(Math.max(0, dueMs - systemClock.nowMs()), signal);
  }
}

/** Waits as long as a busy server asks, a few times. */
export async function patientPage<T>(
  source: ListWatch<T>,
  query: ListQuery,
  signal: AbortSignal,
): Promise<ListPage<T>> {
  for (let refusals = 1; ; refusals++) {
    try {
      return await source.listPage(query, signal);
    } catch (error) {
      if (!hasCode(error, 429, 503) || refusals > MAX_REFUSALS) throw error;
      await systemClock.sleep(backoffMs(RECONNECT_BACKOFF, refusals, error, Math.random), signal);
    }
  }
}
