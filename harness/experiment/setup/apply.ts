import { createNamespaces } from '../../churn/namespaces.js';
import { retryUntil } from '../../cluster/readiness.js';
import { ApiError } from '../../kube/api-error.js';
import type { KubeClient } from '../../kube/client.js';
import { discoverResources } from '../../kube/discovery.js';
import { objectPath, type Resource } from '../../kube/resource.js';
import { InputError } from '../../process/errors.js';
import type { ManifestDocument, WrittenObject } from '../../scenario/manifests/documents.js';
import { isDefinition } from '../../scenario/manifests/resource-of.js';

const SKIPPED: [kinds: RegExp, reason: string][] = [
  [/^((Mutating|Validating)WebhookConfiguration|APIService)$/, 'the API server could not reach the webhook or service'],
  [/^(Pod|Deployment|ReplicaSet|StatefulSet|DaemonSet|Job|CronJob)$/, 'shardbench starts the controller itself'],
];

/** Definitions first, and then all else that can work here. Returns a note on each thing that was left out. */
export async function applyManifests(
  client: KubeClient,
  documents: ManifestDocument[],
  signal: AbortSignal,
): Promise<string[]> {
  const notes: string[] = [];
  for (const group of [documents.filter(isDefinition), documents.filter((each) => !isDefinition(each))]) {
    const served = await discoverResources(client, signal);
    for (const { object, place } of group) {
      const { apiVersion, kind, metadata } = object;
      const resource = served.find((each) => each.apiVersion === apiVersion && each.kind === kind);
      const skipped = SKIPPED.find(([kinds]) => kinds.test(kind))?.[1];
      if (skipped !== undefined || !resource) {
        notes.push(
          `${kind} ${metadata.name ?? ''} was skipped: ${skipped ?? `this cluster has no ${apiVersion} ${kind}`}.`,
        );
      } else if (isDefinition({ object, place })) {
        notes.push(...(await define(client, resource, { object, place }, signal)));
      } else {
        await apply(client, resource, { object, place }, signal);
      }
    }
  }
  return notes;
}

interface DefinitionSpec {
  group: string;
  names: { plural: string };
  versions: { served: boolean }[];
  conversion?: { strategy?: string };
}

async function define(
  client: KubeClient,
  resource: Resource,
  { object, place }: ManifestDocument,
  signal: AbortSignal,
): Promise<string[]> {
  const { conversion, ...spec } = (object.spec ?? {}) as DefinitionSpec;
  await apply(client, resource, { object: { ...object, spec }, place }, signal);
  const name = `${spec.names.plural}.${spec.group}`;
  const isServed = async (): Promise<void> => {
    const served = await discoverResources(client, signal);
    const found = served.some(
      (each) => each.plural === spec.names.plural && each.apiVersion.startsWith(`${spec.group}/`),
    );
    if (!found) throw new Error('discovery does not list it');
  };
  if (spec.versions.some(({ served }) => served)) await retryUntil(`${name} to be served`, isServed, signal, 30);
  return conversion?.strategy === 'Webhook' ? [`The conversion webhook of ${name} was left out.`] : [];
}

async function apply(
  client: KubeClient,
  resource: Resource,
  { object, place }: ManifestDocument,
  signal: AbortSignal,
): Promise<void> {
  const { name, labels, annotations } = object.metadata;
  if (!name) throw new InputError(`${place}: this ${object.kind} has no metadata.name.`);
  const namespace = resource.namespaced ? (object.metadata.namespace ?? 'default') : undefined;
  if (namespace) await createNamespaces(client, [namespace], signal);
  const { status, ...content } = object;
  const body: WrittenObject = { ...content, metadata: { name, namespace, labels, annotations } };
  try {
    await client.bytes({
      method: 'PATCH',
      path: objectPath(resource, { namespace, name }),
      query: { fieldManager: 'shardbench', force: true },
      contentType: 'application/apply-patch+yaml',
      body,
      signal,
    });
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    throw new InputError(`${place}: the API server refused ${object.kind} ${name}. ${error.message}`);
  }
}
