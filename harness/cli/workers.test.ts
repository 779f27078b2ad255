// The real CLI, API server, admission and Job controller. Only the scheduler and the kubelet are stood in for.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { openContext } from '../cluster/existing/context.js';
import { canRunPods, startStandInNode } from '../cluster/fixtures/node/stand-in-node.js';
import { startStandInEngine } from '../cluster/fixtures/stand-in-engine.js';
import { KubeClient } from '../kube/client.js';
import { objectPath, PODS } from '../kube/resource.js';
import { startClusterWithNodes, type Request } from './fixtures/cluster-with-nodes.js';
import { sandbox, set, TINY, whenPrinted } from './fixtures/run-cli.js';

const IN_PODS = ['--workers', 'kubernetes'];
const RBAC = '/apis/rbac.authorization.k8s.io/v1';
const CLOCK_ERROR_MS = -600_000;

const failed = (report) => Object.keys(report.checks).filter((name) => !report.checks[name].ok);
const isWorker = ({ metadata }, component: string, index: number) =>
  metadata.labels['app.kubernetes.io/component'] === component &&
  metadata.annotations['batch.kubernetes.io/job-completion-index'] === String(index);

describe('before any cluster is asked', () => {
  test.each([
    [['bench', 'smoke'], 'the local control plane has none. Add --cluster kind or'],
    [
      ['bench', '--cluster', 'kind', ...set({ 'controller.command': ['true'] })],
      'not supported with controller.command',
    ],
    [['capacity', '--cluster', 'kind'], 'is for bench, baseline and sharded. capacity overloads'],
    [['drill', '--cluster', 'kind'], 'is for bench, baseline and sharded. drill kills'],
    [['loadtest', 'throughput'], 'is for bench, baseline and sharded. loadtest runs'],
    [['bench', '--set', 'workers.resources.replica.limits.memory=2 GB'], 'such as 500m or 2Gi'],
  ])('%j is bad input', async (args, words) => {
    const { exitCode, stderr } = await sandbox().start([...args, ...IN_PODS, '--dry-run']);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining(words)]);
  });

  test("a dry run prints the manifests with the scenario's settings, and counts no Pod against this machine", async () => {
    const workers = {
      image: 'registry.example/node:22',
      imagePullSecrets: ['infra/registry'],
      nodeSelector: { pool: 'bench' },
      tolerations: [{ key: 'bench', operator: 'Exists' }],
      resources: { replica: { limits: { memory: '1Gi' } } },
    };
    const args = ['bench', 'envelope', '--cluster', 'existing', '--dry-run', ...set({ workers, replicas: 16 })];
    const { stdout } = await sandbox().start([...args, ...IN_PODS]);
    const [, ...manifests] = parseAllDocuments(stdout).map((document) => document.toJS());
    expect(manifests.at(-1).spec).toMatchObject({
      completionMode: 'Indexed',
      parallelism: 16,
      activeDeadlineSeconds: expect.any(Number),
      ttlSecondsAfterFinished: expect.any(Number),
      template: {
        spec: {
          nodeSelector: workers.nodeSelector,
          tolerations: workers.tolerations,
          imagePullSecrets: [{ name: 'infra.registry' }],
          containers: [{ image: workers.image, resources: { requests: { cpu: '500m', memory: '1Gi' } } }],
        },
      },
    });
    expect(manifests.filter(({ kind }) => kind === 'Secret')).toMatchObject([
      { stringData: { token: '(random, and made for each run)' } },
      { metadata: { name: 'infra.registry' }, data: {} },
    ]);
    expect(stdout).toMatch(/Expected memory: about \d+ MB/);
    expect((await sandbox().start(args)).stdout).toMatch(/Expected memory: about [\d.]+ GB/);
  });
});

