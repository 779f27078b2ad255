import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { formatChange, formatCommand, formatValue } from './format.js';

test.each([
  [999_999, 'bytes', '1 MB'],
  [-1_234_000, 'bytes/s', '-1.23 MB/s'],
  [0.0123, 'cores', '12.3 millicores'],
  [0.25, 'seconds', '250 ms'],
  [123_456, 'count', '123,456'],
  [0.9998, 'ratio', '0.9998'],
] as const)('%d %s reads as %s', (value, unit, text) => {
  expect(formatValue(value, unit)).toBe(text);
});

test('a change is never rounded to everything, and no change has no sign', () => {
  expect([0.25, 1.104, 1 / 256, 0.99999, 3].map(formatChange)).toEqual(['-75%', '+10.4%', '-99.6%', '0%', '+200%']);
});

test('a shell reads a command back as the same arguments', () => {
  const words = ["it's", 'a b', '$HOME', '`id`', 'mix={update: 1}', '', '*'];
  expect(execFileSync('sh', ['-c', formatCommand(['printf', '%s\\n', ...words])]).toString()).toBe(
    `${words.join('\n')}\n`,
  );
});
