// An effect store that needs nothing but the cluster. Effects are spread over ConfigMaps by the hash of their UID.
// Each ConfigMap holds its own copy of the fences, so one compare-and-swap both checks the fence and writes.
import { hasCode } from '../../kube/api-error.js';
import type { KubeClient } from '../../kube/client.js';
import { ringPosition } from '../../sharding/hash.js';
import { equalRange, equalRangeIndex } from '../../sharding/ranges.js';
import type { Fence } from '../protocol/member.js';
import { WHOLE_RING, type Territory } from '../protocol/territory.js';
import { newest } from '../protocol/version.js';
import { BucketMaps, type BucketMapOptions } from './bucket-maps.js';
import { Bucket } from './bucket.js';
import type { Effect, EffectOutcome, EffectStore, Legacy } from './effect-store.js';
import { encodeAddedFence } from './fences.js';

interface Operation {
  /** Runs again after every conflict. Returns what settles the caller's promise once the bucket is saved. */
  attempt(bucket: Bucket): () => void;
  reject(error: unknown): void;
  /** Operations go in the order asked, which a conflict does not change. */
  rank: number;
}

// A ConfigMap holds 1 MiB, and one oversized value must not block its neighbours.
const MAX_VALUE_BYTES = 1024;
// More at once would mean smaller batches, more conflicts and new connections, all of which lengthen a handoff.
const MAX_REQUESTS = 4;

export class ConfigMapEffectStore implements EffectStore {
  readonly #maps: BucketMaps;
  readonly #indexes: number[];
  readonly #waiting = new Map<number, Operation[]>();
  readonly #saving = new Set<number>();
  #operations = 0;
  #fencing = 0;

  constructor(client: KubeClient, options: BucketMapOptions) {
    this.#maps = new BucketMaps(client, options);
    this.#indexes = Array.from({ length: options.buckets }, (_, index) => index);
  }

  async raiseFence(territory: Territory, generation: number): Promise<Legacy> {
    const buckets = await this.#addToBuckets({ territory, generation });
    const legacies = await Promise.all(
      [...buckets].map(async ([index, bucket]) => {
        if (bucket.changed) await this.#change(index, () => undefined);
        return bucket.raiseFence(territory, generation);
      }),
    );
    return {
      effects: legacies.flatMap(({ effects }) => effects),
      boundary: newest(legacies.map(({ boundary }) => boundary)),
    };
  }

  async apply(effect: Effect): Promise<EffectOutcome> {
    const bytes = Buffer.byteLength(JSON.stringify(effect.value ?? null));
    if (bytes > MAX_VALUE_BYTES)
      throw new Error(`An effect's value is ${bytes} bytes; the most is ${MAX_VALUE_BYTES}.`);
    const index = equalRangeIndex(ringPosition(effect.uid), this.#indexes.length);
    return this.#change(index, (bucket) => bucket.apply(effect));
  }

  /** The latest effect of every object that has not been deleted. */
  async effects(): Promise<Effect[]> {
    const maps = await Promise.all(this.#indexes.map((index) => this.#maps.read(index)));
    return maps.flatMap(({ data }) => new Bucket(data).live());
  }

  #indexesOf(territory: Territory): number[] {
    // Ranges of namespaces hold UIDs from anywhere.
    const uids =
      territory.key === 'namespace' && territory.ranges.length > 0
        ? [WHOLE_RING]
        : [territory, ...territory.hot].flatMap(({ ranges }) => ranges);
    return this.#indexes.filter((index) => {
      const bucket = equalRange(index, this.#indexes.length);
      return uids.some(({ start, end }) => start < bucket.end && bucket.start < end);
    });
  }

  // Adding the fence changes a map's version, so an effect that was judged without it conflicts and is judged again.
  async #addToBuckets(fence: Fence): Promise<Map<number, Bucket>> {
    const indexes = this.#indexesOf(fence.territory);
    // The new owners of one handoff all fence at once, and would collide at every bucket if they started alike.
    const first = Math.floor(Math.random() * indexes.length);
    const untaken = [...indexes.slice(first), ...indexes.slice(0, first)].values();
    const added = encodeAddedFence(fence);
    const buckets = new Map<number, Bucket>();
    const work = async (): Promise<void> => {
      for (const index of untaken) buckets.set(index, new Bucket((await this.#maps.add(index, added)).data));
    };
    // A range is unserved until its fence is up, so effects wait.
    this.#fencing++;
    try {
      await Promise.all(Array.from({ length: MAX_REQUESTS }, work));
      return buckets;
    } finally {
      this.#fencing--;
      this.#saveWhatCan();
    }
  }

  #change<Result>(index: number, change: (bucket: Bucket) => Result): Promise<Result> {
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
      this.#waiting.set(index, [...(this.#waiting.get(index) ?? []), { attempt, reject, rank: ++this.#operations }]);
      this.#saveWhatCan();
    });
  }

  // Whatever is waiting for a bucket when its turn comes shares one write.
  #saveWhatCan(): void {
    const rankOf = (batch: Operation[]): number => Math.min(...batch.map(({ rank }) => rank));
    for (const [index, batch] of [...this.#waiting].sort(([, one], [, other]) => rankOf(one) - rankOf(other))) {
      if (this.#fencing > 0 || this.#saving.size >= MAX_REQUESTS) return;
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
    const { metadata, data } = await this.#maps.read(index);
    const bucket = new Bucket(data);
    const settlers = batch.map((operation) => operation.attempt(bucket));
    if (bucket.changed) await this.#maps.replace({ metadata, data: bucket.encode() });
    for (const settle of settlers) settle();
  }
}
