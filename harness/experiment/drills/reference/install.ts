// The drills run on the RBAC and the FlowSchema that ship for users, so a fault in either fails them.
import { readFile } from 'node:fs/promises';
import { parseAllDocuments } from 'yaml';
import { requestToken } from '../../../cluster/identities.js';
import { hasCode } from '../../../kube/api-error.js';
import type { KubeClient } from '../../../kube/client.js';
import type { Credentials } from '../../../kube/endpoint.js';
import { apiGroup, collectionPath, type Resource } from '../../../kube/resource.js';
import { packagePath } from '../../../process/package.js';

interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: { namespace?: string };
  rules?: object[];
}

/** Both the namespace and the ServiceAccount of clusters/controller/rbac.yaml. */
export const ACCOUNT = 'sharded-controller';

export async function installController(
  admin: KubeClient,
  resource: Resource,
  signal: AbortSignal,
): Promise<Credentials> {
  for (const file of ['rbac.yaml', 'flow-schema.yaml']) {
    for (const document of parseAllDocuments(await readFile(packagePath('clusters', 'controller', file), 'utf8'))) {
      const body = document.toJS() as Manifest;
      const { apiVersion, kind, metadata } = body;
      // The one edit that the file asks of its users.
      const watched = { apiGroups: [apiGroup(resource)], resources: [resource.plural] };
      if (kind === 'ClusterRole') body.rules = body.rules?.map((rule) => ({ ...rule, ...watched }));
      const path = collectionPath(
        { apiVersion, kind, plural: `${kind.toLowerCase()}s`, namespaced: true },
        metadata.namespace,
      );
      await admin.bytes({ method: 'POST', path, body, signal }).catch((error: unknown) => {
        if (!hasCode(error, 409)) throw error;
      });
    }
  }
  return requestToken(admin, { namespace: ACCOUNT, name: ACCOUNT }, signal);
}
