import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startBalancer } from '../../cluster/balancer.js';
import { findOldServer } from '../../cluster/existing/fixtures/old-server.js';
import { NO_RECORDS } from '../../cluster/existing/fixtures/shared-cluster.js';
import { startTestCluster, type TestCluster } from '../../cluster/fixtures/local-cluster.js';
import type { ServerSpec } from '../../cluster/local/api-server.js';
import { KubeClient } from '../../kube/client.js';
import { PODS } from '../../kube/resource.js';
import { judgeCanary } from '../../report/preflight/canary-verdict.js';
import { runCanary, type CanaryTarget } from './canary.js';
import { createPod, installWidgets, recordServer, WIDGETS } from './fixtures/objects.js';
import { startRequestBalancer } from './fixtures/request-balancer.js';
import { findWitness } from './witness.js';

const { signal } = new AbortController();
const LIMIT_RANGES = { apiVersion: 'v1', kind: 'LimitRange', plural: 'limitranges', namespaced: true };

const oldProgram = await findOldServer();
let cluster: TestCluster;
let admin: KubeClient;
let on: string, alsoOn: string, off: string, uncached: string, old: string;

const nameOf = (server: string) => new URL(server).host;

async function canary(behind: string[], target: Partial<CanaryTarget> = {}) {
  await using balancer = await startBalancer(behind);
  const endpoint = { ...cluster.admin, server: balancer.server };
  const result = await runCanary({ endpoint, resource: PODS, ...target }, signal);
  const { outcome, reasons } = judgeCanary(result);
  return { ...result, outcome, text: reasons.join('\n') };
}

beforeAll(async () => {
  const gates: (boolean | ServerSpec)[] = [true, true, false, { gate: true, flags: ['--watch-cache=false'] }];
  if (oldProgram) gates.push({ gate: undefined, program: oldProgram });
  cluster = await startTestCluster({ kubernetes: '1.36', gates, flags: [NO_RECORDS] });
  [on, alsoOn, off, uncached, old] = cluster.servers.map(({ endpoint }) => endpoint.server) as [
    string,
    string,
    string,
    string,
    string,
  ];
  admin = new KubeClient(cluster.admin);
  for (const name of ['first', 'second']) await createPod(admin, 'default', name);
  await installWidgets(admin);
});

afterAll(async () => {
  await admin[Symbol.asyncDispose]();
  await cluster[Symbol.asyncDispose]();
});

async function record(...servers: Parameters<typeof recordServer>[1][]) {
  for (const server of servers) onTestFinished(await recordServer(admin, server));
}

test('does not judge by the object that an unfiltered watch would deliver first too', async () => {
  expect((await findWitness(admin, PODS, signal))?.metadata.name).toBe('second');
});

test('passes when every recorded server behind a balancer filters, and ignores the lease of one long gone', async () => {
  await record({}, {}, { ageSeconds: 600 });
  const { outcome, text, servers } = await canary([on, alsoOn]);
  expect([outcome, text]).toEqual(['pass', expect.stringContaining('2 of 2 API servers')]);
  const filtering = { gate: true, acknowledged: true, list: 'filtered', watch: 'filtered', connections: 6 };
  expect(servers).toMatchObject([filtering, filtering]);
});

test('finds a server that the balancer never uses by its recorded address', async () => {
  await record({ address: nameOf(on) }, { address: nameOf(off) });
  const { outcome, seen } = await canary([on]);
  expect([outcome, seen]).toEqual(['fail', 2]);
});

test('is inconclusive while a recorded server stays hidden', async () => {
  await record({}, {});
  const { outcome, text } = await canary([on]);
  expect([outcome, text]).toEqual(['inconclusive', expect.stringContaining('1 of 2 API servers')]);
});

// Most of a canary's time is spent waiting on watches that should stay silent.
describe.concurrent('with no records', () => {
  test('fails a mixed cluster, and names the server whose gate is off', async () => {
    const { outcome, text } = await canary([on, alsoOn, off], { serverCount: 3 });
    expect(outcome).toBe('fail');
    expect(text).toMatch(/mixed.*3 of 3/);
    expect(text).toMatch(new RegExp(`^${nameOf(off)} .*gate is off`, 'm'));
  });

  test('is inconclusive when a named server does not answer, and does not count one server twice', async () => {
    await using dead = await startBalancer([]);
    const { outcome, text } = await canary([on], {
      namedServers: [on, on.replace('127.0.0.1', 'localhost'), dead.server],
    });
    expect(outcome).toBe('inconclusive');
    expect(text).toContain('1 of 3 API servers');
    expect(text).toContain(`${dead.server} was not reached`);
  });

  test('is inconclusive when nothing says how many servers there are', async () => {
    const { outcome, text } = await canary([on, alsoOn]);
    expect([outcome, text]).toEqual(['inconclusive', expect.stringContaining('2 of an unknown number')]);
  });

  test('credits no server with the answers of a balancer that spreads single requests', async () => {
    using balancer = await startRequestBalancer([on, alsoOn], cluster.admin.ca!);
    const endpoint = { ...cluster.admin, server: balancer.server, insecureSkipTlsVerify: true };
    const result = await runCanary({ endpoint, resource: PODS, serverCount: 1 }, signal);
    expect([judgeCanary(result).outcome, result.seen, result.balancesRequests]).toEqual(['inconclusive', 0, true]);
  });

  test('judges a custom resource by the objects returned, and cannot while there are none', async () => {
    const target = { resource: WIDGETS, serverCount: 2 };
    expect((await canary([on, alsoOn], target)).text).toContain('there are no widgets to judge it by');

    const body = { apiVersion: WIDGETS.apiVersion, kind: 'Widget', metadata: { name: 'one' } };
    await admin.json({ method: 'POST', path: `/apis/${WIDGETS.apiVersion}/namespaces/default/widgets`, body });
    expect(await canary([on, alsoOn], target)).toMatchObject({
      outcome: 'pass',
      servers: [{ acknowledged: false }, { acknowledged: false }],
    });
    expect((await canary([off], { ...target, serverCount: 1 })).outcome).toBe('fail');
  });

  test('tries the watch on namespaces when a built-in resource has no objects', async () => {
    const target = { resource: LIMIT_RANGES, serverCount: 1 };
    expect(await canary([on], target)).toMatchObject({ outcome: 'pass', standIn: 'namespaces' });
  });

  test('fails 1.36 with the watch cache off, which acknowledges a list and does not filter the watch', async () => {
    expect(await canary([uncached], { serverCount: 1 })).toMatchObject({
      outcome: 'fail',
      servers: [{ acknowledged: true, list: 'filtered', watch: 'ignored' }],
    });
  });

  test.skipIf(!oldProgram)('fails 1.34, and says that it predates the feature', async () => {
    const { outcome, text } = await canary([old], { serverCount: 1 });
    expect([outcome, text]).toEqual(['fail', expect.stringMatching(/\(v1\.34.*predates the feature/)]);
  });
});
