import { Bodies } from '../../churn/bodies.js';
import { createNamespaces } from '../../churn/namespaces.js';
import type { Workload } from '../../churn/workload.js';
import { hasCode } from '../../kube/api-error.js';
import type { KubeClient } from '../../kube/client.js';
import { discoverResources } from '../../kube/discovery.js';
import { collectionPath } from '../../kube/resource.js';
import { InputError } from '../../process/errors.js';
import { readSetup } from '../../scenario/manifests/setup.js';
import { readTemplate } from '../../scenario/manifests/template.js';
import type { Scenario } from '../../scenario/schema.js';
import { alsoSharded } from './also-sharded.js';
import { applyManifests } from './apply.js';
import { grantRights } from './rights.js';

/** Makes a cluster that the harness started ready for the run's objects. Returns notes on what was left out. */
export async function prepareForObjects(
  admin: KubeClient,
  scenario: Scenario,
  workload: Workload,
  signal: AbortSignal,
): Promise<string[]> {
  await createNamespaces(admin, workload.namespaces, signal);
  const [setup, template] = [await readSetup(scenario), await readTemplate(scenario)];
  const documents = [...setup, ...(template?.definition ? [template.definition] : [])];
  const notes = documents.length > 0 ? await applyManifests(admin, documents, signal) : [];
  if (scenario.controller.command) await grantRights(admin, { scenario, setup, resource: workload.resource }, signal);
  await alsoSharded(admin, scenario, signal);
  if (scenario.objects.template !== undefined) await rehearse(admin, workload, scenario.objects.template, signal);
  return [...new Set(notes)];
}

/** A refusal here is bad input. Later it would be saved with the run, and it may quote the object. */
async function rehearse(admin: KubeClient, workload: Workload, file: string, signal: AbortSignal): Promise<void> {
  const { apiVersion, kind, plural, namespaced } = workload.resource;
  const served = (await discoverResources(admin, signal)).filter((each) => each.kind === kind);
  if (
    !served.some((each) => each.apiVersion === apiVersion && each.plural === plural && each.namespaced === namespaced)
  ) {
    const others = served.length > 0 ? ` It has ${served.map((each) => each.apiVersion).join(', ')}.` : '';
    throw new InputError(`${file}: this cluster has no ${kind} in ${apiVersion}.${others}`);
  }
  const path = collectionPath(workload.resource, workload.namespaces[0]);
  for (const [index, manifest] of workload.manifests.entries()) {
    const body = new Bodies({ ...workload, manifests: [manifest] }, Math.random).create('rehearsal');
    await admin.bytes({ method: 'POST', path, query: { dryRun: 'All' }, body, signal }).catch((error: unknown) => {
      if (!hasCode(error, 400, 403, 405, 413, 422)) throw error;
      const which = workload.manifests.length > 1 ? `${kind} number ${index + 1}` : `the ${kind}`;
      throw new InputError(`${file}: the API server refuses a copy of ${which}. ${error.message}`);
    });
  }
}
