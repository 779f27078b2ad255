import { z } from 'zod';
import type { Resource } from '../kube/resource.js';
import { SHARD_KEYS, type ShardKey } from '../sharding/shard.js';
import { withoutBuckets } from './effects/bucket-maps.js';
import type { ProbeOptions } from './gaps/probes.js';
import type { ProtocolSettings } from './protocol/editor.js';
import type { FallbackMode } from './streams/fallback.js';

/** Plain data. Every replica of one controller must have the same. */
export interface ControllerSettings {
  /** Names the controller's Leases and ConfigMaps. */
  name: string;
  /** Where those live. Objects are watched in all namespaces. */
  namespace: string;
  resource: Resource;
  /** Default `uid`. */
  key?: ShardKey;
  labelSelector?: string;
  /** Reconciles at once in each replica. Default 8. */
  concurrency?: number;
  /** How long a silent replica keeps its ranges. Default 15. */
  leaseSeconds?: number;
  /** Default 60. */
  handoffTimeoutSeconds?: number;
  /** The window over which load is measured, and the least time between moves for load's sake. Default 60. */
  rebalanceSeconds?: number;
  /** Across all replicas. Default 3. */
  maxConcurrentLists?: number;
  /** Across all replicas. Default 20. */
  maxReconnectsPerSecond?: number;
  /** Default 500. */
  pageSize?: number;
  /** A watch that is silent for this long is opened again. Default 150, which is two missed bookmarks. */
  stallSeconds?: number;
  /** While a server ignores the selector. Default `backpressure`. */
  fallback?: FallbackMode;
  /** Between checks for gaps, and for the end of a fallback. Default 60. */
  checkSeconds?: number;
  /** Synthetic objects to send through every range. Default: none. */
  probes?: ProbeOptions;
  /** The number of ConfigMaps in the built-in effect store. It cannot be changed later. Default 64. */
  effectBuckets?: number;
}

const dnsLabel = z.string().regex(/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/, 'must be a lower-case DNS label');
// A day, well short of where timers overflow.
const seconds = z.number().positive().max(86_400);
const count = z.int().positive();

export const resourceSchema = z.object({
  apiVersion: z.string().min(1),
  kind: z.string(),
  plural: z.string().min(1),
  namespaced: z.boolean(),
});

export const keyFitsResource = ({ key, resource }: { key: ShardKey; resource: Resource }): boolean =>
  key === 'uid' || resource.namespaced;
export const KEY_RULE = {
  path: ['key'],
  error: 'must be uid for a cluster-scoped kind, whose objects would otherwise all fall in one shard',
};

const settingsSchema = z
  .strictObject({
    name: dnsLabel,
    namespace: dnsLabel,
    resource: resourceSchema,
    key: z.enum(SHARD_KEYS).default('uid'),
    labelSelector: z.string().optional(),
    concurrency: count.default(8),
    leaseSeconds: seconds.int().default(15),
    handoffTimeoutSeconds: seconds.default(60),
    rebalanceSeconds: seconds.default(60),
    maxConcurrentLists: count.default(3),
    maxReconnectsPerSecond: z.number().min(0.1).default(20),
    pageSize: count.default(500),
    stallSeconds: seconds.default(150),
    fallback: z.enum(['backpressure', 'disable']).default('backpressure'),
    checkSeconds: seconds.default(60),
    probes: z
      .strictObject({ template: z.record(z.string(), z.unknown()), namespaces: z.array(dnsLabel).min(1).optional() })
      .optional(),
    effectBuckets: count.max(1024).default(64),
  })
  .refine(keyFitsResource, KEY_RULE)
  .refine(({ probes, resource }) => !probes || resource.namespaced === (probes.namespaces !== undefined), {
    path: ['probes', 'namespaces'],
    error: 'must be given for a namespaced kind, and for no other',
  });

export type Settings = z.infer<typeof settingsSchema> & ProtocolSettings;

export function resolveSettings(given: ControllerSettings): Settings {
  const data = checkOptions('controller', settingsSchema, given);
  return {
    ...data,
    labelSelector: withoutBuckets(data.resource, data.labelSelector),
    leaseMs: data.leaseSeconds * 1000,
    handoffTimeoutMs: data.handoffTimeoutSeconds * 1000,
    rebalanceMs: data.rebalanceSeconds * 1000,
  };
}

export function checkOptions<Checked>(owner: string, schema: z.ZodType<Checked>, given: unknown): Checked {
  const result = schema.safeParse(given);
  if (!result.success) throw new TypeError(`The ${owner}'s options are wrong.\n${z.prettifyError(result.error)}`);
  return result.data;
}
