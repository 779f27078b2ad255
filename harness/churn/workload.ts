import { PODS, type Resource } from '../kube/resource.js';
import type { Scenario } from '../scenario/schema.js';
import type { Manifest } from './manifest.js';
import { spreadNamespaces } from './namespaces.js';
import { podManifests } from './pod.js';
import type { Restraint } from './restraint.js';

/** What a run writes. It is plain data, so that it can be sent to a worker. */
export interface Workload {
  resource: Resource;
  namespaces: string[];
  /** Each new object is a copy of one of these. */
  manifests: Manifest[];
  mix: Scenario['churn']['mix'];
  patch: Scenario['churn']['patch'];
  /** These two are set on a cluster that others use too. The selector matches the run's objects and no others. */
  labelSelector?: string | undefined;
  restraint?: Restraint | undefined;
}

export function workloadOf({ objects, churn }: Pick<Scenario, 'objects' | 'churn'>): Workload {
  const { namespaces } = objects;
  return {
    resource: PODS,
    namespaces: Array.isArray(namespaces) ? namespaces : spreadNamespaces(namespaces, 'shardbench'),
    manifests: podManifests(objects.size),
    mix: churn.mix,
    patch: churn.patch,
  };
}
