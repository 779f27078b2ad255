// One kind of list at a constant arrival rate. `shardbench loadtest list-latency` runs it, with its settings in the
// file that JOB names.
import exec from 'k6/execution';
import http from 'k6/http';
import { Trend } from 'k6/metrics';
import type { Options } from 'k6/options';

export interface ListJob {
  /** The collection's. */
  url: string;
  token: string;
  kind: 'cached' | 'consistent' | 'paged';
  /** Lists take these in turn. An empty one asks for the whole collection. */
  selectors: string[];
  objects: number;
  pageSize: number;
  gzip: boolean;
  intervalMs: number;
  lists: number;
  thresholdMs: number;
  summaryFile: string;
}

const job = JSON.parse(open(__ENV.JOB ?? '')) as ListJob;
const KIND_QUERIES = { cached: 'resourceVersion=0', consistent: '', paged: `limit=${job.pageSize}` };
const listDuration = new Trend('list_duration', true);

export const options: Options = {
  scenarios: {
    lists: {
      executor: 'constant-arrival-rate',
      rate: 1,
      timeUnit: `${job.intervalMs}ms`,
      // One more, since the last may fall just past the end.
      duration: `${Math.max(1000, (job.lists + 1) * job.intervalMs)}ms`,
      preAllocatedVUs: 64,
      gracefulStop: '70s',
    },
  },
  thresholds: {
    list_duration: [`p(99)<=${job.thresholdMs}`],
    http_req_failed: ['rate==0'],
    dropped_iterations: ['count==0'],
  },
  setupTimeout: '10m',
  summaryTrendStats: ['count', 'med', 'p(99)'],
};

/** The selectors' lists must add up to the collection: a server that ignores them answers 200 too. */
export function setup(): void {
  let objects = 0;
  for (const selector of job.selectors) list(selector, (page) => (objects += page.json('items.#') as number));
  if (objects !== job.objects) exec.test.abort(`The lists held ${objects} objects, and there are ${job.objects}.`);
}

export default function timeOneList(): void {
  const durationMs = list(job.selectors[exec.scenario.iterationInTest % job.selectors.length] ?? '');
  if (durationMs !== undefined) listDuration.add(durationMs);
}

export function handleSummary(summary: unknown): Record<string, string> {
  return { [job.summaryFile]: JSON.stringify(summary) };
}

/** The time that its requests took, from sending to the last byte. Undefined if one failed. */
function list(selector: string, onPage?: (page: http.Response) => void): number | undefined {
  let durationMs = 0;
  let continueToken: string | undefined;
  do {
    const query = [
      KIND_QUERIES[job.kind],
      selector && `shardSelector=${encodeURIComponent(selector)}`,
      continueToken && `continue=${encodeURIComponent(continueToken)}`,
    ];
    const page = http.get(`${job.url}?${query.filter(Boolean).join('&')}`, {
      headers: { authorization: `Bearer ${job.token}`, 'accept-encoding': job.gzip ? 'gzip' : 'identity' },
      responseType: onPage || job.kind === 'paged' ? 'text' : 'none',
      // One name for all URLs, or k6 would keep a time series for each.
      tags: { name: job.kind },
    });
    if (page.status !== 200) return undefined;
    durationMs += page.timings.duration;
    onPage?.(page);
    continueToken = job.kind === 'paged' ? (page.json('metadata.continue') as string | undefined) : undefined;
  } while (continueToken);
  return durationMs;
}
