import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { never, writerOver } from '../../churn/fixtures/seeded.js';
import { UNUSED_SCHEDULER } from '../../churn/pod.js';
import { loadWorkload } from '../../churn/workload.js';
import { startTestCluster } from '../../cluster/fixtures/local-cluster.js';
import { KubeClient } from '../../kube/client.js';
import { discoverResources } from '../../kube/discovery.js';
import { objectPath } from '../../kube/resource.js';
import { InputError } from '../../process/errors.js';
import { resourceOf } from '../../scenario/manifests/resource-of.js';
import { scenarioSchema } from '../../scenario/schema.js';
import { prepareForObjects } from './prepare.js';

let cluster, admin;
beforeAll(async () => {
  cluster = await startTestCluster();
  admin = new KubeClient(cluster.admin);
});
afterAll(async () => {
  await admin[Symbol.asyncDispose]();
  await cluster[Symbol.asyncDispose]();
});

async function prepare(object, settings = {}) {
  const template = join(cluster.workspace.directory, 'template.json');
  writeFileSync(template, JSON.stringify(object));
  const scenario = scenarioSchema.parse({ objects: { template, namespaces: 1 }, ...settings });
  const workload = await loadWorkload(scenario);
  await prepareForObjects(admin, scenario, workload, never);
  return workload;
}

/** Two, so that anything which only one object may hold would clash. */
async function storedCopy(object) {
  const workload = await prepare(object);
  const writer = await writerOver([admin], workload);
  await writer.burst('create', 2);
  return admin.json({ path: objectPath(workload.resource, writer.writes[0]!) });
}

const podSpec = { nodeName: 'node-1', containers: [{ name: 'main', image: 'web' }] };

test('a copy of a running Pod can never be scheduled', async () => {
  const { spec } = await storedCopy({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { annotations: { 'kubernetes.io/config.mirror': 'abc' } },
    spec: { ...podSpec, priority: 9, priorityClassName: 'high', ephemeralContainers: [{ name: 'debug', image: 'sh' }] },
  });
  expect(spec).toMatchObject({ schedulerName: UNUSED_SCHEDULER, automountServiceAccountToken: false });
  expect(spec.nodeName).toBeUndefined();
});

test('copies of a Job and of a load balancer start nothing and do not clash', async () => {
  const labels = { 'batch.kubernetes.io/controller-uid': 'old', 'job-name': 'old' };
  const template = { metadata: { labels }, spec: { ...podSpec, restartPolicy: 'Never' } };
  const job = await storedCopy({
    apiVersion: 'batch/v1',
    kind: 'Job',
    spec: { selector: { matchLabels: labels }, template },
  });
  expect(job.spec).toMatchObject({ suspend: true, template: { spec: { schedulerName: UNUSED_SCHEDULER } } });

  const ports = [{ port: 80, nodePort: 30080 }];
  const spec = { type: 'LoadBalancer', clusterIP: '10.0.0.9', externalTrafficPolicy: 'Local', ports };
  expect((await storedCopy({ apiVersion: 'v1', kind: 'Service', spec })).spec.type).toBe('ClusterIP');
});

test('an object that the server refuses is bad input', async () => {
  const error = await prepare({ apiVersion: 'v1', kind: 'Pod', spec: {} }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain('spec.containers: Required value');
  await expect(prepare({ apiVersion: 'batch/v1beta1', kind: 'CronJob' })).rejects.toThrow('It has batch/v1.');
});

test("every built-in kind's plural and scope agree with the server's", async () => {
  const checked = (await discoverResources(admin, never)).flatMap(({ verbs, aliases, ...resource }) => {
    if (!verbs.includes('watch')) return [];
    try {
      return [[resourceOf({ object: { ...resource, metadata: {} }, place: '' }, undefined), resource]];
    } catch (error) {
      expect(error.message).toContain('configures the API server');
      return [];
    }
  });
  expect(checked.length).toBeGreaterThan(40);
  for (const [ours, theirs] of checked) expect(ours).toEqual(theirs);
});

test("hot objects take their share of updates, and the cluster's own objects take none", async () => {
  const churn = { hot: { objects: 2, share: 0.8 } };
  const workload = await prepare({ apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole' }, { churn });
  await (await writerOver([admin], workload)).burst('create', 40);
  const writer = await writerOver([admin], workload);
  await writer.burst('update', 300);
  const names = writer.writes.map(({ name }) => name);
  expect(names.filter((name) => !name.startsWith('load-'))).toEqual([]);
  const counts = [...new Set(names)].map((name) => names.filter((each) => each === name).length).sort((a, b) => b - a);
  expect((counts[0] + counts[1]) / 300).toBeCloseTo(0.8, 0.5);
});
