import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { discard } from './discard.js';

test('a discarded buffer gives up its memory, and text that was read from it stays', () => {
  const body = gunzipSync(gzipSync('page'), { chunkSize: 1 << 20 });
  const text = body.toString();
  discard(body);
  expect([body.buffer.byteLength, text]).toEqual([0, 'page']);
});
