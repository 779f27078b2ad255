// The requests that keep an effect store's buckets, one ConfigMap each.
import { hasCode } from '../../kube/api-error.js';
import type { KubeClient, KubeRequest } from '../../kube/client.js';
import { acceptMetadata } from '../../kube/codec.js';
import { collectionPath, objectPath, type Resource } from '../../kube/resource.js';

export interface BucketMapOptions {
  name: string;
  namespace: string;
  buckets: number;
  timeoutMs: number;
}

interface ConfigMap {
  /** One with no version does not exist yet. */
  metadata: { name: string; resourceVersion?: string };
  data?: Record<string, string>;
}

const CONFIG_MAPS: Resource = { apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps', namespaced: true };
const BUCKET_LABEL = 'shardbench.io/effects';

/** A controller of ConfigMaps that saw the buckets would answer each effect with another, without end. */
export function withoutBuckets({ apiVersion, plural }: Resource, labelSelector?: string): string | undefined {
  if (apiVersion !== CONFIG_MAPS.apiVersion || plural !== CONFIG_MAPS.plural) return labelSelector;
  return [labelSelector, `!${BUCKET_LABEL}`].filter(Boolean).join();
}

export class BucketMaps {
  readonly #client: KubeClient;
  readonly #options: BucketMapOptions;

  constructor(client: KubeClient, options: BucketMapOptions) {
    this.#client = client;
    this.#options = options;
  }

  read(index: number): Promise<ConfigMap> {
    return this.#fetch(index, {});
  }

  /** Sets these keys whatever else is being written, and answers with the whole map as that left it. */
  async add(index: number, data: Record<string, string>): Promise<ConfigMap> {
    const map = await this.#fetch(index, { method: 'PATCH', body: { data } });
    if (map.metadata.resourceVersion) return map;
    // The first bucket, whoever it belongs to, shows a change of `buckets` before one is created.
    await this.read(0);
    try {
      await this.replace({ ...map, data });
      return { ...map, data };
    } catch (error) {
      if (hasCode(error, 409)) return this.add(index, data);
      throw error;
    }
  }

  /** Rejects with a 409 if the map has changed since it was read. */
  async replace({ metadata: { name, resourceVersion }, data }: ConfigMap): Promise<void> {
    const { namespace, buckets, timeoutMs } = this.#options;
    const labels = { [BUCKET_LABEL]: this.#options.name };
    await this.#client.bytes({
      method: resourceVersion ? 'PUT' : 'POST',
      path: resourceVersion ? objectPath(CONFIG_MAPS, { namespace, name }) : collectionPath(CONFIG_MAPS, namespace),
      accept: acceptMetadata('PartialObjectMetadata'),
      body: { metadata: { name, resourceVersion, labels }, data: { buckets: String(buckets), ...data } },
      signal: AbortSignal.timeout(timeoutMs),
    });
  }

  async #fetch(index: number, request: Pick<KubeRequest, 'method' | 'body'>): Promise<ConfigMap> {
    const { namespace, buckets, timeoutMs } = this.#options;
    const name = `${this.#options.name}-effects-${index}`;
    const path = objectPath(CONFIG_MAPS, { namespace, name });
    const map = await this.#client
      .json<ConfigMap>({ ...request, path, signal: AbortSignal.timeout(timeoutMs) })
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
