// The floor: Node and undici receive the same lists and events, and nothing is decoded or kept.
import { KubeClient } from '../../../harness/kube/client.js';
import { jsonCodec, listPage, type Codec, type ListMetadata } from '../../../harness/kube/codec.js';
import { splitFrames } from '../../../harness/kube/frames.js';
import { splitLines } from '../../../harness/kube/lines.js';
import { createListWatch, listPages, type ListWatch } from '../../../harness/kube/list-watch.js';
import { protobufIdentityCodec } from '../../../harness/kube/protobuf-codec.js';
import { PODS, type KubeObject } from '../../../harness/kube/resource.js';
import type { Job } from '../bed.js';
import type { InformerContest } from '../informers.js';
import { startMeter } from './informer-meter.js';
import { job } from './job.js';

const { endpoint, selectors } = job as Job & InformerContest;
const signal = new AbortController().signal;
const meter = startMeter();
// Light watchers read plain protobuf, and the lazy informer gzipped JSON.
const isProtobuf = process.argv[2] === 'protobuf';
const codec: Codec<KubeObject> = isProtobuf
  ? { ...protobufIdentityCodec(), readEvents: () => splitFrames(() => meter.event()) }
  : { ...jsonCodec(), readPage, readEvents: () => splitLines(() => meter.event()) };

for (const shardSelector of selectors) {
  const source = createListWatch(new KubeClient(endpoint), { resource: PODS, gzip: !isProtobuf }, codec);
  const pages = listPages(source, { shardSelector, limit: 500 }, signal);
  while (!(await pages.next()).done);
  void follow(source, shardSelector);
}
meter.synced();

// A fresh server cuts off a watch that falls behind. Unread events give no version, so a short list does.
async function follow(source: ListWatch<KubeObject>, shardSelector: string): Promise<never> {
  for (;;) {
    const { resourceVersion } = await source.listPage({ limit: 1 }, signal);
    await source.watch({ shardSelector, resourceVersion }, { event: () => undefined }, signal);
  }
}

// A list of Pods has its metadata before its items.
function readPage(body: Buffer): ReturnType<Codec<KubeObject>['readPage']> {
  const head = JSON.parse(`${body.toString('utf8', 0, body.indexOf(',"items"'))}}`) as { metadata: ListMetadata };
  return listPage([], head.metadata);
}
