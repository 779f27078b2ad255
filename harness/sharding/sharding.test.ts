import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seeded } from './fixtures/fuzz.js';
import { ringPosition } from './hash.js';
import { parseSelector } from './parse-selector.js';
import { contains, equalRange, equalRangeIndex, RING_SIZE } from './ranges.js';
import { formatSelector } from './selector.js';
import { equalShard, owns } from './shard.js';

const counts = fc.integer({ min: 1, max: 1000 });

test.each([
  ['', 0xcbf29ce484222325n],
  ['default', 0xebada5168620c5fen],
  ['kube-system', 0xdf65c7bc1d82b35en],
  ['aaaaaaaa-bbbb-cccc-dddd-eeeeeeeeeeee', 0x93754b7248a00eb9n],
])('hashes %j as the API server does', (text, position) => {
  expect(ringPosition(text)).toBe(position);
});

test("the hash equals FNV-1a's definition on any text", () => {
  const step = (hash, byte) => BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), fc.uuid(), (...texts) => {
      for (const text of texts) expect(ringPosition(text)).toBe(Buffer.from(text).reduce(step, 0xcbf29ce484222325n));
    }),
    seeded,
  );
});

test('equal ranges tile the ring, and their edges map back to their index', () => {
  fc.assert(
    fc.property(counts, (count) => {
      let next = 0n;
      for (let index = 0; index < count; index++) {
        const range = equalRange(index, count);
        expect(range.start).toBe(next);
        expect([range.start, range.end - 1n].map((edge) => equalRangeIndex(edge, count))).toEqual([index, index]);
        expect(contains(range, range.end)).toBe(false);
        next = range.end;
      }
      expect(next).toBe(RING_SIZE);
    }),
    { ...seeded, numRuns: Math.ceil(seeded.numRuns / 10) },
  );
});

test('every object belongs to exactly one equal shard', () => {
  fc.assert(
    fc.property(counts, fc.uuid(), (count, uid) => {
      const shards = Array.from({ length: count }, (_, index) => equalShard('uid', index, count));
      expect(shards.filter((shard) => owns(shard, { uid }))).toHaveLength(1);
    }),
    seeded,
  );
});

test('a cluster-scoped object hashes as the empty namespace', () => {
  expect(owns(equalShard('namespace', 3, 4), { uid: 'any' })).toBe(true);
});

test('spells bounds with 16 digits, and the end of the ring with 17', () => {
  expect(formatSelector({ key: 'namespace', ranges: [equalRange(0, 4), equalRange(3, 4)] })).toBe(
    "shardRange(object.metadata.namespace, '0x0000000000000000', '0x4000000000000000') || " +
      "shardRange(object.metadata.namespace, '0xc000000000000000', '0x10000000000000000')",
  );
});

const range = fc
  .uniqueArray(fc.bigInt(0n, RING_SIZE), { minLength: 2, maxLength: 2 })
  .map(([a, b]) => (a < b ? { start: a, end: b } : { start: b, end: a }));
const shards = fc.record({ key: fc.constantFrom('uid', 'namespace'), ranges: fc.array(range, { minLength: 1 }) });

test("any shard's selector reads back as that shard, however it is spaced and quoted", () => {
  fc.assert(
    fc.property(shards, fc.constantFrom('', ' ', '\t '), fc.constantFrom("'", '"'), (shard, space, quote) => {
      expect(parseSelector(formatSelector(shard).replaceAll(' ', space).replaceAll("'", quote))).toEqual(shard);
    }),
    seeded,
  );
});

test('a damaged selector is refused, or read as what it now says', () => {
  const plain = (text) => text.replace(/[\s()'"]/g, '');
  fc.assert(
    fc.property(shards, fc.nat(), fc.nat(2), fc.stringMatching(/^[0-9a-fx|,'() ]?$/), (shard, at, cut, put) => {
      const whole = formatSelector(shard);
      const text = whole.slice(0, at % whole.length) + put + whole.slice((at % whole.length) + cut);
      const read = parseSelector(text);
      if (read) expect(plain(formatSelector(read))).toBe(plain(text));
      for (const { end } of read?.ranges ?? []) expect(end).toBeLessThanOrEqual(RING_SIZE);
    }),
    seeded,
  );
});
