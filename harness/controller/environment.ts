import type { KubeClient } from '../kube/client.js';
import type { Leases } from './coordination/leases.js';
import type { EffectStore } from './effects/effect-store.js';
import type { ControllerEvent } from './events.js';
import type { Metrics } from './metrics.js';
import type { Settings } from './options.js';
import type { Parts } from './parts.js';
import type { Reconcile } from './work.js';

/** What a replica keeps from one identity to the next. */
export interface Environment<T> {
  readonly settings: Settings;
  readonly parts: Parts;
  readonly client: KubeClient;
  readonly leases: Leases;
  readonly effects: EffectStore;
  readonly metrics: Metrics;
  readonly reconcile: Reconcile<T>;
  readonly emit: (event: ControllerEvent) => void;
  readonly onError: (error: Error) => void;
}
