// Makes a user's object one that can be created thousands of times, and from which no container can start.
import type { Manifest } from './manifest.js';
import { UNUSED_SCHEDULER } from './pod.js';

type Fields = Record<string, unknown>;

// Refused on a create, or in a cluster that lacks the class or account that they name.
const POD_FIELDS = [
  ...['ephemeralContainers', 'priority', 'priorityClassName', 'preemptionPolicy', 'runtimeClassName', 'overhead'],
  ...['serviceAccount', 'serviceAccountName'],
];
// Addresses and ports that only one Service can hold, and whatever would order a cloud's load balancer.
const SERVICE_FIELDS = [
  ...['type', 'clusterIPs', 'ipFamilies', 'ipFamilyPolicy', 'externalIPs', 'externalTrafficPolicy'],
  ...['healthCheckNodePort', 'allocateLoadBalancerNodePorts'],
  ...['loadBalancerIP', 'loadBalancerClass', 'loadBalancerSourceRanges'],
];
// They tie an object to one node, volume, Job or ReplicaSet.
const BINDING_KEY =
  /^(kubernetes\.io\/config\.|pv\.kubernetes\.io\/|(batch\.kubernetes\.io\/)?(controller-uid|job-name)$)/;

const scaledToZero = (spec: Fields): Fields => ({ ...spec, replicas: 0 });

const SPECS: Record<string, (spec: Fields) => Fields> = {
  'v1 Pod': (spec) => ({ ...without(spec, POD_FIELDS), automountServiceAccountToken: false }),
  'v1 Service': (spec) => (spec.type === 'ExternalName' ? spec : headless(spec)),
  // The empty class keeps a provisioner from making a disk.
  'v1 PersistentVolumeClaim': (spec) => ({ ...without(spec, ['volumeName']), storageClassName: '' }),
  'v1 ReplicationController': scaledToZero,
  'apps/v1 Deployment': scaledToZero,
  'apps/v1 ReplicaSet': scaledToZero,
  'apps/v1 StatefulSet': scaledToZero,
  'batch/v1 Job': (spec) => ({ ...without(spec, ['selector', 'manualSelector']), suspend: true }),
  'batch/v1 CronJob': (spec) => ({ ...spec, suspend: true }),
};

export function harmless(manifest: Manifest): Manifest {
  const copy = JSON.parse(JSON.stringify(manifest), unbound) as Manifest;
  const adjust = SPECS[`${copy.apiVersion} ${copy.kind}`];
  return adjust && isFields(copy.spec) ? { ...copy, spec: adjust(copy.spec) } : copy;
}

/** Reaches Pod specs at any depth, so also those in a workload's or a custom resource's template. */
function unbound(key: string, value: unknown): unknown {
  if (!isFields(value)) return value;
  if (Array.isArray(value.containers)) return { ...without(value, ['nodeName']), schedulerName: UNUSED_SCHEDULER };
  if (key !== 'labels' && key !== 'annotations') return value;
  const bindings = Object.keys(value).filter((name) => BINDING_KEY.test(name));
  return without(value, bindings);
}

function headless(spec: Fields): Fields {
  const ports = Array.isArray(spec.ports) ? spec.ports.filter(isFields) : [];
  return {
    ...without(spec, SERVICE_FIELDS),
    clusterIP: 'None',
    ports: ports.map((port) => without(port, ['nodePort'])),
  };
}

function without(fields: Fields, names: string[]): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => !names.includes(name)));
}

function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
