// Follows one collection as a controller lists and watches it, and holds the controller to the protocol. A list counts
// as an informer's only once a watch goes on from it, since a controller may also list for a passing need.
import { nowMs } from '../../churn/time.js';
import { ranItsTime } from '../../controller/watch-timeout.js';
import { ApiError, hasCode } from '../../kube/api-error.js';
import type { ListPage, WatchEvent } from '../../kube/codec.js';
import type { KubeObject, ObjectMeta } from '../../kube/resource.js';
import type { ConductKind } from '../../run/own-controller.js';
import { parseSelector } from '../../sharding/parse-selector.js';
import { owns } from '../../sharding/shard.js';
import { EXPIRED_VERSION } from '../expirable-source.js';
import { isTrue, selectorOf, type ApiRequest } from './api-request.js';
import { codecOf, decompressing, type BodyReader } from './body-reader.js';
import { Delivered } from './delivered.js';
import type { Exchange } from './relay.js';
import type { Valve } from './valve.js';

export interface Witness {
  found(kind: ConductKind, detail: string): void;
  /** The traffic cannot be measured. `check` is the validity check that this breaks. */
  spoilt(check: string, reason: string): void;
  /** A list or watch came to nothing, so the controller should wait before the next. */
  failed(name: string): void;
  /** Whether the object is one that the audit knows of. */
  isAudited(object: ObjectMeta): boolean;
}

interface List {
  selector: string;
  objects: ObjectMeta[];
  version: number;
  askedMs: number;
  endMs: number;
}

const LISTS_KEPT = 4;
// The least that a server gives a watch that asks for no timeout, unless its flags say otherwise.
const DEFAULT_WATCH_SECONDS = 1800;
// One 410 for each of two informers is no fault.
const MAX_EXPIRED_WATCHES = 2;

export class Subscription {
  readonly delivered: Delivered;
  readonly counts = {
    ...{ lists: 0, reconnects: 0, expirations: 0, watchEvents: 0 },
    ...{ objectsReceived: 0, foreignObjects: 0, acknowledgedPages: 0, unacknowledgedPages: 0 },
  };
  /** Those that are past their list, each with the time that it got there. */
  readonly watches = new Map<Valve, number>();
  /** That of its last watch. Undefined if it has only been listed. */
  selector: string | undefined;
  /** When the list that it holds was asked for. */
  askedMs = 0;
  readonly #name: string;
  readonly #witness: Witness;
  readonly #unfinishedLists = new Map<string, List>();
  #finishedLists: List[] = [];
  #listedSelector = '';
  #renewalsDue = 0;
  #expiry: { isForced: boolean; refusals: number } | undefined;
  // A controller may send its next request before the last answer has been read here.
  #reading: Promise<unknown> = Promise.resolve();

  constructor(name: string, witness: Witness) {
    this.delivered = new Delivered(name);
    this.#name = name;
    this.#witness = witness;
  }

  get isCurrent(): boolean {
    return this.watches.size > 0 && !this.#expiry && ![...this.watches.keys()].some(({ isStalled }) => isStalled);
  }

  /** Ends its watches. Until the controller lists again, the server answers each new one with a real 410. */
  expire(): void {
    this.#expiry = { isForced: true, refusals: 0 };
    this.#finishedLists = [];
    for (const valve of this.watches.keys()) valve.close();
  }

