import { isWritersOwn } from '../../churn/names.js';
import { nowMs } from '../../churn/time.js';
import type { ObjectMeta } from '../../kube/resource.js';
import type { ConductFinding, ConductKind } from '../../run/own-controller.js';
import { parseSelector } from '../../sharding/parse-selector.js';
import { owns } from '../../sharding/shard.js';
import { isTrue, isWrite, readsCollection, selectorOf, type ApiRequest } from './api-request.js';
import { isInProtobuf } from './body-reader.js';
import { objectKey } from './delivered.js';
import type { Exchange } from './relay.js';
import { Subscription, type Witness } from './subscription.js';
import { Tally } from './tally.js';
import type { Valve } from './valve.js';

export interface RecorderSettings {
  /** The scenario's, by its qualified name. */
  resource: string;
  /** Added to lists and watches of these resources. */
  injection?: { selector: string; resources: string[] } | undefined;
  /** On a cluster that others use: the run's namespaces. */
  confinedTo?: string[] | undefined;
}

// client-go's first retry comes after most of a second, and a reconnect may rightly come at once.
const RETRY_BURST = { failures: 10, withinMs: 1000 };

/** Everything that the proxy makes of one replica's traffic. */
export class Recorder implements Witness {
  readonly tally = new Tally();
  readonly wires = new Set<string>();
  readonly confinedTo: ReadonlySet<string> | undefined;
  invalid: { check: string; reason: string } | undefined;
  /** Writes to objects that its selector gives to another replica. */
  foreignWrites = 0;
  readonly #settings: RecorderSettings;
  readonly #findings = new Map<ConductKind, string>();
  readonly #failuresMs = new Map<string, number[]>();
  readonly #subscriptions = new Map<string, Subscription>();

  constructor(settings: RecorderSettings) {
    this.#settings = settings;
    this.confinedTo = settings.confinedTo && new Set(settings.confinedTo);
  }

  get findings(): ConductFinding[] {
    return [...this.#findings].map(([kind, detail]) => ({ kind, detail }));
  }

  /** Those that the controller keeps up to date. */
  get watched(): Subscription[] {
    return [...this.#subscriptions.values()].filter(({ selector }) => selector !== undefined);
  }

  /** For a new process, which starts with nothing. */
  forgetSubscriptions(): void {
    for (const { delivered } of this.#subscriptions.values()) delivered.log[Symbol.dispose]();
    this.#subscriptions.clear();
  }

  async begin(request: ApiRequest, valve: Valve, acceptsGzip: boolean): Promise<Exchange> {
    const reads = readsCollection(request);
    if (reads) this.#inject(request);
    if (isWrite(request)) this.#noteWrite(request);
    const key = collectionKey(request);
    const followed = reads && request.resource === this.#settings.resource;
    const exchange = followed ? await this.#subscription(key).begin(request, valve) : undefined;
    return {
      answered: (code, headers) => {
        const traffic = this.tally.answered(request, code);
        if (reads && code !== 200) this.failed(key);
        if (code === 500 && reads && selectorOf(request) && !parseSelector(selectorOf(request))) {
          this.found('selector-invalid', `the server refuses its selector, ${selectorOf(request).slice(0, 200)}`);
        }
        if (followed && code === 200 && (request.verb === 'list' || isTrue(request.query, 'sendInitialEvents'))) {
          const how = `${request.verb === 'list' ? 'paged' : 'streaming'} lists in ${isInProtobuf(headers) ? 'protobuf' : 'JSON'}`;
          this.wires.add(`${how}, gzip ${acceptsGzip ? 'on' : 'off'}`);
        }
        const reader = exchange?.answered(code, headers);
        return {
          write: (chunk) => {
            traffic.bytes += chunk.length;
            return reader?.write(chunk);
          },
          end: (isWhole) => reader?.end(isWhole),
        };
      },
    };
  }

  found(kind: ConductKind, detail: string): void {
    if (!this.#findings.has(kind)) this.#findings.set(kind, detail);
  }

  spoilt(check: string, reason: string): void {
    this.invalid ??= { check, reason };
  }

  isAudited(object: ObjectMeta): boolean {
    return !this.confinedTo || (this.confinedTo.has(object.namespace ?? '') && isWritersOwn(object));
  }

  #subscription(key: string): Subscription {
    const subscription = this.#subscriptions.get(key) ?? new Subscription(key, this);
    this.#subscriptions.set(key, subscription);
    return subscription;
  }

  #inject(request: ApiRequest): void {
    const { injection } = this.#settings;
    if (!injection?.resources.includes(request.resource ?? '')) return;
    if (![injection.selector, ''].includes(selectorOf(request))) {
      this.spoilt('selector-source', 'The controller sends a shard selector of its own. Set controller.selector: own.');
    }
    request.query.set('shardSelector', injection.selector);
  }

  #noteWrite(request: ApiRequest): void {
    if (request.verb === 'deletecollection' && selectorOf(request)) {
      this.found(
        'selector-on-delete',
        "it deletes a collection by shard selector. With the gate off, that deletes every shard's objects",
      );
    }
    if (request.resource !== this.#settings.resource) return;
    const isForeign = this.watched.some(({ delivered, selector = '' }) => {
      const [object, shard] = [delivered.objects.get(objectKey(request)), parseSelector(selector)];
      return object && shard && !owns(shard, object);
    });
    if (isForeign) this.foreignWrites++;
  }

  failed(key: string): void {
    const { failures, withinMs } = RETRY_BURST;
    const recent = [...(this.#failuresMs.get(key) ?? []), nowMs()].filter((atMs) => atMs > nowMs() - withinMs);
    this.#failuresMs.set(key, recent.slice(-failures));
    if (recent.length < failures) return;
    this.found(
      'retry-without-backoff',
      `it repeated a failed list or watch ${failures} times in a second, which would keep a struggling server down`,
    );
  }
}

function collectionKey({ resource, namespace, query }: ApiRequest): string {
  return JSON.stringify([resource, namespace, query.get('labelSelector') ?? '', query.get('fieldSelector') ?? '']);
}
