import { expect, test } from 'vitest';
import { WorkQueue } from './work-queue.js';

test('changes go first, and a flood of them does not starve the backlog', async () => {
  const order: string[] = [];
  const add = (uid: string, lane) => queue.add({ metadata: { uid, name: uid, resourceVersion: '1' } }, lane);
  let isOpen = false;
  const queue = new WorkQueue({
    concurrency: 1,
    isOpen: () => isOpen && order.length < 12,
    mayStart: () => true,
    isWanted: () => true,
    async run({ metadata: { uid } }) {
      order.push(uid);
      if (uid === 'busy') add(uid, 'change');
    },
    backOff: async () => {},
    nowMs: () => 0,
    onFinished() {},
  });
  for (const uid of ['a', 'b', 'c', 'd']) add(uid, 'backlog');
  add('busy', 'change');
  isOpen = true;
  queue.startWhatCan();
  await expect.poll(() => order.join(' ')).toBe('a busy busy busy b busy busy busy c busy busy busy');
});
