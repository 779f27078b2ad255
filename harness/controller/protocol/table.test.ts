import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { equalRange, RING_SIZE } from '../../sharding/ranges.js';
import { LoadMeter } from '../streams/load-meter.js';
import { bequeath, level, lightest, loadsOf } from './balance.js';
import { cutIntoPieces, joinNeighbours, totalLoad } from './pieces.js';
import { decodeTable, encodeTable, ownedBy, type Grant, type RangeTable } from './table.js';
import { includes, intersect, subtract, unite, WHOLE_RING } from './territory.js';
import type { View } from './view.js';

const HALF = RING_SIZE / 2n;
const grant = (start: bigint, end: bigint, more = {}) => ({ start, end, owner: 'a', generation: 1, ...more });
const tableOf = (ranges: Grant[], more = {}): RangeTable => ({
  key: 'namespace',
  editor: 'a',
  cause: 'start',
  generation: 1,
  ranges,
  ...more,
});
const whole = grant(0n, RING_SIZE);

test.each([
  ['a hole', tableOf([grant(0n, HALF - 1n), grant(HALF, RING_SIZE)]), /hole at 0x7fffffffffffffff/],
  ['an overlap', tableOf([grant(0n, HALF + 1n), grant(HALF, RING_SIZE)]), /overlap at 0x8000000000000000/],
  ['a short ring', tableOf([grant(0n, HALF)]), /hole at 0x8000000000000000/],
  ['a long ring', tableOf([grant(0n, RING_SIZE + 1n)]), /ends at 0x10000000000000001/],
  ['an empty range', tableOf([grant(0n, 0n), whole]), /ends at 0x0000000000000000/],
  ['a hole in a hot ring', tableOf([whole, grant(0n, HALF, { namespace: 'hot' })]), /ring of hot has a hole/],
  [
    'a hot ring under the UID key',
    tableOf([whole, { ...whole, namespace: 'hot' }], { key: 'uid' }),
    /Only the namespace/,
  ],
  ['a range from the future', tableOf([{ ...whole, generation: 2 }]), /generation after 1/],
  ['a hole in its next generation', tableOf([whole], { next: { generation: 2, ranges: [] } }), /hole/],
  [
    'a next generation that is not later',
    tableOf([whole], { next: { generation: 1, ranges: [whole] } }),
    /not a later/,
  ],
])('a table with %s is refused', (_, table, reason) => {
  expect(() => decodeTable(encodeTable(table))).toThrow(reason);
});

test('set operations on territories agree with membership, across hot namespaces', () => {
  const namespace = fc.constantFrom('0-ns', '1-ns', '2-ns', 'constructor');
  const ranges = fc.subarray([0, 1, 2, 3, 4, 5, 6]).map((indexes) => indexes.map((index) => equalRange(index, 7)));
  const hot = fc.uniqueArray(fc.record({ namespace, ranges }), { selector: (ring) => ring.namespace });
  const territory = fc.record({ key: fc.constant('namespace' as const), ranges, hot });
  fc.assert(
    fc.property(territory, territory, fc.record({ namespace, uid: fc.uuid() }), (one, other, object) => {
      const [inOne, inOther] = [includes(one, object), includes(other, object)];
      expect(includes(unite(one, other), object)).toBe(inOne || inOther);
      expect(includes(intersect(one, other), object)).toBe(inOne && inOther);
      expect(includes(subtract(one, other), object)).toBe(inOne && !inOther);
    }),
    { seed: 1, numRuns: 500 },
  );
});

describe('balancing', () => {
  const uids = fc.sample(fc.uuid(), { seed: 1, numRuns: 2000 }).map((uid) => ({ uid, namespace: 'one' }));
  const names = (count: number) => Array.from({ length: count }, (_, index) => `m${index}`);
  const dealt = (count: number) =>
    names(count).map((owner, index) => ({ ...equalRange(index, count), owner, generation: 1 }));

  function measure(ranges: Grant[], members: string[], objects = uids, key: 'uid' | 'namespace' = 'uid') {
    const layout = { generation: 1, ranges };
    const leases = members.map((name) => {
      const held = ownedBy(key, layout, name);
      const load = { ...new LoadMeter(1000).measure({ held, hotNamespaces: [] }, objects, 0), objects: 0 };
      return [name, { version: '1', durationMs: 1, report: { generation: 1, leaving: false, load } }] as const;
    });
    return cutIntoPieces(layout, { members: new Map(leases) } as unknown as View);
  }

  test('a fifth replica takes about a fifth, and nothing else moves', () => {
    const pieces = level(measure(dealt(4), names(5)), names(5), 2);
    const moved = pieces.filter(({ generation }) => generation === 2);
    expect(new Set(moved.map(({ owner }) => owner))).toEqual(new Set(['m4']));
    expect(totalLoad(moved) / totalLoad(pieces)).toBeCloseTo(0.2, 1);
    expect(joinNeighbours(pieces, 2).length).toBeLessThanOrEqual(8);
  });

  test("only a leaver's ranges move, and to no more heirs than allowed", () => {
    const before = measure(dealt(8), names(8));
    const after = bequeath(before, (owner) => owner === 'm7', lightest(before, names(7), 3), 2);
    const moved = after.filter((piece, index) => piece.owner !== before[index]!.owner);
    expect(moved.length).toBe(before.filter(({ owner }) => owner === 'm7').length);
    expect(new Set(moved.map(({ owner }) => owner)).size).toBe(3);
  });

  test('namespaces that hash close together are shared out by load, where equal widths would not', () => {
    const objects = uids.map(({ uid }, index) => ({ uid, namespace: `ns-${index % 100}` }));
    const before = measure(dealt(4), names(4), objects, 'namespace');
    expect(Math.max(...loadsOf(before, names(4)).values())).toBeGreaterThan(1999);
    expect(Math.max(...loadsOf(level(before, names(4), 2), names(4)).values())).toBeLessThan(600);
  });

  test('three rolling restarts of eight replicas leave the table small and level', () => {
    let members = names(8);
    let ranges: Grant[] = dealt(8);
    for (let round = 1; round <= 24; round++) {
      members = [...members, `new${round}`];
      ranges = joinNeighbours(level(measure(ranges, members), members, round * 2), round * 2);
      const pieces = measure(ranges, members);
      members = members.slice(1);
      ranges = joinNeighbours(
        bequeath(pieces, (owner) => !members.includes(owner), members, round * 2 + 1),
        round * 2 + 1,
      );
    }
    expect(ranges.length).toBeLessThan(8 * 16);
    expect(Math.max(...loadsOf(measure(ranges, members), members).values())).toBeLessThan((2000 / 8) * 1.25);
  });

  test('an empty collection is still shared out', () => {
    const pieces = level(measure([{ ...WHOLE_RING, owner: 'm0', generation: 1 }], names(2), []), names(2), 2);
    expect(loadsOf(pieces, names(2)).get('m1')! / totalLoad(pieces)).toBeCloseTo(0.5, 1);
  });
});
