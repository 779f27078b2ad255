// The public face of `shardbench/controller`. See docs/controller.md.
export type { Lazy } from '../kube/lazy-codec.js';
export { PODS, type KubeObject, type ObjectMeta, type Resource } from '../kube/resource.js';
export type { Range } from '../sharding/ranges.js';
export type { ShardKey } from '../sharding/shard.js';
export { createController, type Controller, type ControllerOptions } from './controller.js';
export type { Effect, EffectOutcome, EffectStore, Legacy } from './effects/effect-store.js';
export type { ControllerEvent } from './events.js';
export type { ProbeOptions } from './gaps/probes.js';
export type { InformerStats } from './informer.js';
export { createInformer, type LazyInformer, type LazyInformerOptions } from './lazy-informer.js';
export type { ControllerSettings } from './options.js';
export type { Grant, RangeTable } from './protocol/table.js';
export { includes, type Territory } from './protocol/territory.js';
export type { ControllerStatus } from './status.js';
export type { Change, ReadonlyStore } from './store.js';
export type { Reconcile, Work } from './work.js';
