// Faults that last for minutes, on a scripted source and a fake clock.
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { ApiError } from '../kube/api-error.js';
import { equalShard } from '../sharding/shard.js';
import { Informer } from './informer.js';

beforeEach(() => vi.useFakeTimers({ now: 0 }));
afterEach(() => vi.useRealTimers());

const sleep = (ms, signal) =>
  new Promise((resolve, reject) => {
    if (Number.isFinite(ms)) setTimeout(resolve, ms);
    signal.addEventListener('abort', () => reject(signal.reason));
  });
const silence = (_query, observer, signal) => (observer.opened(), sleep(Infinity, signal));
const bookmark = (version) => ({ type: 'BOOKMARK', resourceVersion: String(version), endsInitialEvents: false });
const page = { items: [], resourceVersion: '10', continueToken: undefined, acknowledgedSelector: undefined };

async function runFor(ms, { watch, listPage = async () => page, ...options }) {
  const watches = [];
  const source = {
    listPage,
    async watch(query, observer, signal) {
      watches.push({ atMs: Date.now(), ...query });
      await watch(query, observer, signal, watches.length);
    },
  };
  const settings = { shard: equalShard('uid', 0, 1), filtering: 'server', list: 'paged', random: () => 0.5 };
  const informer = new Informer({ ...settings, source, clock: { nowMs: Date.now, sleep }, ...options });
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  void informer.run(stop.signal);
  await vi.advanceTimersByTimeAsync(ms);
  return { informer, stats: informer.stats, watches, times: watches.map(({ atMs }) => atMs) };
}

const fail = (error) => () => Promise.reject(error);

test('a quiet shard outlasts many bookmark intervals on one watch', async () => {
  const { informer, watches } = await runFor(290_000, {
    async watch(_query, observer, signal) {
      for (let version = 11; ; version++) {
        await sleep(60_000, signal);
        observer.event(bookmark(version));
      }
    },
  });
  expect(watches).toHaveLength(1);
  expect(informer.resourceVersion).toBe('14');
});

test('a watch that runs its time is renewed, and only one that is cut short counts as a reconnect', async () => {
  const { stats, watches } = await runFor(1_400_000, {
    stallMs: 1e7,
    watch: ({ timeoutSeconds }, _observer, signal, count) =>
      sleep(count === 2 ? 100_000 : timeoutSeconds * 1000, signal),
  });
  expect([watches.length, stats.reconnects]).toEqual([4, 1]);
});

test('a stalled watch is reported, and resumed from the last version with the same selector', async () => {
  const errors = [];
  const { stats, watches } = await runFor(200_000, {
    watch: (query, observer, signal) => (observer.event(bookmark(42)), silence(query, observer, signal)),
    onError: (error) => errors.push(error.message),
  });
  expect(errors).toEqual(['The watch sent nothing for 150 s.']);
  expect(stats).toMatchObject({ stalls: 1, reconnects: 1, listsStarted: 1 });
  expect(watches.map(({ resourceVersion }) => resourceVersion)).toEqual(['10', '42']);
  expect(watches[1].shardSelector).toBe(watches[0].shardSelector);
});

test('a refused connection backs off up to a cap, and never relists', async () => {
  const { stats, times } = await runFor(130_000, { watch: fail(new Error('ECONNREFUSED')) });
  expect(times.map(Math.round)).toEqual([0, 1200, 3600, 8400, 18_000, 37_200, 75_600, 120_600]);
  expect(stats.listsStarted).toBe(1);
});

test('waits for at least Retry-After', async () => {
  const { times } = await runFor(20_000, {
    watch: fail(new ApiError({ code: 429, details: { retryAfterSeconds: 8 } })),
  });
  expect(times).toEqual([0, 12_000]);
});

test.each([
  ['ends at once', async () => {}],
  ['expires at once', fail(new ApiError({ code: 410 }))],
])('a watch that always %s is retried a bounded number of times', async (_, watch) => {
  expect((await runFor(60_000, { watch })).watches).toHaveLength(7);
});

test('a watch that is cut off after making progress is resumed at once', async () => {
  const { times } = await runFor(450, {
    async watch(_query, observer, signal, attempt) {
      observer.event({ type: 'ADDED', object: { metadata: { uid: 'u', name: 'a', resourceVersion: `${attempt}` } } });
      await sleep(100, signal);
    },
  });
  expect(times).toEqual([0, 100, 200, 300, 400]);
});

test('an expired continue token starts the list again', async () => {
  const tokens = [];
  const { stats } = await runFor(100, {
    watch: silence,
    async listPage(query) {
      if (tokens.push(query.continue) === 2) throw new ApiError({ code: 410 });
      return { ...page, continueToken: query.continue ? undefined : 'next' };
    },
  });
  expect(tokens).toEqual([undefined, 'next', undefined, 'next']);
  expect(stats).toMatchObject({ listsStarted: 2, listsCompleted: 1 });
});

test('a streaming list that closes before its bookmark changes nothing, and is tried again', async () => {
  const { informer, stats, watches } = await runFor(2000, {
    list: 'streaming',
    async watch(query, observer, signal, attempt) {
      observer.event({
        type: 'ADDED',
        object: { metadata: { uid: 'u', name: `try-${attempt}`, resourceVersion: '3' } },
      });
      if (attempt === 1) return;
      observer.event({ ...bookmark(9), endsInitialEvents: true });
      await silence(query, observer, signal);
    },
  });
  expect([...informer.store.values()].map(({ metadata }) => metadata.name)).toEqual(['try-2']);
  expect(watches.map(({ resourceVersion }) => resourceVersion)).toEqual([undefined, undefined]);
  expect(stats).toMatchObject({ errors: 1, listsStarted: 2, listsCompleted: 1 });
});

test('never takes a list that was filtered by another selector', async () => {
  const listPage = async () => ({ ...page, acknowledgedSelector: 'another' });
  const { stats } = await runFor(100, { watch: silence, listPage });
  expect(stats).toMatchObject({ errors: 1, listsCompleted: 0 });
});
