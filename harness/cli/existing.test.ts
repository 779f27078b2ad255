import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startBalancer } from '../cluster/balancer.js';
import { openContext } from '../cluster/existing/context.js';
import { startSharedCluster } from '../cluster/existing/fixtures/shared-cluster.js';
import { createPod, recordServer } from '../experiment/preflight/fixtures/objects.js';
import { KubeClient } from '../kube/client.js';
import { collectionPath, NAMESPACES, objectPath, PODS, type ObjectMeta } from '../kube/resource.js';
import { loadScenario } from '../scenario/load.js';
import { sandbox, set, TINY, whenPrinted } from './fixtures/run-cli.js';

const CONTENT = 'not-for-any-report';
const SPREAD = { hot: 60, ...Object.fromEntries(Array.from({ length: 10 }, (_, n) => [`ns-${n}`, 4])) };

let shared: Awaited<ReturnType<typeof startSharedCluster>>;

beforeAll(async () => {
  shared = await startSharedCluster();
  for (const [name, count] of Object.entries(SPREAD)) {
    await shared.admin.json({ method: 'POST', path: collectionPath(NAMESPACES), body: { metadata: { name } } });
    const note = CONTENT.repeat(100);
    await Promise.all(Array.from({ length: count }, (_, n) => createPod(shared.admin, name, `theirs-${n}`, { note })));
  }
});
afterAll(() => shared[Symbol.asyncDispose]());

const as = async (...who: Parameters<typeof shared.kubeconfig>) => [
  '--kubeconfig',
  await shared.kubeconfig(...who),
  '--context',
  'test',
];
const failed = (report) => Object.keys(report.checks).filter((name) => !report.checks[name].ok);

async function list(resource = PODS, query = {}) {
  type Listed = { metadata: ObjectMeta & { deletionTimestamp?: string } };
  return (await shared.admin.json<{ items: Listed[] }>({ path: collectionPath(resource), query })).items;
}

/** Someone else's updates, all in the hot namespace, until the test ends. */
function othersKeepWriting() {
  let running = true;
  const writing = (async () => {
    for (let n = 0; running; n++, await sleep(40)) {
      const path = objectPath(PODS, { namespace: 'hot', name: `theirs-${n % SPREAD.hot}` });
      await shared.admin.bytes({ method: 'PATCH', path, body: { metadata: { labels: { n: String(Math.random()) } } } });
    }
  })();
  onTestFinished(() => ((running = false), writing));
}

async function expectOnlyTheirsLeft() {
  expect((await list()).map(({ metadata }) => metadata.name.split('-')[0])).toEqual(Array(100).fill('theirs'));
  // There is no controller manager to finish a namespace off.
  const misplaced = ({ metadata }) => metadata.name.startsWith('shardbench-') !== Boolean(metadata.deletionTimestamp);
  expect((await list(NAMESPACES)).filter(misplaced).map(({ metadata }) => metadata.name)).toEqual([
    'shardbench-system',
  ]);
}

