import fc from 'fast-check';
import { expect, test } from 'vitest';
import { balancedRanges, type WeightedPosition } from './balance.js';
import { seeded } from './fixtures/fuzz.js';
import { ringPosition } from './hash.js';
import { contains, RING_SIZE } from './ranges.js';

const weights = (positions: WeightedPosition[], count: number) =>
  balancedRanges(positions, count).map((range) =>
    positions.filter(({ position }) => contains(range, position)).reduce((sum, { weight }) => sum + weight, 0),
  );

test('covers the ring once with as many ranges as asked for, none of them empty', () => {
  const position = fc.oneof(fc.bigInt(0n, 3n), fc.bigInt(0n, RING_SIZE - 1n));
  const positions = fc.array(fc.record({ position, weight: fc.nat(1000) }));
  fc.assert(
    fc.property(positions, fc.integer({ min: 1, max: 40 }), (points, count) => {
      const ranges = balancedRanges(points, count);
      expect(ranges).toHaveLength(count);
      expect([...ranges.map(({ start }) => start), RING_SIZE]).toEqual([0n, ...ranges.map(({ end }) => end)]);
      expect(ranges.every(({ start, end }) => start < end)).toBe(true);
    }),
    seeded,
  );
});

test('splits names that clump on the ring evenly', () => {
  const names = Array.from({ length: 100 }, (_, n) => ({ position: ringPosition(`ns-${n}`), weight: 1 }));
  expect(weights(names, 4)).toEqual([25, 25, 25, 25]);
});

test('gives a heavy position a range to itself, and shares out the rest', () => {
  const positions = [90, 1, 1, 1, 1, 1, 1].map((weight, index) => ({ position: BigInt(index), weight }));
  expect(weights(positions, 4)).toEqual([90, 2, 2, 2]);
});
