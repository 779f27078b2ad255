import { afterEach, expect, test, vi } from 'vitest';
import { systemClock } from '../../controller/clock.js';
import { ApiError } from '../../kube/api-error.js';
import type { ListQuery } from '../../kube/list-watch.js';
import { advise } from '../../report/preflight/advice.js';
import type { EventSample } from '../../run/range-load.js';
import { listGently } from './gentle-list.js';
import { LoadTally } from './load-tally.js';
import { scenarioText } from './scenario-file.js';

afterEach(() => void vi.restoreAllMocks());

/** Lists `count` objects of a size, with the given errors in place of the pages of those numbers. */
async function list(count: number, bytes: number, errors: Record<number, ApiError> = {}) {
  const sleep = vi.spyOn(systemClock, 'sleep').mockResolvedValue();
  vi.spyOn(systemClock, 'nowMs').mockReturnValue(0);
  const limits: number[] = [];
  const names = new Set<string>();
  const listPage = async ({ limit, continue: token }: ListQuery) => {
    const error = errors[limits.push(limit!)];
    if (error) throw error;
    const [from, to] = [Number(token ?? 0), Math.min(count, Number(token ?? 0) + limit!)];
    const items = Array.from({ length: to - from }, (_, n) => ({
      metadata: { name: `${from + n}` },
      data: 'x'.repeat(bytes),
    }));
    return { items, continueToken: to < count ? String(to) : undefined };
  };
  const options = { pagesPerSecond: 4, onObject: ({ metadata }) => names.add(metadata.name) };
  const result = await listGently({ listPage } as never, options, new AbortController().signal);
  return { ...result, limits, listed: names.size, waitsMs: sleep.mock.calls.map(([ms]) => ms) };
}

test('pages are spaced out, and shrink to suit large objects', async () => {
  expect(await list(1020, 10)).toEqual({ consistent: true, limits: [20, 500, 500], listed: 1020, waitsMs: [250, 250] });
  expect((await list(28, 1_000_000)).limits).toEqual([20, 4, 4]);
});

test('waits as long as a busy server asks, and goes on from where an expired snapshot left off', async () => {
  const busy = new ApiError({ code: 429, details: { retryAfterSeconds: 7 } });
  const expired = new ApiError({ code: 410, metadata: { continue: '20' } });
  const { consistent, listed, waitsMs } = await list(100, 10, { 1: busy, 3: expired });
  expect([consistent, listed]).toEqual([false, 100]);
  expect(waitsMs[0]).toBeGreaterThanOrEqual(7000);
});

const QUIET: EventSample = { state: 'sampled', seconds: 10, added: 0, modified: 0, deleted: 0 };

function loadOf(namespaces: string[], events: EventSample = QUIET, busy = { namespace: '', events: 0 }) {
  const tally = new LoadTally(4);
  for (const [n, namespace] of namespaces.entries())
    tally.add({ uid: `${n}-uid`, namespace }, { objects: 1, bytes: 5000 });
  if (busy.events > 0) tally.add({ uid: '0-uid', namespace: busy.namespace }, { events: busy.events });
  if (events.state === 'unavailable') tally.forgetEvents();
  return { ...tally.result(), consistent: true, events };
}

const EVEN = Array.from({ length: 40 }, (_, n) => `${n}-team`);

test('proposes the namespace key only where namespaces split evenly', () => {
  expect(advise(loadOf(EVEN))).toMatchObject({ key: 'namespace', hot: [], clumps: [] });
  expect(advise(loadOf(['', '']))).toMatchObject({ key: 'uid', reason: expect.stringContaining('no namespace') });
  expect(advise(loadOf([]))).toMatchObject({ key: 'uid', reason: expect.stringContaining('no objects') });
});

test('a small namespace with most of the events is hot, unless the sample is too small to tell', () => {
  const hotWith = (events: number) => advise(loadOf(EVEN, QUIET, { namespace: '7-team', events })).hot;
  expect(hotWith(500)).toMatchObject([{ name: '7-team' }]);
  expect(hotWith(5)).toEqual([]);
});

test('events that could not be sampled are missing, not zero, and the scenario says so', () => {
  const load = loadOf(EVEN, { state: 'unavailable', reason: 'HTTP 403' });
  expect([load.total, ...load.keys.uid.equal, ...load.keys.namespace.balanced].map(({ events }) => events)).toEqual(
    Array(9).fill(null),
  );
  expect(scenarioText(load, 'pods', 1)).toMatch(/# Events could not be sampled(?![^]*churn:)/);
});

test("a scenario counts a Pod's deletion as one write, and keeps the population level", () => {
  const load = loadOf(EVEN, { state: 'sampled', seconds: 10, added: 30, modified: 210, deleted: 10 });
  expect(scenarioText(load, 'pods', 0.5)).toMatch(
    /count: 20[^]*rate: 12\s+mix:\s+update: 200\s+create: 20\s+delete: 20/,
  );
});
