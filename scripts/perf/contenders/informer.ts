// The informer as a benchmark's replica runs it, on the standard scenario's wire.
import { Informer } from '../../../harness/controller/informer.js';
import { KubeClient } from '../../../harness/kube/client.js';
import { jsonCodec } from '../../../harness/kube/codec.js';
import { createListWatch } from '../../../harness/kube/list-watch.js';
import { PODS } from '../../../harness/kube/resource.js';
import { equalShard } from '../../../harness/sharding/shard.js';
import type { Job } from '../bed.js';
import { startMeter } from './informer-meter.js';
import { job } from './job.js';

const meter = startMeter();
const client = new KubeClient((job as Job).endpoint);
await new Informer({
  source: createListWatch(client, { resource: PODS, gzip: true }, jsonCodec()),
  shard: equalShard('uid', 0, 1),
  filtering: 'client',
  list: 'paged',
  onListed: () => meter.synced(),
  onChange: ({ source }) => {
    if (source === 'watch') meter.event();
  },
}).run(new AbortController().signal);
