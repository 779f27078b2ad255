// An effect store that needs nothing but the cluster. Effects are spread over ConfigMaps by the hash of their UID.
// Each ConfigMap holds its own copy of the fences, so one compare-and-swap both checks the fence and writes.
import { hasCode } from '../../kube/api-error.js';
import type { KubeClient } from '../../kube/client.js';
import { acceptMetadata } from '../../kube/codec.js';
import { collectionPath, objectPath, type Resource } from '../../kube/resource.js';
import { ringPosition } from '../../sharding/hash.js';
import { equalRange, equalRangeIndex } from '../../sharding/ranges.js';
import { WHOLE_RING, type Territory } from '../protocol/territory.js';
import { Bucket } from './bucket.js';
import type { Effect, EffectOutcome, EffectStore } from './effect-store.js';

export interface ConfigMapStoreOptions {
  name: string;
  namespace: string;
  buckets: number;
  timeoutMs: number;
}

interface ConfigMap {
  metadata: { name: string; resourceVersion?: string };
  data?: { buckets?: string; fences?: string; effects?: string };
}

interface Operation {
  /** Runs again after every conflict. Returns what settles the caller's promise once the bucket is saved. */
  attempt(bucket: Bucket): () => void;
  reject(error: unknown): void;
  /** Lower goes first. */
  rank: number;
}

const CONFIG_MAPS: Resource = { apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps', namespaced: true };
// A ConfigMap holds 1 MiB, and one oversized value must not block its neighbours.
const MAX_VALUE_BYTES = 1024;
// More at once would mean smaller batches, more conflicts and new connections, all of which lengthen a handoff.
const MAX_SAVES = 4;
// A range is unserved until its fence is up. Effects follow in the order asked, which a conflict does not change.
const FENCE_RANK = 0;

export class ConfigMapEffectStore implements EffectStore {
  readonly #client: KubeClient;
  readonly #options: ConfigMapStoreOptions;
  readonly #waiting = new Map<number, Operation[]>();
  readonly #saving = new Set<number>();
  #operations = 0;

  constructor(client: KubeClient, options: ConfigMapStoreOptions) {
    this.#client = client;
    this.#options = options;
  }

  async raiseFence(territory: Territory, generation: number): Promise<Effect[]> {
    const { buckets } = this.#options;
    // Reading the first bucket, whoever it belongs to, shows a change of `buckets` before anything is written.
    await this.#read(0);
    // Ranges of namespaces hold UIDs from anywhere.
    const uids =
      territory.key === 'namespace' && territory.ranges.length > 0
        ? [WHOLE_RING]
        : [territory, ...territory.hot].flatMap(({ ranges }) => ranges);
    const touched = this.#indexes().filter((index) => {
      const bucket = equalRange(index, buckets);
      return uids.some(({ start, end }) => start < bucket.end && bucket.start < end);
    });
    const raise = (bucket: Bucket): Effect[] => bucket.raiseFence(territory, generation);
    return (await Promise.all(touched.map((index) => this.#change(index, FENCE_RANK, raise)))).flat();
  }

  async apply(effect: Effect): Promise<EffectOutcome> {
    const bytes = Buffer.byteLength(JSON.stringify(effect.value ?? null));
    if (bytes > MAX_VALUE_BYTES)
      throw new Error(`An effect's value is ${bytes} bytes; the most is ${MAX_VALUE_BYTES}.`);
    const index = equalRangeIndex(ringPosition(effect.uid), this.#options.buckets);
    return this.#change(index, ++this.#operations, (bucket) => bucket.apply(effect));
  }

  /** The latest effect of every object that has not been deleted. */
  async effects(): Promise<Effect[]> {
    const maps = await Promise.all(this.#indexes().map((index) => this.#read(index)));
    return maps.flatMap(({ data }) => new Bucket(data).live());
  }

  #indexes(): number[] {
    return Array.from({ length: this.#options.buckets }, (_, index) => index);
  }

  #change<Result>(index: number, rank: number, change: (bucket: Bucket) => Result): Promise<Result> {
    return new Promise((resolve, reject) => {
      const attempt = (bucket: Bucket): (() => void) => {
        try {
          const result = change(bucket);
          return () => resolve(result);
        } catch (error) {
          const failure = error as Error;
          return () => reject(failure);
        }
      };
      this.#waiting.set(index, [...(this.#waiting.get(index) ?? []), { attempt, reject, rank }]);
      this.#saveWhatCan();
    });
  }

  // Whatever is waiting for a bucket when its turn comes shares one write.
  #saveWhatCan(): void {
    const rankOf = (batch: Operation[]): number => Math.min(...batch.map(({ rank }) => rank));
    for (const [index, batch] of [...this.#waiting].sort(([, one], [, other]) => rankOf(one) - rankOf(other))) {
      if (this.#saving.size >= MAX_SAVES) return;
      if (this.#saving.has(index)) continue;
      this.#waiting.delete(index);
      this.#saving.add(index);
      void this.#save(index, batch)
        .catch((error: unknown) => {
          if (hasCode(error, 409)) this.#waiting.set(index, [...batch, ...(this.#waiting.get(index) ?? [])]);
          else for (const operation of batch) operation.reject(error);
        })
        .then(() => {
          this.#saving.delete(index);
          this.#saveWhatCan();
        });
    }
  }

  async #save(index: number, batch: Operation[]): Promise<void> {
    const { namespace, buckets, timeoutMs } = this.#options;
    const { metadata, data } = await this.#read(index);
    const bucket = new Bucket(data);
    const settlers = batch.map((operation) => operation.attempt(bucket));
    if (bucket.changed) {
      const { name, resourceVersion } = metadata;
      await this.#client.bytes({
        method: resourceVersion ? 'PUT' : 'POST',
        path: resourceVersion ? objectPath(CONFIG_MAPS, { namespace, name }) : collectionPath(CONFIG_MAPS, namespace),
        accept: acceptMetadata('PartialObjectMetadata'),
        body: { metadata: { name, resourceVersion }, data: { buckets: String(buckets), ...bucket.encode() } },
        signal: AbortSignal.timeout(timeoutMs),
      });
    }
    for (const settle of settlers) settle();
  }

  async #read(index: number): Promise<ConfigMap> {
    const { namespace, buckets, timeoutMs } = this.#options;
    const name = `${this.#options.name}-effects-${index}`;
    const map = await this.#client
      .json<ConfigMap>({ path: objectPath(CONFIG_MAPS, { namespace, name }), signal: AbortSignal.timeout(timeoutMs) })
      .catch((error: unknown): ConfigMap => {
        if (hasCode(error, 404)) return { metadata: { name } };
        throw error;
      });
    const stored = map.data?.buckets ?? String(buckets);
    if (stored !== String(buckets)) {
      throw new Error(`${name} is one of ${stored} buckets, not ${buckets}. Set effectBuckets to ${stored}.`);
    }
    return map;
  }
}
