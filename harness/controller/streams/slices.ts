import type { Shard } from '../../sharding/shard.js';
import { uidRanges, type Territory } from '../protocol/territory.js';

/** As much of a territory as one request can ask for, since a selector cannot mix keys. */
export interface Slice {
  territory: Territory;
  shard: Shard;
  namespace?: string;
  fieldSelector?: string;
}

/** One slice for the key's ring, which leaves out the hot namespaces, and one for each of those. */
export function slicesOf(territory: Territory, hotNamespaces: readonly string[]): Slice[] {
  const { key, ranges } = territory;
  const apart = [...new Set([...hotNamespaces, ...territory.hot.map(({ namespace }) => namespace)])].sort();
  const main: Slice = {
    territory: { key, ranges, hot: apart.map((namespace) => ({ namespace, ranges: [] })) },
    shard: { key, ranges },
    ...(apart.length > 0 && { fieldSelector: apart.map((name) => `metadata.namespace!=${name}`).join() }),
  };
  const hot = apart.map((namespace): Slice => {
    const uids = uidRanges(territory, namespace);
    return {
      territory: { key, ranges: [], hot: [{ namespace, ranges: uids }] },
      shard: { key: 'uid', ranges: uids },
      namespace,
    };
  });
  return [main, ...hot].filter(({ shard }) => shard.ranges.length > 0);
}
