// Asks the server behind one connection for a sliver of the ring that holds one known object, and for the sliver beside
// it. Silence from the empty one counts only if the other then delivers, so a slow server is never taken for a filter.
import { echoesSelector } from '../../cluster/existing/echo.js';
import type { Question } from '../../cluster/existing/server-census.js';
import { metadataCodec, type WatchEvent } from '../../kube/codec.js';
import { createListWatch, type ListWatch } from '../../kube/list-watch.js';
import type { KubeObject, ObjectMeta, Resource } from '../../kube/resource.js';
import { messageOf } from '../../process/errors.js';
import type { Filtering, ServerFinding } from '../../run/canary.js';
import { formatSelector } from '../../sharding/selector.js';
import { objectPosition, type Shard } from '../../sharding/shard.js';
import type { Witness } from './witness.js';

export type Observation = Pick<ServerFinding, 'acknowledged' | 'list' | 'watch' | 'note'>;

// The longer one is for a server that was too slow for the first.
const WATCH_SECONDS = [1, 5];

export function probe(resource: Resource, witness: Witness | undefined): Question<Observation> {
  return async (client, checkServer, signal) => {
    const observation: Observation = { acknowledged: false, list: 'unproven', watch: 'unproven' };
    try {
      observation.acknowledged = await echoesSelector(client, resource, signal);
      await checkServer();
      if (witness) {
        const { metadata } = witness;
        const source = createListWatch(
          client,
          { resource: witness.resource, namespace: metadata.namespace },
          metadataCodec(),
        );
        observation.list = await tryList(source, metadata, signal);
        observation.watch = await tryWatch(source, metadata, checkServer, signal);
      }
    } catch (error) {
      observation.note = messageOf(error);
    }
    if (witness?.resource !== resource && !observation.acknowledged && observation.list !== 'ignored') {
      observation.list = 'unproven';
      observation.note ??= `there are no ${resource.plural} to judge it by, and its list carries no shardInfo`;
    }
    return observation;
  };
}

async function tryList(source: ListWatch<KubeObject>, witness: ObjectMeta, signal: AbortSignal): Promise<Filtering> {
  const returnsWitness = async (shard: Shard): Promise<boolean> => {
    const query = { shardSelector: formatSelector(shard), fieldSelector: byName(witness.name) };
    return (await source.listPage(query, signal)).items.some(({ metadata }) => metadata.uid === witness.uid);
  };
  const { holding, empty } = slivers(witness);
  if (await returnsWitness(empty)) return 'ignored';
  if (await returnsWitness(holding)) return 'filtered';
  throw new Error('it did not list an object of the requested range, which may just have been deleted');
}

async function tryWatch(
  source: ListWatch<KubeObject>,
  witness: ObjectMeta,
  between: () => Promise<void>,
  signal: AbortSignal,
): Promise<Filtering> {
  const { holding, empty } = slivers(witness);
  for (const seconds of WATCH_SECONDS) {
    if (await firstObject(source, empty, seconds, signal)) return 'ignored';
    await between();
    const delivered = await firstObject(source, holding, seconds, signal);
    if (delivered) return delivered.uid === witness.uid ? 'filtered' : 'ignored';
  }
  throw new Error('its watch did not deliver an object of the requested range');
}

// A delivery ends the watch, and with it the connection, so nothing may be asked after one.
async function firstObject(
  source: ListWatch<KubeObject>,
  shard: Shard,
  timeoutSeconds: number,
  signal: AbortSignal,
): Promise<ObjectMeta | undefined> {
  const delivered = new AbortController();
  let first: ObjectMeta | undefined;
  const event = (event: WatchEvent<KubeObject>): void => {
    if (event.type === 'BOOKMARK') return;
    first ??= event.object.metadata;
    delivered.abort();
  };
  // Version 0 opens with an ADDED event for each object that matches. There is no field selector, because 1.36
  // without its watch cache ignores the shard selector only when it is the sole one.
  const query = { shardSelector: formatSelector(shard), resourceVersion: '0', timeoutSeconds };
  await source.watch(query, { event }, AbortSignal.any([signal, delivered.signal])).catch((error: unknown) => {
    if (!first) throw error;
  });
  return first;
}

function slivers(witness: ObjectMeta): Record<'holding' | 'empty', Shard> {
  const sliver = (start: bigint): Shard => ({ key: 'uid', ranges: [{ start, end: start + 1n }] });
  const position = objectPosition('uid', witness);
  return { holding: sliver(position), empty: sliver(position ^ 1n) };
}

function byName(name: string): string {
  return `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}`;
}
