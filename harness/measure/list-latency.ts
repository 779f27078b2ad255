import { Informer, type InformerOptions } from '../controller/informer.js';
import { KubeClient } from '../kube/client.js';
import type { Endpoint } from '../kube/endpoint.js';
import { identityCodec } from '../kube/identity-codec.js';
import { createListWatch } from '../kube/list-watch.js';
import type { KubeObject, Resource } from '../kube/resource.js';
import type { Scenario } from '../scenario/schema.js';
import { equalShard, type ShardKey } from '../sharding/shard.js';

/** What one replica asks of the server. */
export interface ListRequest {
  endpoint: Endpoint;
  resource: Resource;
  labelSelector?: string | undefined;
  wire: Scenario['wire'];
  filtering: 'server' | 'client';
  key: ShardKey;
  index: number;
  count: number;
}

const MAX_ATTEMPTS = 5;

export function informerSettings(request: ListRequest): Omit<InformerOptions<never>, 'source' | 'onChange'> {
  const { key, index, count, filtering, labelSelector, wire } = request;
  return { shard: equalShard(key, index, count), filtering, labelSelector, list: wire.list, pageSize: wire.pageSize };
}

/** Seconds until a list is complete, retries included. Objects are not decoded, so the time is the server's. */
export async function timeList(request: ListRequest): Promise<number> {
  await using client = new KubeClient(request.endpoint);
  await client.bytes({ path: '/version' });
  const source = createListWatch(client, { resource: request.resource, gzip: request.wire.gzip }, identityCodec());
  const finished = new AbortController();
  const startMs = performance.now();
  let listedMs: number | undefined;
  const informer = new Informer<KubeObject>({
    ...informerSettings(request),
    source,
    onListed: () => {
      listedMs = performance.now();
      finished.abort();
    },
    onError: (error) => {
      if (informer.stats.errors >= MAX_ATTEMPTS) finished.abort(error);
    },
  });
  await informer.run(finished.signal);
  if (listedMs === undefined) throw finished.signal.reason;
  return (listedMs - startMs) / 1000;
}
