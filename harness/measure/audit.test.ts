import { expect, test } from 'vitest';
import { auditEvents, countDuplicates } from './audit-events.js';
import { auditLedger } from './audit-ledger.js';
import { auditStores } from './audit-stores.js';
import { Findings } from './findings.js';
import { Histogram } from './histogram.js';
import { percentile } from './samples.js';
import { digestOf, digestOfAll } from './snapshot.js';

const object = (name, version) => ({ uid: `uid-${name}`, namespace: 'ns', name, resourceVersion: String(version) });
const write = (type, name, earliestVersion, latestVersion = earliestVersion, outcome = 'acknowledged') => ({
  ...object(name, 0),
  type,
  outcome,
  earliestVersion,
  latestVersion,
});

function run(audit) {
  const findings = new Findings();
  const result = audit(findings);
  return { result, named: findings.list().flatMap(({ kind, examples }) => examples.map((text) => `${kind} ${text}`)) };
}

const [a, b] = [object('a', 5), object('b', 6)];

test.each([
  ['nothing in right stores', [[a], [b]], 1, []],
  ['a missing object', [[a], []], 0.5, ['missing ns/b: in no store']],
  ['a stale object', [[a], [object('b', 4)]], 0.5, ['stale ns/b: replica 1 holds version 4, not 6']],
  ['an overlap', [[a, b], [b]], 0.5, ['overlap ns/b: held by replicas 0, 1']],
  ['a deleted object that remains', [[a, object('c', 2)], [b]], 2 / 3, ['not-deleted ns/c: still held by replica 0']],
])('the audit of stores names %s', (_, stores, result, named) => {
  expect(run((findings) => auditStores([a, b], stores, findings))).toEqual({ result, named });
});

function events(writes, segments) {
  const history = { segments, deliveries: segments.flatMap(({ deliveries }) => deliveries) };
  return run((findings) => auditEvents(writes, [history], () => 0, findings));
}
const segment = (listVersion, endVersion, deliveries) => ({
  listVersion,
  listedMs: 1000 + listVersion,
  endVersion,
  deliveries,
});

test('names a lost event even though a later one hides it in the store', () => {
  const { named } = events([write('update', 'a', 11), write('update', 'a', 12)], [segment(10, null, [[12, 0]])]);
  expect(named).toEqual(["lost-event ns/a: replica 0's unbroken watch skipped version 11"]);
});

test('names a lost deletion, and matches one that arrived by its UID', () => {
  const writes = [write('delete', 'a', 11, null), write('delete', 'b', 11, null)];
  const { named } = events(writes, [segment(10, null, [[13, 0, 'uid-a']])]);
  expect(named).toEqual(["lost-event ns/b: replica 0's unbroken watch skipped its deletion"]);
});

test('a write between two watches is owed no event, and is known from the next list', () => {
  const writes = [write('update', 'a', 11), write('update', 'a', 15), write('delete', 'b', 11, 14)];
  const { result, named } = events(writes, [segment(10, 12, [[11, 7]]), segment(20, null, [])]);
  expect(named).toEqual([]);
  expect(result.audited).toBe(1);
  expect(writes.map((each) => result.knownMs.get(each))).toEqual([7, 1020, 1020]);
});

test('counts an event that was delivered twice', () => {
  expect(countDuplicates([11, 12, 11].map((version, atMs) => [version, atMs]))).toBe(1);
});

test("names a difference between the ledger and the server, unless the write's outcome is unknown", () => {
  const writes = [write('update', 'a', 7), write('update', 'b', 0, null, 'unknown'), write('create', 'c', 8)];
  const { named } = run((findings) => auditLedger([a, b], writes, [a, object('b', 9)], findings));
  expect(named).toEqual([
    'ledger-mismatch ns/a: listed at 5, but the ledger has version 7',
    'ledger-mismatch ns/c: in the ledger, but not in the list',
  ]);
});

test('a digest ignores order, and notices two objects that swapped versions', () => {
  expect(digestOf([a, b])).toBe(digestOf([b, a]));
  expect(digestOfAll([[a], [], [b]].map(digestOf))).toBe(digestOf([a, b]));
  expect(digestOf([a, b])).not.toBe(digestOf([object('a', 6), object('b', 5)]));
});

test.each([1, 60, 149, 20_000])(
  "a histogram of %i gives the samples' own percentiles, rounded up a little",
  (count) => {
    const samples = Array.from({ length: count }, (_, index) => 0.002 + (index / count) ** 4 * 3000);
    const histogram = new Histogram();
    for (const seconds of samples) histogram.add(seconds);
    for (const fraction of [0.5, 0.99, 1]) {
      const excess = histogram.percentile(fraction) / percentile(samples, fraction);
      expect(excess).toBeGreaterThanOrEqual(1);
      expect(excess).toBeLessThan(1.002);
    }
  },
);
