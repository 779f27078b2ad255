import type { KubeClient } from '../../kube/client.js';
import { jsonCodec } from '../../kube/codec.js';
import { createListWatch } from '../../kube/list-watch.js';
import type { Resource } from '../../kube/resource.js';
import { formatSelector } from '../../sharding/selector.js';
import { equalShard } from '../../sharding/shard.js';

/** Whether a list carries shardInfo. Only a list of whole objects can, so this asks for one that is empty. */
export async function echoesSelector(client: KubeClient, resource: Resource, signal: AbortSignal): Promise<boolean> {
  const namespace = resource.namespaced ? 'default' : undefined;
  const shardSelector = formatSelector(equalShard('uid', 0, 2));
  const source = createListWatch(client, { resource, namespace }, jsonCodec());
  const page = await source.listPage({ shardSelector, fieldSelector: 'metadata.name=shardbench-absent' }, signal);
  if (page.acknowledgedSelector === undefined) return false;
  if (page.acknowledgedSelector === shardSelector) return true;
  throw new Error('its shardInfo names a selector that was not sent');
}
