// What a load test must know of a cluster before it writes anything.
import { setTimeout as sleep } from 'node:timers/promises';
import type { KubeClient } from '../../kube/client.js';
import type { Endpoint } from '../../kube/endpoint.js';
import { NAMESPACES } from '../../kube/resource.js';
import { growth } from '../../measure/samples.js';
import { ServerMeter } from '../../measure/server-meter.js';
import { CannotRunError } from '../../process/errors.js';
import type { ApiServer } from '../provider.js';
import { echoesSelector } from './echo.js';
import { takeCensus, type Census, type CensusTarget, type Question } from './server-census.js';
import { areDistinct } from './server-identity.js';

export interface Inspection {
  gate: boolean;
  /** Every server or none, since the sum over some would pass for a saving. */
  servers: ApiServer[];
  /** Why the servers cannot be measured, if they cannot. */
  unmeasured: string | undefined;
}

export async function inspectServers(
  target: CensusTarget & { endpoint: Endpoint },
  signal: AbortSignal,
): Promise<Inspection> {
  const census = await takeCensus(target, askGate, signal);
  const missed = census.unreached.find(({ named }) => named || census.visits.length === 0);
  if (missed) throw new CannotRunError(`${missed.address} cannot be reached: ${missed.reason}`);
  const gate = commonGate(census);

  const { servers, expected } = census;
  const reached = servers.filter(({ url }) => leadsToOne(census, url));
  const total = Math.max(servers.length, expected ?? 1);
  if (reached.length < total) {
    const unmeasured = `only ${reached.length} of its ${total} API servers can be reached by an address of their own; name each with --endpoint`;
    return { gate, servers: [], unmeasured };
  }
  return {
    gate,
    servers: reached.map(({ url }) => ({ name: new URL(url).host, endpoint: { ...target.endpoint, server: url } })),
    unmeasured: reached.some(({ identity }) => identity?.gate === null) ? 'this user may not read /metrics' : undefined,
  };
}

/** The servers' CPU while the run does nothing, measured as a steady window is. */
export async function measureIdleCores(
  servers: readonly ApiServer[],
  seconds: number,
  signal: AbortSignal,
): Promise<number | undefined> {
  await using meter = new ServerMeter(servers, signal);
  const before = await meter.cpuSeconds();
  if (before === undefined) return undefined;
  const startMs = performance.now();
  await sleep(seconds * 1000, undefined, { signal });
  const cpuSeconds = growth(before, await meter.cpuSeconds());
  return cpuSeconds && cpuSeconds / ((performance.now() - startMs) / 1000);
}

/** Members of system:masters bypass priority and fairness, as no real controller does. */
export async function describeUser(
  client: KubeClient,
  signal: AbortSignal,
): Promise<{ name: string; exempt: boolean }> {
  const path = '/apis/authentication.k8s.io/v1/selfsubjectreviews';
  type Review = { status: { userInfo: { username: string; groups?: string[] } } };
  const { username, groups = [] } = (await client.json<Review>({ method: 'POST', path, body: {}, signal })).status
    .userInfo;
  return { name: username, exempt: groups.includes('system:masters') };
}

// The echo shows the gate without access to /metrics.
const askGate: Question<boolean> = async (client, checkServer, signal) => {
  const gate = await echoesSelector(client, NAMESPACES, signal);
  await checkServer();
  return gate;
};

function commonGate({ visits }: Census<boolean>): boolean {
  const names = (gate: boolean): string =>
    [
      ...new Set(visits.filter(({ answer }) => answer === gate).map(({ identity, url }) => identity?.address ?? url)),
    ].join(', ');
  if (names(true) === '' || names(false) === '') return names(true) !== '';
  throw new CannotRunError(
    `The gate is on at ${names(true)} and off at ${names(false)}, so no arm would measure one thing. Finish the ` +
      'rollout first; `shardbench preflight` shows how far it has got.',
  );
}

// A balancer's address is of no use for a scrape.
function leadsToOne({ visits }: Census<boolean>, url: string): boolean {
  const identities = visits.filter((visit) => visit.url === url).map(({ identity }) => identity);
  return identities.every((a) => a && identities.every((b) => b && !areDistinct(a, b, Infinity)));
}
