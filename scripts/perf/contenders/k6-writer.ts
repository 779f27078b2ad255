// The same requests as the writer's, with replies discarded, which is the least that k6 can do.
import exec from 'k6/execution';
import http from 'k6/http';
import type { WriterJob } from '../writers.js';

const { server, token, type, ratePerSecond, workload, inventory } = JSON.parse(open(__ENV.JOB ?? '')) as WriterJob;
const IN_FLIGHT = 16;

export const options = {
  discardResponseBodies: true,
  scenarios: {
    writes: ratePerSecond
      ? { executor: 'constant-arrival-rate', rate: ratePerSecond, preAllocatedVUs: IN_FLIGHT, duration: '60s' }
      : { executor: 'constant-vus', vus: IN_FLIGHT, duration: '60s' },
  },
  thresholds: { http_req_failed: [{ threshold: 'rate==0', abortOnFail: true }] },
};

const parameters = {
  // One name for all URLs, or k6 would keep a time series for each.
  tags: { name: type },
  headers: {
    authorization: `Bearer ${token}`,
    accept: 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1',
    'content-type': type === 'create' ? 'application/json' : 'application/merge-patch+json',
  },
};
const pods = workload.manifests.map((pod) =>
  JSON.stringify({ ...pod, metadata: { ...pod.metadata, generateName: 'k6-' } }).replaceAll(
    '<shardbench-unique>',
    'a'.repeat(32),
  ),
);

export default function write(): void {
  const iteration = exec.scenario.iterationInTest;
  const { namespace = '', name = '' } = inventory.objects[iteration % inventory.objects.length] ?? {};
  const url = `${server}/api/v1/namespaces/${namespace}/pods`;
  if (type === 'create') http.post(url, pods[iteration % pods.length], parameters);
  else http.patch(`${url}/${name}`, `{"metadata":{"annotations":{"k6":"${Date.now()}"}}}`, parameters);
}
