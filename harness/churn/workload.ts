import { PODS, type Resource } from '../kube/resource.js';
import { readTemplate } from '../scenario/manifests/template.js';
import type { Scenario } from '../scenario/schema.js';
import { harmless } from './harmless.js';
import type { Manifest } from './manifest.js';
import { spreadNamespaces } from './namespaces.js';
import { podManifests } from './pod.js';
import type { Restraint } from './restraint.js';

/** What a run writes. It is plain data, so that it can be sent to a worker. */
export interface Workload {
  resource: Resource;
  namespaces: string[];
  /** One for each namespace. Without them, objects are spread evenly. */
  namespaceWeights?: number[] | undefined;
  /** Each new object is a copy of one of these. */
  manifests: Manifest[];
  mix: Scenario['churn']['mix'];
  patch: Scenario['churn']['patch'];
  hot?: Scenario['churn']['hot'];
  /** These two are set on a cluster that others use too. The selector matches the run's objects and no others. */
  labelSelector?: string | undefined;
  restraint?: Restraint | undefined;
}

/** Copies of the scenario's template, or else the built-in Pods. */
export async function loadWorkload(scenario: Scenario): Promise<Workload> {
  const template = await readTemplate(scenario);
  if (!template) return workloadOf(scenario);
  const { resource, objects } = template;
  return {
    ...workloadOf(scenario),
    ...(!resource.namespaced && { namespaces: [], namespaceWeights: undefined }),
    resource,
    manifests: objects.map(harmless),
  };
}

export function workloadOf({ objects, churn }: Pick<Scenario, 'objects' | 'churn'>): Workload {
  return {
    resource: PODS,
    ...namespacesOf(objects.namespaces),
    manifests: podManifests(objects.size),
    mix: churn.mix,
    patch: churn.patch,
    hot: churn.hot,
  };
}

function namespacesOf(setting: Scenario['objects']['namespaces']): Pick<Workload, 'namespaces' | 'namespaceWeights'> {
  if (typeof setting === 'number') return { namespaces: spreadNamespaces(setting, 'shardbench') };
  if (Array.isArray(setting)) return { namespaces: setting };
  return { namespaces: Object.keys(setting), namespaceWeights: Object.values(setting) };
}
