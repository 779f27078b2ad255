import { expect, onTestFinished, test } from 'vitest';
import { equalRange } from '../../sharding/ranges.js';
import { Informer } from '../informer.js';
import { everything, includes, nothing, type Territory } from '../protocol/territory.js';
import { Cache } from './cache.js';

const [low, high] = [0, 1].map((index): Territory => ({ key: 'uid', ranges: [equalRange(index, 2)], hot: [] })) as [
  Territory,
  Territory,
];
const uidIn = (territory: Territory) =>
  ['0-uid', '1-uid', '2-uid', '3-uid', '4-uid'].find((uid) => includes(territory, { uid }))!;
const object = (territory: Territory, version: number) => ({
  metadata: { uid: uidIn(territory), name: 'same', resourceVersion: String(version) },
});

/** Only a script can hold two watches at different versions. `low` is listed at 10, and `high` at 20. */
async function twoStreams() {
  const lists = [
    { items: [object(low, 5)], resourceVersion: '10' },
    { items: [object(high, 18)], resourceVersion: '20' },
  ];
  const watches = [];
  const changes: string[] = [];
  const source = {
    listPage: async () => lists.shift(),
    watch: (query, observer, signal) =>
      new Promise((_, reject) => {
        watches.push({ query, observer });
        signal.addEventListener('abort', () => reject(signal.reason));
      }),
  };
  const cache = new Cache(
    {
      source: () => source,
      createInformer: (options) => new Informer({ ...options, filtering: 'server', list: 'paged' }),
      onChange: ({ type }, version) => changes.push(`${type} ${version}`),
      onFatal: (error) => expect.unreachable(error.message),
    },
    () => {},
  );
  onTestFinished(() => cache.stop());
  cache.arrange({ held: low, incoming: high, hotNamespaces: [] });
  await expect.poll(() => watches.length).toBe(2);
  changes.length = 0;
  return { cache, watches, changes };
}

test('merges two streams with no list, and neither repeats nor skips an event, even for a recreated name', async () => {
  const { cache, watches, changes } = await twoStreams();
  cache.arrange({ held: everything('uid'), incoming: nothing('uid'), hotNamespaces: [] });
  const { query, observer } = watches[2];
  expect([query.resourceVersion, cache.newestHeldVersion]).toEqual(['10', '20']);

  observer.event({ type: 'DELETED', object: object(low, 12) });
  observer.event({ type: 'ADDED', object: object(high, 15) });
  expect([...cache.objects('held')]).toEqual([object(high, 18)]);
  observer.event({ type: 'MODIFIED', object: object(high, 18) });
  observer.event({ type: 'MODIFIED', object: object(high, 21) });
  expect(changes).toEqual(['deleted 12', 'modified 21']);
});

test('giving a range away forgets its objects without calling them deleted', async () => {
  const { cache, changes } = await twoStreams();
  cache.arrange({ held: everything('uid'), incoming: nothing('uid'), hotNamespaces: [] });
  cache.arrange({ held: high, incoming: nothing('uid'), hotNamespaces: [] });
  expect([...cache.objects('held')]).toEqual([object(high, 18)]);
  expect([cache.streams[0]!.informer.resourceVersion, changes]).toEqual(['20', []]);
});
