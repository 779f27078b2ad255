import { expect, test } from 'vitest';
import { ReconnectTurns } from './reconnect-turns.js';

test('replicas that lose all their streams at once reconnect evenly, at the rate', async () => {
  const names = Array.from({ length: 16 }, (_, index) => `replica-${(index * 7) % 16}`);
  const waitsMs: number[] = [];
  for (const [index, identity] of names.entries()) {
    // No two clocks agree.
    const clock = { nowMs: () => index * 12_345, sleep: async (ms: number) => void waitsMs.push(ms) };
    const { take } = new ReconnectTurns({ identity, members: () => names, perSecond: 20, clock });
    await Promise.all([1, 2, 3].map(() => take(new AbortController().signal)));
  }
  expect(waitsMs.sort((a, b) => a - b)).toEqual(Array.from({ length: 48 }, (_, index) => index * 50));
});