describe.runIf(canRunPods)('on an existing cluster', () => {
  let shared: Awaited<ReturnType<typeof startClusterWithNodes>>;
  let existing: string[];
  beforeAll(async () => {
    shared = await startClusterWithNodes();
    existing = [
      '--cluster',
      'existing',
      '--context',
      'test',
      '--yes',
      '--kubeconfig',
      await shared.kubeconfig('workers'),
    ];
  });
  afterAll(() => shared[Symbol.asyncDispose]());
  afterEach(async () => {
    shared.node.meddling = {};
    await vi.waitFor(() => expect(shared.node.running()).toEqual([]), 10_000);
  });

  const post = (path: string, body: object, query = {}) => shared.admin.json({ method: 'POST', path, body, query });
  const namesAt = async (path: string) =>
    (await shared.admin.json<{ items: { metadata }[] }>({ path })).items.map(({ metadata }) => metadata.name);
  const runningPod = (component: string, index = 0) =>
    vi.waitUntil(() => shared.node.running().find(({ pod }) => isWorker(pod, component, index)), 30_000);

  /** The requests from one scrape to the next, which is what a window's CPU figure covers. */
  function betweenScrapes(requests: Request[]): Request[][] {
    const windows: Request[][] = [[]];
    for (const request of requests) {
      if (request.requestURI === '/metrics') windows.push([]);
      else windows.at(-1)!.push(request);
    }
    return windows;
  }

  test('names the rights that a user lacks, and writes nothing', async () => {
    const args = ['baseline', ...existing.slice(0, -1), await shared.kubeconfig('bench'), ...IN_PODS];
    const { exitCode, stderr } = await sandbox().run(args, { ...TINY, 'workers.imagePullSecrets': ['infra/registry'] });
    expect(exitCode).toBe(5);
    expect(stderr.replace(/\s+/g, ' ')).toMatch(
      /may not create, delete jobs.batch; nor get pods; nor create pods\/proxy.*nor get secrets infra\/registry.*workers.yaml/,
    );
    expect(await namesAt('/api/v1/namespaces')).not.toContainEqual(expect.stringMatching(/^shardbench-\w{8}-/));
  });

  test('a comparison with two writers, one on a wrong clock, matches a local one in bytes and coverage', async () => {
    const settings = { ...TINY, 'churn.writers': 2, steadySeconds: 2, 'wire.gzip': false };
    shared.node.meddling.clockErrorMs = (pod) => (isWorker(pod, 'writer', 1) ? CLOCK_ERROR_MS : 0);
    const cli = sandbox();
    const logged = shared.requests().length;
    const { report, stderr } = await cli.run(['bench', ...existing, ...IN_PODS], settings);
    const requests = shared.requests().slice(logged);
    expect(failed(report), stderr).toEqual([]);
    expect(cli.newest('report.md')).toContain(
      `Pods of Kubernetes Jobs in the cluster, on 2 nodes, with Node ${process.version}`,
    );
    const [{ baseline, candidate }] = JSON.parse(cli.newest('run.json')).trials;
    await cli.expectNothingLeft();

    const { report: local } = await sandbox().run(['bench', ...existing], settings);
    for (const role of ['baseline', 'candidate']) {
      const ofLocal = (metric: string) => report.metrics[metric][role].mean / local.metrics[metric][role].mean;
      expect(ofLocal('network.bytes.sync')).toBeCloseTo(1, 1);
      expect(Math.abs(ofLocal('network.bytes.steady') - 1)).toBeLessThan(0.1);
      // The storms' windows differ in length, but each holds the whole list again.
      const { 'network.bytes.storm': storm, 'network.bytes.sync': sync } = report.metrics;
      expect(storm[role].mean / sync[role].mean).toBeGreaterThan(0.9);
      expect([report.metrics.coverage[role].mean, ofLocal('coverage')]).toEqual([1, 1]);
      // The Pods' own readings.
      for (const metric of ['controller.cpu.steady', 'informer.memory.settled', 'informer.memory.peak']) {
        expect(report.metrics[metric][role].mean).toBeGreaterThan(0);
      }
      expect(report.metrics['event.lag.p99'][role].mean).toBeLessThan(10);
    }
    expect(candidate.clocks.largestOffsetSeconds).toBeCloseTo(-CLOCK_ERROR_MS / 1000, 0);

    // Each account did its own job and no other, and the user did none of the load.
    const verbsOf = (user: RegExp) => new Set(requests.filter((each) => user.test(each.user)).map(({ verb }) => verb));
    expect(verbsOf(/-workers:writer$/)).toEqual(new Set(['create', 'patch', 'delete']));
    expect(verbsOf(/-workers:replica$/)).toEqual(new Set(['get', 'list', 'watch']));
    expect([...verbsOf(/^workers$/)].filter((verb) => ['patch', 'watch'].includes(verb))).toEqual([]);
    // The seeding writer; then for each arm two writers, the lister, two replicas and a restarted one.
    expect(shared.node.started.map(({ exitCode }) => exitCode)).toEqual(Array(13).fill(137));

    // One arm is enough: where a stall makes a reading late, a window rightly starts from an earlier one.
    const quiet = betweenScrapes(requests).filter(
      (window) => !window.some((each) => each.requestURI.includes('/proxy/')),
    );
    const counts = (matches: (request: Request) => boolean) => quiet.map((window) => window.filter(matches).length);
    expect(counts(({ user }) => user.endsWith(':writer'))).toContain(baseline.steady.writes.planned);
    expect(counts(({ requestURI }) => /[?&]resourceVersion=1&/.test(requestURI))).toContain(TINY.replicas);
  });

  test('light watchers and a bystander run as Jobs, on a wrong clock, with a copied pull secret', async () => {
    const secret = { type: 'kubernetes.io/dockerconfigjson', data: { '.dockerconfigjson': btoa('{"auths":{}}') } };
    await post('/api/v1/namespaces/default/secrets', { metadata: { name: 'registry' }, ...secret });
    await post(`${RBAC}/namespaces/default/roles`, {
      metadata: { name: 'pull' },
      rules: [{ apiGroups: [''], resources: ['secrets'], resourceNames: ['registry'], verbs: ['get'] }],
    });
    await post(`${RBAC}/namespaces/default/rolebindings`, {
      metadata: { name: 'pull' },
      roleRef: { kind: 'Role', name: 'pull' },
      subjects: [{ kind: 'User', name: 'workers' }],
    });
    const copies: unknown[] = [];
    shared.node.meddling = {
      // Ahead, since a lag that came out negative would pass for a short one.
      clockErrorMs: (pod) => (isWorker(pod, 'light-watchers', 0) ? -CLOCK_ERROR_MS : 0),
      async beforeStart({ metadata, spec }) {
        const path = `/api/v1/namespaces/${metadata.namespace}/secrets/${spec.imagePullSecrets[0].name}`;
        copies.push(await shared.admin.json({ path }));
      },
    };
    const cli = sandbox();
    const { exitCode, report, stderr } = await cli.run(['baseline', ...existing, ...IN_PODS], {
      ...TINY,
      replicas: 12,
      controller: { mode: 'light', encoding: 'protobuf' },
      limits: { 'bystander.lag.p99': { max: 10 } },
      workers: { nodeSelector: { pool: 'bench' }, imagePullSecrets: ['default/registry'] },
    });
    expect([exitCode, failed(report)], stderr).toEqual([0, []]);
    expect(copies).toMatchObject(Array(5).fill(secret));
    expect(report.metrics['controller.cpu.steady'].baseline).toBeNull();
    for (const metric of ['event.lag.p99', 'bystander.lag.p99', 'storm.recovery', 'restart.recovery']) {
      expect(report.metrics[metric].baseline.mean).toBeGreaterThan(0);
      expect(report.metrics[metric].baseline.mean).toBeLessThan(30);
    }

    // `sharded` runs its workers where the baseline did, or not at all.
    expect((await cli.run(['sharded', '--dry-run'])).report.manifests.at(-1).kind).toBe('Job');
    const elsewhere = await cli.run(['sharded', ...existing, '--workers', 'local']);
    expect([elsewhere.exitCode, elsewhere.stderr]).toEqual([2, expect.stringContaining('Node.js from docker.io')]);
  });

  /** A run that will not end by itself. */
  function startRun(settings = {}) {
    const cli = sandbox();
    const endless = { ...TINY, 'objects.namespaces': 1, steadySeconds: 0.5, trials: 200, 'workers.patienceSeconds': 1 };
    const command = cli.start([
      'baseline',
      ...existing,
      ...IN_PODS,
      '--out',
      cli.out,
      ...set({ ...endless, ...settings }),
    ]);
    const expectEnd = async (exitCode: number, reason: RegExp) => {
      const { exitCode: actual, stderr } = await command;
      const { ending } = JSON.parse(cli.newest('run.json'));
      expect([actual, ending.reason], stderr).toEqual([exitCode, expect.stringMatching(reason)]);
    };
    return { cli, command, expectEnd };
  }
  // Enough to be seeding for minutes.
  const SEEDING = { 'objects.count': 20_000 };

  test("an unschedulable Pod, an image that cannot be pulled and a Job's deadline each end a run", async () => {
    await Promise.all([
      startRun({ 'workers.nodeSelector': { pool: 'other' } }).expectEnd(
        5,
        /cannot be scheduled \(Unschedulable\): 0\/2/,
      ),
      startRun({ 'workers.image': 'registry.example/absent' }).expectEnd(5, /cannot pull its image \(ErrImagePull\)/),
      // On a slow machine it comes before the worker has started.
      startRun({ ...SEEDING, 'workers.deadlineSeconds': 3 }).expectEnd(expect.toBeOneOf([4, 5]), /deadline of 3 s/),
    ]);
  });

  test('the namespace enforces the restricted level, and a refusal by a quota ends the run', async () => {
    let privileged: unknown;
    shared.node.meddling.beforeStart = async ({ metadata: { namespace } }) => {
      const home = `/api/v1/namespaces/${namespace}`;
      const plain = { metadata: { name: 'plain' }, spec: { containers: [{ name: 'c', image: 'i' }] } };
      privileged = await post(`${home}/pods`, plain, { dryRun: 'All' }).catch(String);
      const hard = { pods: '0' };
      await post(`${home}/resourcequotas`, { metadata: { name: 'none' }, spec: { hard } });
      const body = { status: { hard, used: hard } };
      await shared.admin.bytes({ method: 'PATCH', path: `${home}/resourcequotas/none/status`, body });
    };
    await startRun().expectEnd(5, /refuses their Pods: .*exceeded quota: none/);
    expect(privileged).toContain('violates PodSecurity "restricted');
  });

  /** Resolves once the Pod has been seen to write. */
  async function whileSeeding() {
    const logged = shared.requests().length;
    const run = startRun(SEEDING);
    const isWrite = ({ user }: Request) => user.endsWith('-workers:writer');
    await vi.waitUntil(() => shared.requests().slice(logged).some(isWrite), { timeout: 30_000, interval: 300 });
    return { ...run, writer: await runningPod('writer') };
  }

  test('an eviction ends the run', async () => {
    const { writer, expectEnd } = await whileSeeding();
    const { name, namespace } = writer.pod.metadata;
    const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name, namespace } };
    await post(`${objectPath(PODS, writer.pod.metadata)}/eviction`, eviction);
    await expectEnd(4, /the writer \(Pod writer-.* on node-\d\) was evicted \(EvictionByEvictionAPI\)/);
  });

  test('a replica that runs out of memory ends the run, though no call to it is open', async () => {
    const { command, expectEnd } = startRun({ steadySeconds: 3 });
    await whenPrinted(command, 'steady churn');
    const replica = await runningPod('replica', 1);
    replica.reason = 'OOMKilled';
    replica.container.signal('SIGKILL');
    await expectEnd(4, /replica 1 of gate-only \(Pod replica-\w+-1-.*ran out of memory \(OOMKilled\)/);
  });

  test("the shipped policy keeps the user's new rights to the run", async () => {
    const choice = { kubeconfig: existing.at(-1), context: 'test' };
    await using user = new KubeClient((await openContext(choice, new AbortController().signal)).endpoint);
    const tryTo = (path: string, body: object) => user.bytes({ method: 'POST', path, body });
    await expect(tryTo('/api/v1/namespaces/default/pods/theirs/proxy/', {})).rejects.toThrow(
      "only in a workers' namespace",
    );
    const binding = {
      metadata: { name: 'shardbench-more' },
      roleRef: { kind: 'ClusterRole', name: 'shardbench-bench' },
      subjects: [{ kind: 'User', name: 'someone' }],
    };
    await expect(tryTo(`${RBAC}/clusterrolebindings`, binding)).rejects.toThrow("may bind only a run's roles");
  });

  test("the shipped policy also binds the workers' accounts, to which the user can pass those rights", async () => {
    const home = 'shardbench-unrestricted';
    const account = 'system:serviceaccount:shardbench-0123abcd-workers:writer';
    await post('/api/v1/namespaces', { metadata: { name: home } });
    await post(`${RBAC}/namespaces/${home}/rolebindings`, {
      metadata: { name: 'passed-on' },
      roleRef: { kind: 'ClusterRole', name: 'shardbench-workers' },
      subjects: [{ kind: 'User', name: account }],
    });
    await using writer = shared.actingAs(account);
    const spec = { template: { spec: { restartPolicy: 'Never', containers: [{ name: 'c', image: 'i' }] } } };
    const path = `/apis/batch/v1/namespaces/${home}/jobs`;
    const tryJob = () =>
      writer.bytes({ method: 'POST', path, query: { dryRun: 'All' }, body: { metadata: { name: 'j' }, spec } });
    // The binding takes a moment to count.
    await vi.waitFor(() => expect(tryJob()).rejects.toThrow("only in a workers' namespace"), 10_000);
  });

  test('when the coordinator is killed the load stops, and after clean nothing of any run is left', async () => {
    const { cli, command, writer } = await whileSeeding();
    command.kill('SIGKILL');
    await command;
    await vi.waitFor(() => expect(writer.exitCode).toBe(137), 10_000);
    expect((await cli.start(['clean'])).stdout).toContain('Removed the namespaces labelled');
    await cli.expectNothingLeft();

    const paths = ['/api/v1/namespaces', `${RBAC}/clusterroles`, `${RBAC}/clusterrolebindings`];
    const left = async () =>
      (await Promise.all(paths.map(namesAt))).flat().filter((name) => /^shardbench-\w{8}-/.test(name));
    await vi.waitFor(async () => expect(await left()).toEqual([]), { timeout: 120_000, interval: 500 });
  });
});

test.runIf(canRunPods)("on kind, where the replicas also see the workers' own Pods, the audit holds", async () => {
  await using engine = await startStandInEngine();
  const cli = sandbox();
  const run = cli.run(['baseline', '--cluster', 'kind', ...IN_PODS], TINY, { ...engine.env, TMPDIR: cli.temp });
  const [{ cluster }] = await engine.waitForContainers();
  const candidates = () => readdirSync(cli.temp).map((folder) => join(cli.temp, folder, `${cluster}.kubeconfig`));
  const kubeconfig = await vi.waitUntil(() => candidates().find(existsSync), { timeout: 60_000, interval: 500 });
  await using node = await startStandInNode(kubeconfig, `kind-${cluster}`);

  const { exitCode, report, stderr } = await run;
  expect([exitCode, failed(report), node.started.length], stderr).toEqual([0, [], 6]);
  expect(report.metrics.coverage.baseline.mean).toBe(1);
});
