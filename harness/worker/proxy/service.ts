// The recording proxy: one for each replica of the user's own controller. It outlives that replica's restarts.
import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { Registry } from 'prom-client';
import type { VersionRange } from '../../churn/version-log.js';
import type { InformerStats } from '../../controller/informer.js';
import { KubeClient } from '../../kube/client.js';
import type { Endpoint } from '../../kube/endpoint.js';
import type { ObjectMeta } from '../../kube/resource.js';
import type { Delivery, Segment } from '../../measure/audit-events.js';
import { newestCopies } from '../../measure/audit-stores.js';
import { ownCpuSeconds } from '../../measure/os.js';
import { sum } from '../../measure/samples.js';
import { digestOf } from '../../measure/snapshot.js';
import { Trace, type TracePoint } from '../../measure/trace.js';
import type { ConductFinding } from '../../run/own-controller.js';
import { configured } from '../protocol.js';
import type { Service } from '../serve.js';
import { Recorder, type RecorderSettings } from './recorder.js';
import { relay, type RelaySettings } from './relay.js';
import type { Subscription } from './subscription.js';
import type { Tallied } from './tally.js';
import type { Valve } from './valve.js';

export interface ProxyConfig extends RecorderSettings {
  upstream: Endpoint;
  token: string;
  tls: { cert: string; key: string };
}

export interface ProxyReading extends Tallied {
  /** These four are of the replica's present process. */
  bytesReceived: number;
  objects: number;
  stats: InformerStats;
  /** Set while every collection that it watches is listed and has an open watch. These are the latest such times. */
  current: { askedMs: number; listedMs: number; watchingSinceMs: number } | null;
  /** One for each collection that it watches. Empty text is no selector. */
  selectors: string[];
  wires: string[];
  findings: ConductFinding[];
  invalid: Recorder['invalid'];
  foreignWrites: number;
  proxyCpuSeconds: number;
}

export interface ProxyApi {
  /** Answers with the port. */
  configure(config: ProxyConfig): Promise<number>;
  /** Before each start of the replica. */
  reset(): void;
  read(): ProxyReading;
  /** Also starts a trace of bytes received. */
  expire(): void;
  stopTrace(): TracePoint[];
  /** Silences the open watches. */
  stall(): void;
  /** Ends those that are still silent, and says how many that was. */
  endStalled(): number;
  digest(): string;
  objects(): ObjectMeta[];
  history(): { segments: Segment[]; lastVersion: number };
  deliveries(range: VersionRange): Delivery[];
}

export function proxyService(): Service<ProxyApi> {
  let state: { recorder: Recorder; upstream: KubeClient } | undefined;
  let trace: Trace | undefined;
  let earlierBytes = 0;
  const watched = (): Subscription[] => configured(state).recorder.watched;
  const valves = (): Valve[] => watched().flatMap(({ watches }) => [...watches.keys()]);
  const bytesReceived = (): number => configured(state).upstream.bytesReceived - earlierBytes;
  const objects = (): ObjectMeta[] =>
    newestCopies(watched().map(({ delivered }) => [...delivered.objects.values()])).flat();

  const calls: ProxyApi = {
    configure(config) {
      state = { recorder: new Recorder(config), upstream: new KubeClient(config.upstream) };
      return listen(config, state.recorder, state.upstream);
    },
    reset() {
      configured(state).recorder.forgetSubscriptions();
      earlierBytes += bytesReceived();
    },
    read: () => ({ ...readingOf(configured(state).recorder), bytesReceived: bytesReceived() }),
    expire() {
      trace?.stop();
      trace = new Trace(bytesReceived);
      for (const subscription of watched()) subscription.expire();
    },
    stopTrace: () => configured(trace).stop(),
    stall() {
      for (const valve of valves()) valve.isStalled = true;
    },
    endStalled() {
      const stalled = valves().filter(({ isStalled }) => isStalled);
      for (const valve of stalled) valve.close();
      return stalled.length;
    },
    digest: () => digestOf(objects()),
    objects,
    history: () => ({
      segments: watched().flatMap(({ delivered }) => delivered.segments),
      lastVersion: Math.min(...watched().map(({ delivered }) => delivered.lastVersion)),
    }),
    deliveries: (range) => watched().flatMap(({ delivered }) => delivered.log.deliveries(range)),
  };
  return { calls, registry: new Registry() };
}

async function listen({ token, tls }: ProxyConfig, recorder: Recorder, upstream: KubeClient): Promise<number> {
  const settings: RelaySettings = {
    upstream,
    token,
    confinedTo: recorder.confinedTo,
    begin: (...args) => recorder.begin(...args),
    refused: (request, why) => recorder.tally.refusedHere(request, why),
  };
  // The client decides when an idle connection ends, so that no request meets one that is closing.
  const server = createServer({ ...tls, keepAliveTimeout: 0, noDelay: true }, (request, response) => {
    relay(settings, request, response).catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

function readingOf({
  watched,
  tally,
  wires,
  findings,
  invalid,
  foreignWrites,
}: Recorder): Omit<ProxyReading, 'bytesReceived'> {
  const isCurrent =
    watched.length > 0 && watched.every(({ isCurrent, delivered }) => isCurrent && delivered.segments.length > 0);
  return {
    ...tally.read(),
    objects: sum(watched.map(({ delivered }) => delivered.objects.size)),
    stats: statsOf(watched),
    current: isCurrent
      ? {
          askedMs: Math.max(...watched.map(({ askedMs }) => askedMs)),
          listedMs: Math.max(...watched.map(({ delivered }) => delivered.segments.at(-1)?.listedMs ?? 0)),
          watchingSinceMs: Math.max(...watched.flatMap(({ watches }) => [...watches.values()])),
        }
      : null,
    selectors: watched.map(({ selector = '' }) => selector),
    wires: [...wires],
    findings,
    invalid,
    foreignWrites,
    proxyCpuSeconds: ownCpuSeconds(),
  };
}

function statsOf(watched: Subscription[]): InformerStats {
  const total = (name: keyof Subscription['counts']): number => sum(watched.map(({ counts }) => counts[name]));
  return {
    // A replica that watches each namespace by itself still syncs once.
    listsStarted: Math.max(0, ...watched.map(({ counts }) => counts.lists)),
    listsCompleted: Math.max(0, ...watched.map(({ delivered }) => delivered.segments.length)),
    reconnects: total('reconnects'),
    expirations: total('expirations'),
    stalls: 0,
    errors: 0,
    objectsReceived: total('objectsReceived'),
    foreignObjects: total('foreignObjects'),
    watchEvents: total('watchEvents'),
    acknowledgedPages: total('acknowledgedPages'),
    unacknowledgedPages: total('unacknowledgedPages'),
  };
}
