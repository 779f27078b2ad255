// The informer by itself, on a fixed share of the ring, for programs that need no leases and no handoff.
import type { KubeConfig } from '@kubernetes/client-node';
import { z } from 'zod';
import { KubeClient } from '../kube/client.js';
import { endpointFromKubeConfig } from '../kube/kubeconfig.js';
import { lazyCodec, type Lazy } from '../kube/lazy-codec.js';
import { createListWatch } from '../kube/list-watch.js';
import type { KubeObject, Resource } from '../kube/resource.js';
import { equalShard, SHARD_KEYS, type ShardKey } from '../sharding/shard.js';
import { Informer, type InformerStats } from './informer.js';
import { requireListable } from './listable.js';
import { checkOptions, KEY_RULE, keyFitsResource, resourceSchema } from './options.js';
import type { Change, ReadonlyStore } from './store.js';

export interface LazyInformerOptions<T> {
  kubeConfig: KubeConfig;
  resource: Resource;
  /** Default: all namespaces. */
  namespace?: string;
  /** The `index`th of `count` equal ranges, from 0. Default: every object. */
  shard?: { index: number; count: number };
  /** Default `uid`. */
  key?: ShardKey;
  labelSelector?: string;
  fieldSelector?: string;
  /** Default 500. */
  pageSize?: number;
  onChange?: (change: Change<Lazy<T>>) => unknown;
  /** The store has come to equal a complete list: the first, or one after an expired watch. */
  onListed?: () => unknown;
  /** Failures that will be retried, and those of the two handlers above, which will not. */
  onError?: (error: Error) => void;
}

export interface LazyInformer<T> {
  readonly store: ReadonlyStore<Lazy<T>>;
  readonly stats: Readonly<InformerStats>;
  /** Works until the signal aborts. Rejects at the start if it cannot list the kind. */
  run(signal?: AbortSignal): Promise<void>;
}

const settingsSchema = z
  .strictObject({
    resource: resourceSchema,
    namespace: z.string().min(1).optional(),
    shard: z
      .strictObject({ index: z.int().nonnegative(), count: z.int().positive() })
      .refine(({ index, count }) => index < count, { path: ['index'], error: 'must be less than count' })
      .optional(),
    key: z.enum(SHARD_KEYS).default('uid'),
    labelSelector: z.string().optional(),
    fieldSelector: z.string().optional(),
    pageSize: z.int().positive().optional(),
  })
  .refine(keyFitsResource, KEY_RULE);

/** Keeps one shard of a collection as the bytes that the server sent, and decodes an object when asked. */
export async function createInformer<T = KubeObject>(options: LazyInformerOptions<T>): Promise<LazyInformer<T>> {
  const { kubeConfig, onChange, onListed, onError = () => undefined, ...given } = options;
  const settings = checkOptions('informer', settingsSchema, given);
  const { resource, namespace, key, shard } = settings;
  const client = new KubeClient(await endpointFromKubeConfig(kubeConfig));
  const informer = new Informer({
    ...settings,
    source: createListWatch(client, { resource, namespace, gzip: true }, lazyCodec<T>()),
    shard: equalShard(key, shard?.index ?? 0, shard?.count ?? 1),
    filtering: shard ? 'server' : 'client',
    list: 'paged',
    onChange: contained(onChange, onError),
    onListed: contained<unknown>(onListed, onError),
    onError,
  });
  let hasRun = false;
  return {
    store: informer.store,
    stats: informer.stats,
    async run(signal = new AbortController().signal) {
      if (hasRun) throw new Error('An informer runs once. Create another.');
      hasRun = true;
      await using _client = client;
      await requireListable(client, settings, signal);
      await informer.run(signal);
    },
  };
}

// A handler that threw into the informer would cost the other objects their notifications.
function contained<Argument>(
  handler: ((argument: Argument) => unknown) | undefined,
  onError: (error: Error) => void,
): (argument: Argument) => void {
  return (argument) => {
    try {
      const result = handler?.(argument);
      if (result instanceof Promise) result.catch(onError);
    } catch (error) {
      onError(error as Error);
    }
  };
}
