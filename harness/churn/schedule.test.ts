import { afterEach, expect, test, vi } from 'vitest';
import { ringPosition } from '../sharding/hash.js';
import { equalRangeIndex } from '../sharding/ranges.js';
import { Ledger } from './ledger.js';
import { spreadNamespaces } from './namespaces.js';
import { pace } from './pace.js';
import { placement } from './placement.js';
import { WritePlan } from './plan.js';
import { seededRandom } from './random.js';
import { nowMs } from './time.js';
import { EVERY_VERSION, VersionLog } from './version-log.js';

const never = new AbortController().signal;

afterEach(() => vi.useRealTimers());

async function paceWithDelay(rate, delayMs) {
  vi.useFakeTimers();
  const latencies = [];
  const send = async (plannedMs) => {
    await new Promise((resolve) =>
      setTimeout(resolve, typeof delayMs === 'number' ? delayMs : delayMs(latencies.length)),
    );
    latencies.push(nowMs() - plannedMs);
  };
  const paced = pace(rate, send, never);
  await vi.runAllTimersAsync();
  return { ...(await paced), latencies };
}

test('200 ms of delay leaves the rate as it is, and shows in the latency', async () => {
  const { startMs, endMs, latencies } = await paceWithDelay({ ratePerSecond: 200, seconds: 10 }, 200);
  expect(latencies).toHaveLength(2000);
  expect(endMs - startMs).toBeLessThan(10_210);
  expect(Math.min(...latencies)).toBeGreaterThanOrEqual(199);
  expect(Math.max(...latencies)).toBeLessThan(203);
});

test('a rate that cannot be held ends soon after its time, with the wait counted as latency', async () => {
  const { startMs, endMs, planned, latencies } = await paceWithDelay({ ratePerSecond: 50_000, seconds: 2 }, 500);
  expect(planned).toBe(100_000);
  expect(latencies.length).toBeLessThan(1000);
  expect(endMs - startMs).toBeLessThan(4000);
  expect(Math.max(...latencies)).toBeGreaterThan(2500);
});

test('a stall at the end leaves the rate as it is, and a server that is a tenth too slow does not', async () => {
  const rate = { ratePerSecond: 100, seconds: 6 };
  expect((await paceWithDelay(rate, (done) => (done > 550 ? 600 : 1))).seconds).toBeCloseTo(6, 1);
  let freeMs = 0;
  const queued = () => (freeMs = Math.max(freeMs, nowMs()) + 11) - nowMs();
  expect((await paceWithDelay(rate, queued)).seconds).toBeCloseTo(6.6, 1);
});

test('a schedule that is stopped owes the writes that were due, sent or not', async () => {
  vi.useFakeTimers();
  const stop = new AbortController();
  const send = vi.fn(() => new Promise((resolve) => setTimeout(resolve, 5000)));
  const paced = pace({ ratePerSecond: 100 }, send, stop.signal);
  setTimeout(() => stop.abort(), 3000);
  await vi.runAllTimersAsync();
  expect([(await paced).planned, send.mock.calls.length]).toEqual([300, 128]);
});

test('parts take turns at one schedule', async () => {
  vi.useFakeTimers();
  const [startMs, planned] = [nowMs(), []];
  const part = (index) =>
    pace({ ratePerSecond: 10, seconds: 0.7 }, async (atMs) => planned.push(Math.round(atMs - startMs)), never, {
      index,
      count: 3,
    });
  await Promise.all([part(0), part(1), part(2), vi.runAllTimersAsync()]);
  expect(planned).toEqual([0, 100, 200, 300, 400, 500, 600]);
});

test('every stretch of the plan has the mix, and each server gets half of each type', () => {
  const plan = new WritePlan({ update: 80, create: 10, delete: 10 }, 2, seededRandom(1));
  for (let stretch = 0; stretch < 50; stretch++) {
    const counts = { update: [0, 0], create: [0, 0], delete: [0, 0] };
    for (let write = 0; write < 20; write++) {
      const type = plan.nextType();
      counts[type][plan.nextTarget(type)]++;
    }
    expect(counts).toEqual({ update: [8, 8], create: [1, 1], delete: [1, 1] });
  }
});

test('a type with no share is never planned', () => {
  const plan = new WritePlan({ update: 0, create: 1, delete: 1 }, 1, seededRandom(1));
  expect(Array.from({ length: 4 }, () => plan.nextType())).toEqual(['create', 'delete', 'create', 'delete']);
});

test("a delete's version is bounded by the writes before and after it", () => {
  const ledger = new Ledger(10);
  const open = (type) => ledger.open({ type, target: 0, namespace: 'a', name: 'b', uid: 'c', plannedMs: 0 });
  ledger.acknowledge(open('update'), 12);
  const deletion = open('delete');
  const concurrent = open('update');
  ledger.acknowledge(deletion, undefined);
  ledger.acknowledge(concurrent, 13);
  ledger.fail(open('update'), 'unknown');
  expect(deletion.write).toMatchObject({ earliestVersion: 13, latestVersion: null });
  ledger.acknowledge(open('update'), 17);
  expect(deletion.write).toMatchObject({ earliestVersion: 13, latestVersion: 16 });
});

test('a log that could not be written is never read as if it were whole', () => {
  const log = new VersionLog((version) => version, '/dev/null/folder');
  expect(() => Array.from({ length: 1000 }, (_, version) => log.append(version))).toThrow("Cannot keep the audit's");
  expect(() => [...log.read(EVERY_VERSION)]).toThrow("Cannot keep the audit's");
});

test.each([4, 20, 5000])('%i generated namespaces spread evenly over four shards', (count) => {
  const shards = [0, 0, 0, 0];
  for (const name of spreadNamespaces(count, 'test')) shards[equalRangeIndex(ringPosition(name), 4)]++;
  expect(shards).toEqual(Array(4).fill(count / 4));
});

test('objects follow the weights of their namespaces', () => {
  const place = placement({ namespaces: ['hot', 'warm', 'cold'], namespaceWeights: [70, 25, 5] });
  const placed = Array.from({ length: 200 }, (_, index) => place(index));
  const errors = Object.entries({ hot: 140, warm: 50, cold: 10 }).map(
    ([name, due]) => placed.filter((each) => each === name).length - due,
  );
  expect(Math.max(...errors.map(Math.abs))).toBeLessThanOrEqual(2);
});
