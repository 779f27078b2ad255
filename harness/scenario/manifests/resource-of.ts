// A run needs its resource before any server is up. Discovery confirms the answer once one is.
import { z } from 'zod';
import { apiGroup, type Resource } from '../../kube/resource.js';
import { InputError } from '../../process/errors.js';
import type { ManifestDocument, WrittenObject } from './documents.js';

const BUILT_IN_GROUP =
  /^(|apps|autoscaling|batch|policy|(admissionregistration|apiextensions|apiregistration|certificates|coordination|discovery|events|flowcontrol\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage|storagemigration)\.k8s\.io)$/;
const CLUSTER_SCOPED =
  /^(Node|PersistentVolume|Cluster\w+|\w+Class|CSI(Driver|Node)|VolumeAttachment|CertificateSigningRequest|ResourceSlice|IPAddress|ServiceCIDR|DeviceTaintRule)$/;
// Thousands of these would change how the server itself behaves, or could never be deleted.
const CONFIGURES_THE_SERVER =
  /^(Namespace|CustomResourceDefinition|APIService|FlowSchema|StorageVersionMigration|\w+Configuration|\w+AdmissionPolicy\w*)$/;

const definitionSchema = z.object({
  group: z.string(),
  scope: z.enum(['Namespaced', 'Cluster']),
  names: z.object({ kind: z.string(), plural: z.string() }),
  versions: z.array(z.object({ name: z.string(), served: z.boolean() })),
});

export function isDefinition({ object }: ManifestDocument): boolean {
  return object.kind === 'CustomResourceDefinition';
}

export function definitionOf(object: WrittenObject, definitions: ManifestDocument[]): ManifestDocument | undefined {
  return definitions.find((definition) => {
    const { group, names } = specOf(definition);
    return group === apiGroup(object) && names.kind === object.kind;
  });
}

export function resourceOf({ object, place }: ManifestDocument, definition: ManifestDocument | undefined): Resource {
  const { apiVersion, kind } = object;
  if (definition) {
    const { group, scope, names, versions } = specOf(definition);
    const served = versions.filter((version) => version.served).map(({ name }) => `${group}/${name}`);
    if (served.includes(apiVersion)) return { apiVersion, kind, plural: names.plural, namespaced: scope !== 'Cluster' };
    throw new InputError(
      `${place}: this ${kind} is ${apiVersion}, but ${definition.place} serves ${served.join(', ')}.`,
    );
  }
  if (!BUILT_IN_GROUP.test(apiGroup(object))) {
    throw new InputError(
      `${place}: ${kind} (${apiVersion}) is a custom resource, and its CustomResourceDefinition was not given. ` +
        'Set objects.crd to a file that holds it, such as `kubectl get crd NAME -o yaml` prints.',
    );
  }
  if (CONFIGURES_THE_SERVER.test(kind)) {
    throw new InputError(`${place}: a ${kind} configures the API server itself, so it cannot be the load.`);
  }
  return { apiVersion, kind, plural: pluralOf(kind), namespaced: !CLUSTER_SCOPED.test(kind) };
}

function specOf({ object, place }: ManifestDocument): z.infer<typeof definitionSchema> {
  const { data, error } = definitionSchema.safeParse(object.spec);
  if (data) return data;
  const field = ['spec', ...(error.issues[0]?.path ?? [])].join('.');
  throw new InputError(
    `${place}: this CustomResourceDefinition has no valid ${field}. It must be apiextensions.k8s.io/v1.`,
  );
}

function pluralOf(kind: string): string {
  const singular = kind.toLowerCase();
  if (singular === 'endpoints') return singular;
  return singular.endsWith('s') ? `${singular}es` : `${singular.replace(/y$/, 'ie')}s`;
}