describe('preflight', () => {
  const QUICK = ['--sample-seconds', '1', '--pages-per-second', '50'];

  test('passes, measures the load, and by the audit log sent nothing but reads', async () => {
    const cli = sandbox();
    othersKeepWriting();
    await using balancer = await startBalancer([shared.on, shared.alsoOn]);
    const args = [
      'preflight',
      ...(await as('preflight', balancer.server)),
      ...QUICK,
      '--servers',
      '2',
      '--replicas',
      '3',
    ];
    const { exitCode, report, stderr } = await cli.run([...args, '--save-scenario', 'saved.yaml']);
    expect([exitCode, report.reasons[0]]).toEqual([0, expect.stringContaining('2 of 2 API servers')]);
    expect(new Set(shared.requestsOf('preflight').map(({ verb }) => verb))).toEqual(new Set(['get', 'list', 'watch']));

    // The server's own filter is the yardstick for the counts, and for the proposed selectors.
    for (const key of ['uid', 'namespace']) {
      for (const { start, end, objects } of [...report.load.keys[key].equal, ...report.load.keys[key].balanced]) {
        expect(
          await list(PODS, { shardSelector: `shardRange(object.metadata.${key}, '${start}', '${end}')` }),
        ).toHaveLength(objects);
      }
    }
    for (const shardSelector of report.advice.selectors) {
      expect(Math.abs((await list(PODS, { shardSelector })).length - 100 / 3)).toBeLessThan(3);
    }
    const { length: listedBytes } = await shared.admin.bytes({ path: collectionPath(PODS) });
    expect(report.load.total.bytes / listedBytes).toBeCloseTo(1, 1);
    expect(report.load.namespaces[0]).toMatchObject({ name: 'hot', objects: 60, events: report.load.events.modified });
    expect(report.load.events.modified).toBeGreaterThan(0);
    expect(stderr).toMatch(/Hot namespace: hot has[^]*ns-0, ns-1, ns-2 and 7 more all fall in[^]*Proposed key: uid/);

    const scenario = await loadScenario(join(cli.root, 'saved.yaml'), []);
    expect(scenario).toMatchObject({
      objects: { count: 100, namespaces: SPREAD, size: Math.round(report.load.total.bytes / 100) },
      churn: { rate: report.load.events.modified, mix: { create: 0, delete: 0 } },
      replicas: 3,
    });
    const written = readdirSync(cli.root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    expect(written).toHaveLength(5);
    for (const { parentPath, name } of written) {
      expect(readFileSync(join(parentPath, name), 'utf8')).not.toMatch(new RegExp(`${CONTENT}|theirs-|PRIVATE KEY`));
    }
  });

  test('fails with the gate off, and still saves a scenario; with no authority of its own, dials no recorded address', async () => {
    const cli = sandbox();
    const NODE_EXTRA_CA_CERTS = join(cli.root, 'system-authorities.crt');
    writeFileSync(NODE_EXTRA_CA_CERTS, shared.cluster.admin.ca!);
    onTestFinished(await recordServer(shared.admin, { address: new URL(shared.on).host }));
    const args = [
      'preflight',
      ...(await as('preflight', shared.off, { 'certificate-authority-data': undefined })),
      ...QUICK,
      '--save-scenario',
      's.yaml',
      '--scale',
      '0.2',
    ];
    const { exitCode, report } = await cli.run(args, {}, { NODE_EXTRA_CA_CERTS });
    expect(report.canary.servers).toMatchObject([{ name: new URL(shared.off).host }]);
    expect([exitCode, report.answers.available.headline]).toEqual([1, 'No, not on test']);
    expect((await loadScenario(join(cli.root, 's.yaml'), [])).objects.count).toBe(20);
  });

  test('refuses an unknown resource, and names the right that a user lacks', async () => {
    const cli = sandbox();
    const args = ['preflight', ...(await as('nobody', shared.on))];
    const [unknown, denied] = await Promise.all([cli.run([...args, '--resource', 'gizmos']), sandbox().run(args)]);
    expect([unknown.exitCode, readdirSync(cli.out)]).toEqual([2, []]);
    expect([denied.exitCode, denied.stderr]).toEqual([
      5,
      expect.stringMatching(/cannot list resource "pods".*preflight\.yaml/),
    ]);
  });
});

describe('--cluster existing', () => {
  const on = async (...who: Parameters<typeof as>) => ['--cluster', 'existing', ...(await as(...who))];
  const writesOf = (user) =>
    shared
      .requestsOf(user)
      .filter(({ verb, requestURI }) => !/^(get|list|watch)$/.test(verb) && !/selfsubject/.test(requestURI));

  test('writes nothing without consent, without the rights, with the gate off, or with it mixed', async () => {
    const cli = sandbox();
    const runs = await Promise.all(
      [
        await on('bench', shared.on),
        [...(await on('nobody', shared.on)), '--yes'],
        [...(await on('bench', shared.off)), '--yes'],
        [...(await on('bench', shared.on)), '--yes', '--endpoint', shared.off],
        [...(await as('bench', shared.on)), '--yes'],
      ].map((args) => cli.run(['bench', ...args], TINY)),
    );
    expect(runs.map(({ exitCode, stderr }) => [exitCode, stderr])).toEqual([
      [
        2,
        expect.stringMatching(
          new RegExp(`${shared.on}[^]*Idle load[^]*40 writes a second[^]*shardbench-[^]*pass --yes`),
        ),
      ],
      [5, expect.stringContaining('may not create, list, delete namespaces; nor list, watch, create')],
      [5, expect.stringContaining('gate is off in "test"')],
      [5, expect.stringContaining(`off at ${new URL(shared.off).host}`)],
      [2, expect.stringContaining('is for --cluster existing')],
    ]);
    expect([...writesOf('bench'), ...writesOf('nobody')]).toEqual([]);
  });

  test("compares gate-only with server-side among other people's objects, in its own namespaces alone", async () => {
    const cli = sandbox();
    othersKeepWriting();
    await using balancer = await startBalancer([shared.on, shared.alsoOn]);
    const args = [
      ...(await on('bench', balancer.server)),
      '--yes',
      '--endpoint',
      shared.on,
      '--endpoint',
      shared.alsoOn,
    ];
    const { exitCode, report } = await cli.run(['bench', ...args], {
      ...TINY,
      key: 'namespace',
      'objects.namespaces': 4,
      'wire.gzip': false,
    });
    expect([exitCode, failed(report)]).toEqual([3, []]);
    const { baseline, candidate } = report.metrics['network.bytes.sync'];
    expect(candidate.mean / baseline.mean).toBeCloseTo(0.5, 1);
    expect(report.metrics['apiserver.cpu.steady'].candidate.mean).toBeGreaterThan(0);
    expect(report.caveats.join()).toContain('idle load dilutes');
    const run = JSON.parse(cli.newest('run.json'));
    expect([run.scenario.baseline, run.layout]).toEqual(['gate-only', 'turns']);
    expect(run.trials[0].candidate.servers).toMatchObject([{ gate: true }, { gate: true }]);

    const outside = writesOf('bench').filter(
      ({ requestURI }) => !/^\/api\/v1\/namespaces(\/shardbench-[0-9a-f]{8}-|$)/.test(requestURI),
    );
    expect([outside, writesOf('bench').length > 120]).toEqual([[], true]);
    await expectOnlyTheirsLeft();
    await cli.expectNothingLeft();
  });

  test('takes a baseline with the gate off; without /metrics, server figures are unavailable', async () => {
    const path = '/apis/rbac.authorization.k8s.io/v1/clusterroles/shardbench-preflight';
    const { rules } = await shared.admin.json<{ rules: object[] }>({ path });
    await shared.admin.bytes({
      method: 'PATCH',
      path,
      body: { rules: rules.filter((rule) => !('nonResourceURLs' in rule)) },
    });
    onTestFinished(async () => void (await shared.admin.bytes({ method: 'PATCH', path, body: { rules } })));

    const cli = sandbox();
    const { exitCode, report, stderr } = await cli.run(['baseline', ...(await on('bench', shared.off)), '--yes'], TINY);
    expect([exitCode, stderr]).toEqual([0, expect.stringContaining('may not read /metrics')]);
    expect(report.metrics['apiserver.cpu.steady'].baseline).toBeNull();
    expect(report.metrics.coverage.baseline.mean).toBe(1);
  });

  const startLongRun = async (cli: ReturnType<typeof sandbox>, until: string) => {
    const command = cli.start([
      'baseline',
      ...(await on('bench', shared.on)),
      '--yes',
      '--out',
      cli.out,
      ...set({ ...TINY, trials: 50 }),
    ]);
    await whenPrinted(command, until);
    return { command };
  };

  test('stops the load when writes begin to fail in the server, and cleans up', async () => {
    const cli = sandbox();
    const { command } = await startLongRun(cli, ': sync');
    await using deadEnd = await startBalancer([]);
    const path = '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations';
    const webhook = {
      name: 'down.example.com',
      clientConfig: { url: deadEnd.server },
      rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['pods'], operations: ['UPDATE'] }],
      sideEffects: 'None',
      admissionReviewVersions: ['v1'],
    };
    await shared.admin.bytes({ method: 'POST', path, body: { metadata: { name: 'down' }, webhooks: [webhook] } });
    onTestFinished(async () => void (await shared.admin.bytes({ method: 'DELETE', path: `${path}/down` })));
    const { exitCode, stdout } = await command;
    expect([exitCode, stdout]).toEqual([4, expect.stringMatching(/showed distress: 10 of the last.*HTTP 500/)]);
    await expectOnlyTheirsLeft();
  });

  test('after SIGKILL, clean deletes what the run had made', async () => {
    const cli = sandbox();
    const { command } = await startLongRun(cli, ': start');
    command.kill('SIGKILL');
    await command;
    expect(await list()).toHaveLength(220);
    expect((await cli.start(['clean'])).stdout).toContain('Removed the namespaces labelled');
    await expectOnlyTheirsLeft();
    await cli.expectNothingLeft();
  });

  test('the shipped policy keeps the bench user out of other namespaces, and its Pods off the nodes', async () => {
    const { signal } = new AbortController();
    const { endpoint } = await openContext(
      { kubeconfig: await shared.kubeconfig('bench', shared.on), context: 'test' },
      signal,
    );
    await using client = new KubeClient(endpoint);
    const remove = (path: string) => client.bytes({ method: 'DELETE', path, query: { dryRun: 'All' } });
    for (const path of [
      objectPath(NAMESPACES, { name: 'hot' }),
      objectPath(PODS, { namespace: 'hot', name: 'theirs-0' }),
      collectionPath(PODS, 'hot'),
    ]) {
      await expect(remove(path)).rejects.toThrow('may write only in namespaces named shardbench-');
    }
    await expect(createPod(client, 'shardbench-system', 'runnable')).rejects.toThrow(
      'only Pods that no scheduler takes',
    );
  });
});
