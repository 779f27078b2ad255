import { Informer } from '../../../harness/controller/informer.js';
import { KubeClient } from '../../../harness/kube/client.js';
import { jsonCodec } from '../../../harness/kube/codec.js';
import { lazyCodec } from '../../../harness/kube/lazy-codec.js';
import { createListWatch } from '../../../harness/kube/list-watch.js';
import { PODS, type KubeObject } from '../../../harness/kube/resource.js';
import { equalShard } from '../../../harness/sharding/shard.js';
import type { Job } from '../bed.js';
import { startMeter } from './informer-meter.js';
import { job } from './job.js';

const lazy = process.argv[2] === 'lazy';
const meter = startMeter();
const client = new KubeClient((job as Job).endpoint);
await new Informer<KubeObject>({
  source: createListWatch<KubeObject>(client, { resource: PODS }, lazy ? lazyCodec() : jsonCodec()),
  shard: equalShard('uid', 0, 1),
  filtering: 'client',
  list: lazy ? 'streaming' : 'paged',
  onListed: () => meter.synced(),
  onChange: ({ source }) => {
    if (source === 'watch') meter.event();
  },
}).run(new AbortController().signal);
