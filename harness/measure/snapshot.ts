import type { KubeClient } from '../kube/client.js';
import { metadataCodec } from '../kube/codec.js';
import { identityCodec } from '../kube/identity-codec.js';
import { createListWatch, listPages } from '../kube/list-watch.js';
import type { KubeObject, ObjectMeta, Resource } from '../kube/resource.js';
import { ringPosition } from '../sharding/hash.js';

/** Which objects existed at one resource version. */
export interface Snapshot {
  version: number;
  objects: ObjectMeta[];
}

const PAGE_SIZE = 5000;

/** A consistent list with no shard selector. */
export async function takeSnapshot(
  client: KubeClient,
  { resource, labelSelector }: { resource: Resource; labelSelector?: string | undefined },
  signal: AbortSignal,
): Promise<Snapshot> {
  const codec = { ...identityCodec(), acceptList: metadataCodec().acceptList };
  const source = createListWatch<KubeObject>(client, { resource }, codec);
  const snapshot: Snapshot = { version: 0, objects: [] };
  for await (const page of listPages(source, { labelSelector, limit: PAGE_SIZE }, signal)) {
    snapshot.version = Number(page.resourceVersion);
    for (const { metadata } of page.items) snapshot.objects.push(metadata);
  }
  return snapshot;
}

/** Equal for two sets of the same objects at the same versions, in any order. */
export function digestOf(objects: readonly ObjectMeta[]): string {
  let digest = 0n;
  for (const { uid, resourceVersion } of objects) {
    // The version goes first: FNV mixes the last bytes poorly, and two errors could cancel in the sum.
    digest = BigInt.asUintN(64, digest + ringPosition(`${resourceVersion} ${uid}`));
  }
  return `${objects.length}:${digest.toString(16)}`;
}

/** The digest of several sets together, from theirs. */
export function digestOfAll(digests: readonly string[]): string {
  let [count, digest] = [0, 0n];
  for (const [objects, hex] of digests.map((each) => each.split(':'))) {
    count += Number(objects);
    digest = BigInt.asUintN(64, digest + BigInt(`0x${hex ?? ''}`));
  }
  return `${count}:${digest.toString(16)}`;
}
