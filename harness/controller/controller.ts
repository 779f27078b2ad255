import type { KubeConfig } from '@kubernetes/client-node';
import { Registry } from 'prom-client';
import { hasCode } from '../kube/api-error.js';
import { KubeClient } from '../kube/client.js';
import type { Endpoint, RefreshingEndpoint } from '../kube/endpoint.js';
import { endpointFromKubeConfig } from '../kube/kubeconfig.js';
import type { KubeObject } from '../kube/resource.js';
import { backoffMs } from './backoff.js';
import { Leases } from './coordination/leases.js';
import { ConfigMapEffectStore } from './effects/config-map-store.js';
import type { EffectStore } from './effects/effect-store.js';
import type { Environment } from './environment.js';
import type { ControllerEvent } from './events.js';
import { Incarnation } from './incarnation.js';
import { requireListable } from './listable.js';
import { Metrics } from './metrics.js';
import { resolveSettings, type ControllerSettings } from './options.js';
import { STANDARD_PARTS, type Parts } from './parts.js';
import type { ControllerStatus } from './status.js';
import type { Reconcile } from './work.js';

export interface ControllerOptions<T> extends ControllerSettings {
  reconcile: Reconcile<T>;
  /** Default: ConfigMaps in `namespace`. */
  effects?: EffectStore;
  /** For the metrics. Default: a new one. */
  registry?: Registry;
  onEvent?: (event: ControllerEvent) => void;
  /** Failures that will be retried, those of `reconcile` included. */
  onError?: (error: Error) => void;
}

/** One replica of a sharded controller, on the kubeconfig's current context. */
export async function createController<T = KubeObject>({
  kubeConfig,
  ...options
}: ControllerOptions<T> & { kubeConfig: KubeConfig }): Promise<Controller<T>> {
  return new Controller(await endpointFromKubeConfig(kubeConfig), options);
}

export class Controller<T = KubeObject> {
  readonly registry: Registry;
  readonly #environment: Environment<T & KubeObject>;

  #incarnation: Incarnation<T & KubeObject> | undefined;
  #hasRun = false;

  constructor(endpoint: Endpoint | RefreshingEndpoint, options: ControllerOptions<T>, parts: Parts = STANDARD_PARTS) {
    const { reconcile, effects, registry = new Registry(), onEvent, onError, ...given } = options;
    if (typeof reconcile !== 'function') throw new TypeError("The controller's options need a reconcile function.");
    const settings = resolveSettings(given);
    const { name, namespace, effectBuckets: buckets, leaseMs: timeoutMs } = settings;
    const client = new KubeClient(endpoint);

    const metrics = new Metrics(registry, {
      status: () => this.status,
      streams: () => this.#incarnation?.holdings.cache.streams.map(({ informer }) => informer.stats) ?? [],
    });
    this.registry = registry;
    this.#environment = {
      settings,
      parts,
      client,
      leases: new Leases(client, settings),
      effects: parts.wrapEffects(effects ?? new ConfigMapEffectStore(client, { name, namespace, buckets, timeoutMs })),
      metrics,
      reconcile,
      emit: (event) => onEvent?.(event),
      onError: (error) => {
        metrics.errors.inc();
        onError?.(error);
      },
    };
  }

  /** Undefined before `run`. */
  get status(): ControllerStatus | undefined {
    return this.#incarnation?.status;
  }

  /** The cached objects in the ranges that this replica holds. Treat them as read-only. */
  objects(): (T & KubeObject)[] {
    return [...(this.#incarnation?.holdings.cache.objects('held') ?? [])];
  }

  /**
   * Works until the signal aborts, then hands its ranges to the other replicas and resolves. Rejects at the start if
   * it cannot reach the server or lacks a permission. Later failures are retried.
   */
  async run(signal: AbortSignal = new AbortController().signal): Promise<void> {
    if (this.#hasRun) throw new Error('A controller runs once. Create another.');
    this.#hasRun = true;
    const { client, settings, parts, onError } = this.#environment;
    await using _client = client;

    const version = await requireListable(client, { ...settings, namespace: undefined }, signal);
    // Generations start from a resource version, and past this two of them could be the same number.
    if (Number(version) > Number.MAX_SAFE_INTEGER) {
      throw new Error(
        `This cluster's resource versions, such as ${String(version)}, pass 2^53, where fencing would fail.`,
      );
    }
    for (let failures = 0; !signal.aborted;) {
      const incarnation = new Incarnation(this.#environment);
      try {
        await incarnation.join();
      } catch (error) {
        if (!this.#incarnation && hasCode(error, 401, 403, 404)) {
          throw new Error(`Cannot create a Lease in ${settings.namespace}: ${error.message}`, { cause: error });
        }
        onError(error as Error);
        await parts.clock
          .sleep(backoffMs(parts.reconnectBackoff, ++failures, error, Math.random), signal)
          .catch(() => undefined);
        continue;
      }
      failures = 0;
      this.#incarnation = incarnation;
      await incarnation.serve(signal);
    }
  }
}