  async begin(request: ApiRequest, valve: Valve): Promise<Exchange> {
    await this.#reading;
    const exchange = request.verb === 'list' ? this.#list(request) : this.#watch(request, valve);
    return {
      answered: (code, headers) => {
        if (code === 410 && request.verb === 'watch') this.#expired();
        const reader = code === 200 ? exchange.answered(code, headers) : undefined;
        return reader && { ...reader, end: (isWhole) => this.#whileReading(reader.end(isWhole)) };
      },
    };
  }

  #whileReading(end: Promise<void> | void): Promise<void> {
    const reading = Promise.all([this.#reading, end]).then(() => undefined);
    this.#reading = reading;
    return reading;
  }

  #list(request: ApiRequest): Exchange {
    const selector = selectorOf(request);
    const token = request.query.get('continue') ?? '';
    const list = token
      ? this.#unfinishedLists.get(token)
      : { selector, objects: [], version: 0, askedMs: nowMs(), endMs: 0 };
    if (list && list.selector !== selector) {
      const kind = selector ? 'selector-mismatch' : 'selector-on-first-page-only';
      this.#witness.found(
        kind,
        "a later page of a list lacked the first page's selector. A continue token does not hold it",
      );
    }
    const receive = this.#receiver(selector);
    const addPage = ({ items, resourceVersion, continueToken, acknowledgedSelector }: ListPage<KubeObject>): void => {
      if (selector) this.counts[acknowledgedSelector ? 'acknowledgedPages' : 'unacknowledgedPages']++;
      for (const { metadata } of items) if (receive(metadata)) list?.objects.push(metadata);
      this.#unfinishedLists.delete(token);
      if (!list) return;
      if (continueToken) this.#unfinishedLists.set(continueToken, list);
      else
        this.#finishedLists = [{ ...list, version: Number(resourceVersion) }, ...this.#finishedLists].slice(
          0,
          LISTS_KEPT,
        );
    };
    return {
      answered: (_, headers) => {
        const chunks: Buffer[] = [];
        return decompressing(headers, {
          data: (chunk) => chunks.push(chunk),
          end: () => {
            if (list) list.endMs = nowMs();
            addPage(codecOf(headers).readPage(Buffer.concat(chunks)));
          },
          failed: () => this.#unreadable(headers['content-type']),
        });
      },
    };
  }

  #watch(request: ApiRequest, valve: Valve): Exchange {
    const selector = (this.selector = selectorOf(request));
    let initial: ObjectMeta[] | undefined = isTrue(request.query, 'sendInitialEvents') ? [] : undefined;
    const mustExpire = !initial && this.#placeWatch(request);
    if (mustExpire) request.query.set('resourceVersion', EXPIRED_VERSION);
    const [askedMs, receive] = [nowMs(), this.#receiver(selector)];
    const open = (): void => {
      this.watches.set(valve, nowMs());
      // The expiry came while this one was on its way.
      if (this.#expiry?.isForced) valve.close();
    };

    const onEvent = (event: WatchEvent<KubeObject>): void => {
      if (mustExpire) {
        this.#witness.spoilt('storm-forced', 'The server replayed its whole history where a 410 was due.');
      } else if (event.type !== 'BOOKMARK') {
        const { metadata } = event.object;
        if (!receive(metadata)) return;
        if (initial) return void initial.push(metadata);
        this.counts.watchEvents++;
        this.delivered.changed(metadata, event.type === 'DELETED');
      } else if (!initial) {
        this.delivered.reached(Number(event.resourceVersion));
      } else if (event.endsInitialEvents) {
        this.#adopt({ selector, objects: initial, version: Number(event.resourceVersion), askedMs, endMs: nowMs() });
        initial = undefined;
        open();
      }
    };
    return {
      answered: (_, headers): BodyReader => {
        if (initial) this.counts.lists++;
        else if (!mustExpire) open();
        const data = codecOf(headers).readEvents(onEvent);
        const reader = decompressing(headers, {
          data,
          failed: (error) => this.#watchFailed(error, headers['content-type']),
        });
        return {
          ...reader,
          end: async (isWhole) => {
            const timeoutSeconds = Number(request.query.get('timeoutSeconds')) || DEFAULT_WATCH_SECONDS;
            if (ranItsTime(timeoutSeconds, nowMs() - askedMs)) this.#renewalsDue++;
            await reader.end(isWhole);
            this.watches.delete(valve);
          },
        };
      },
    };
  }

  /** Finds what a watch goes on from. True if that is a version which is to have expired. */
  #placeWatch(request: ApiRequest): boolean {
    const version = Number(request.query.get('resourceVersion'));
    if (!version) {
      this.#witness.found(
        'watch-not-resumed',
        'a watch named no resource version, so it misses deletions since the last list or event',
      );
      return false;
    }
    const canResume = this.delivered.segments.length > 0 && !this.#expiry;
    const exact = this.#finishedLists.find((list) => list.version === version);
    const list = canResume ? version > this.delivered.lastVersion && exact : (exact ?? this.#finishedLists[0]);
    if (list) {
      this.#compareSelectors(list.selector, selectorOf(request));
      this.counts.lists++;
      this.#adopt(list);
    } else if (canResume) {
      this.#compareSelectors(this.#listedSelector, selectorOf(request));
      if (this.#renewalsDue > 0) this.#renewalsDue--;
      else this.counts.reconnects++;
    }
    return this.#expiry?.isForced ?? false;
  }

  #adopt({ selector, objects, version, askedMs, endMs }: List): void {
    if (this.#expiry?.refusals === 0) {
      this.#witness.found(
        'relist-without-410',
        'it lists again when a watch merely ends, as watches do every few minutes',
      );
    }
    this.askedMs = askedMs;
    this.delivered.listed(objects, version, endMs);
    this.#listedSelector = selector;
    this.#finishedLists = [];
    this.#expiry = undefined;
  }

  #compareSelectors(listed: string, watched: string): void {
    if (listed === watched) return;
    if (!watched)
      this.#witness.found('selector-on-list-only', 'its watch lacks the selector, so it is sent every event');
    else if (!listed)
      this.#witness.found(
        'selector-on-watch-only',
        'its list lacks the selector, so it holds objects that it never hears of again',
      );
    else this.#witness.found('selector-mismatch', 'its list and its watch have different selectors');
  }

  /** Returns what counts each object of one response, and says whether it is audited. */
  #receiver(selector: string): (object: ObjectMeta) => boolean {
    const shard = parseSelector(selector);
    return (object) => {
      this.counts.objectsReceived++;
      if (shard && !owns(shard, object)) this.counts.foreignObjects++;
      return this.#witness.isAudited(object);
    };
  }

  #watchFailed(error: unknown, contentType: unknown): void {
    if (error instanceof ApiError) this.#witness.failed(this.#name);
    else this.#unreadable(contentType);
    if (hasCode(error, 410)) this.#expired();
  }

  #expired(): void {
    this.counts.expirations++;
    this.#expiry ??= { isForced: false, refusals: 0 };
    if (++this.#expiry.refusals <= MAX_EXPIRED_WATCHES) return;
    this.#witness.found(
      'no-relist-after-410',
      'it answers a 410 by watching again, not by listing, so it gets no more events',
    );
  }

  #unreadable(contentType: unknown): void {
    const reason = `A response in ${String(contentType)} could not be read. The proxy reads lists and watches in JSON and protobuf.`;
    this.#witness.spoilt('traffic-readable', reason);
  }
}
