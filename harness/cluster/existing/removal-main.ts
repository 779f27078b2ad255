// The program that `clean` runs for a killed run. Its argument holds no credential: it opens the context again.
import { KubeClient } from '../../kube/client.js';
import type { Resource } from '../../kube/resource.js';
import { openContext, type ClusterChoice } from './context.js';
import { removeRun } from './removal.js';

export interface RemovalOrder extends ClusterChoice {
  runId: string;
  resource: Resource;
}

const order = JSON.parse(process.argv[2] ?? '') as RemovalOrder;
await using client = new KubeClient((await openContext(order, new AbortController().signal)).endpoint);
await removeRun(client, order.runId, order.resource);
