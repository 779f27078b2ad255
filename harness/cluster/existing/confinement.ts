// Keeps a run to namespaces and a label that nothing else in the cluster has.
import { randomBytes } from 'node:crypto';
import { restraintFor } from '../../churn/restraint.js';
import type { Workload } from '../../churn/workload.js';
import { InputError } from '../../process/errors.js';
import type { Scenario } from '../../scenario/schema.js';
import { ringPosition } from '../../sharding/hash.js';
import { equalRangeIndex } from '../../sharding/ranges.js';

export const RUN_LABEL = 'shardbench.io/run';

const MAX_NAME_LENGTH = 63;

export function newRunId(): string {
  return randomBytes(4).toString('hex');
}

/** For workers that run as Pods. It has the run's label, and so is deleted with the others. */
export function workersNamespace(runId: string): string {
  return `shardbench-${runId}-workers`;
}

export function confine(workload: Workload, runId: string, { replicas, churn }: Scenario): Workload {
  const { resource, namespaces, manifests } = workload;
  if (!resource.namespaced) {
    throw new InputError(
      `${resource.kind} is cluster-scoped, and on an existing cluster a run writes only in its own namespaces. Use --cluster local.`,
    );
  }
  return {
    ...workload,
    namespaces: namespaces.map((name, index) => ownName(name, `shardbench-${runId}-${index}`, replicas)),
    manifests: manifests.map(({ metadata, ...rest }) => ({
      ...rest,
      metadata: { ...metadata, labels: { ...metadata.labels, [RUN_LABEL]: runId } },
    })),
    labelSelector: `${RUN_LABEL}=${runId}`,
    restraint: restraintFor(churn.rate),
  };
}

/** A name in the same shard as the scenario's, so that the namespace key splits the load as the scenario says. */
function ownName(name: string, prefix: string, replicas: number): string {
  const shardOf = (text: string): number => equalRangeIndex(ringPosition(text), replicas);
  const shard = shardOf(name);
  for (let salt = 0; ; salt++) {
    const candidate = `${prefix}-${salt.toString(36)}-${name}`.slice(0, MAX_NAME_LENGTH).replace(/-+$/, '');
    if (shardOf(candidate) === shard) return candidate;
  }
}
