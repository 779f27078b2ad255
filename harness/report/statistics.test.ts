import { describe, expect, test } from 'vitest';
import { differenceInterval, meanInterval, ratioInterval, trialsToSettle, type Interval } from './statistics.js';

const a = [0.412, 0.398, 0.455, 0.431, 0.389, 0.442];
const b = [0.401, 0.392, 0.431, 0.428, 0.371, 0.436];
const c = [0.21, 0.55, 0.34];

// The expected bounds are SciPy 1.17.1's confidence_interval() of the named call.
test.each([
  ['ttest_1samp(a, 0)', meanInterval(a), 0.394080517981257, 0.4482528153520764],
  ['ttest_1samp(a[:2], 0)', meanInterval(a.slice(0, 2)), 0.3160565668467774, 0.49394343315322264],
  ['ttest_rel(b, a)', differenceInterval(a, b, true), -0.019876194958925363, -0.0027904717077413058],
  ['exp of ttest_rel(log(b), log(a))', ratioInterval(a, b, true), 0.9534063402690036, 0.9929155563436429],
  ['ttest_ind(c, a, equal_var=False)', differenceInterval(a, c, false), -0.47409524731604447, 0.3650952473160445],
  [
    'exp of ttest_ind(log(c), log(a), equal_var=False)',
    ratioInterval(a, c, false),
    0.2477626698424731,
    2.637086973183352,
  ],
])("agrees with SciPy's %s", (_, interval, low, high) => {
  expect(interval!.low).toBeCloseTo(low, 9);
  expect(interval!.high).toBeCloseTo(high, 9);
});

test('gives no interval for one sample, a point for identical ones, and no ratio of a zero', () => {
  expect(ratioInterval([2], [1], true)).toEqual({ estimate: 0.5, low: null, high: null });
  expect(differenceInterval([1], [2, 4], false)).toEqual({ estimate: 2, low: null, high: null });
  expect(differenceInterval([1, 1], [3, 3], false)).toEqual({ estimate: 2, low: 2, high: 2 });
  expect(ratioInterval([1, 2], [0, 1], true)).toBeNull();
});

describe('by seeded simulation', () => {
  const RUNS = 4000;
  const TRUTH = 0.8;

  /** Log-normal factors with the given spread, from a Lehmer generator through Box and Muller's transform. */
  function noise(seed: number) {
    const uniform = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
    return (count: number, spread: number) =>
      Array.from({ length: count }, () =>
        Math.exp(spread * Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform())),
      );
  }
  const share = (happens: () => boolean) => Array.from({ length: RUNS }, happens).filter(Boolean).length / RUNS;
  const covers = (interval: Interval | null) => interval!.low! <= TRUTH && TRUTH <= interval!.high!;

  test.each([2, 6, 20])(
    '95%% of paired intervals from %i trials cover the truth, on a machine that drifts',
    (trials) => {
      const draw = noise(12_345);
      const covered = share(() => {
        const drift = draw(trials, 0.4);
        const arm = (level: number) => draw(trials, 0.03).map((factor, index) => level * factor * drift[index]!);
        return covers(ratioInterval(arm(1), arm(TRUTH), true));
      });
      expect(Math.abs(covered - 0.95)).toBeLessThan(0.01);
    },
  );

  test("95% of Welch's intervals cover the truth, with unequal counts and spreads", () => {
    const draw = noise(67_890);
    const covered = share(() =>
      covers(
        ratioInterval(
          draw(10, 0.02),
          draw(6, 0.1).map((factor) => TRUTH * factor),
          false,
        ),
      ),
    );
    expect(Math.abs(covered - 0.95)).toBeLessThan(0.01);
  });

  test('the advised number of trials settles about four fresh runs in five', () => {
    const draw = noise(24_680);
    const [spread, distance] = [0.08, 0.05];
    const halfWidthAtSix = (2.5706 * spread) / Math.sqrt(6);
    const trials = trialsToSettle(6, halfWidthAtSix, distance, 200)!;
    const settled = share(
      () => Math.log(ratioInterval(Array(trials).fill(1), draw(trials, spread), true)!.high!) <= distance,
    );
    expect(Math.abs(settled - 0.81)).toBeLessThan(0.04);
    expect(trialsToSettle(6, halfWidthAtSix, 0.001, 200)).toBeNull();
  });
});
