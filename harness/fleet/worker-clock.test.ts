import { afterEach, expect, test, vi } from 'vitest';
import { nowMs } from '../churn/time.js';
import { WorkerClock } from './worker-clock.js';

afterEach(() => vi.useRealTimers());

/** The way there takes 30 ms, and the way back 10. */
function distantClock(errorMs: () => number) {
  vi.useFakeTimers();
  return new WorkerClock(async () => {
    vi.advanceTimersByTime(30);
    const theirsMs = nowMs() + errorMs();
    vi.advanceTimersByTime(10);
    return theirsMs;
  });
}

test.each([-90_000, 0, 5, 90_000])('an offset of %i ms lies within the uncertainty', async (errorMs) => {
  const clock = distantClock(() => errorMs);
  await clock.check();
  expect(Math.abs(clock.offsetMs - errorMs)).toBeLessThanOrEqual(clock.uncertaintyMs);
  expect(clock.uncertaintyMs).toBeLessThanOrEqual(40);
});

test('drift between two checks counts as uncertainty', async () => {
  let errorMs = 1000;
  const clock = distantClock(() => errorMs);
  await clock.check();
  errorMs += 500;
  await clock.check();
  expect(clock.uncertaintyMs).toBeCloseTo(520);
});
