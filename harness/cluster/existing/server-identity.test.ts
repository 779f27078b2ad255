import { expect, test } from 'vitest';
import { areDistinct } from './server-identity.js';

const NOW_SECONDS = 1000;
const startedAt = (startedAtSeconds: number | null) => ({
  address: 'shared:443',
  version: 'v1',
  gate: true,
  startedAtSeconds,
});

test.each([
  ['started minutes apart', 500, true],
  ["differ by no more than the kernel's rounding", 101, false],
  ['hide their metrics', null, false],
  ['may be one that has just restarted', NOW_SECONDS + 2, false],
])('counts servers that advertise one address as two only when sure: they %s', (_, otherStart, distinct) => {
  expect(areDistinct(startedAt(100), startedAt(otherStart), NOW_SECONDS * 1000)).toBe(distinct);
});
