// How the protocol is stored: the table, each member and each list ticket is a Lease with the controller's label.
import type { KubeClient } from '../../kube/client.js';
import { jsonCodec } from '../../kube/codec.js';
import { createListWatch, type ListWatch } from '../../kube/list-watch.js';
import { collectionPath, objectPath, type ObjectMeta, type Resource } from '../../kube/resource.js';
import { encodeTable } from '../protocol/table.js';
import { reportSchema, type Report, type Write } from '../protocol/view.js';

export interface Lease {
  metadata: ObjectMeta & { labels?: Record<string, string>; annotations?: Record<string, string> };
  spec?: { holderIdentity?: string; leaseDurationSeconds?: number };
}

const LEASES: Resource = {
  apiVersion: 'coordination.k8s.io/v1',
  kind: 'Lease',
  plural: 'leases',
  namespaced: true,
};
export const ROLE_LABEL = 'shardbench.io/role';
export const TABLE_ANNOTATION = 'shardbench.io/table';
export const REPORT_ANNOTATION = 'shardbench.io/report';
const CONTROLLER_LABEL = 'shardbench.io/controller';

export class Leases {
  readonly source: ListWatch<Lease>;
  readonly labelSelector: string;
  readonly tableName: string;
  readonly #client: KubeClient;
  readonly #controller: string;
  readonly #namespace: string;
  readonly #leaseMs: number;

  constructor(client: KubeClient, { name, namespace, leaseMs }: { name: string; namespace: string; leaseMs: number }) {
    const source = createListWatch<Lease>(client, { resource: LEASES, namespace }, jsonCodec());
    this.source = { ...source, listPage: (query) => source.listPage(query, this.#deadline()) };
    this.labelSelector = `${CONTROLLER_LABEL}=${name}`;
    this.tableName = `${name}-table`;
    this.#client = client;
    this.#controller = name;
    this.#namespace = namespace;
    this.#leaseMs = leaseMs;
  }

  join(identity: string, report: Report): Promise<void> {
    const { metadata, spec } = renewal(report);
    return this.#send('POST', undefined, {
      metadata: { ...metadata, name: identity, labels: this.#labels('member') },
      spec: { ...spec, holderIdentity: identity, leaseDurationSeconds: this.#leaseMs / 1000 },
    });
  }

  /** A patch, because an update would create an evicted member's Lease again. */
  renew(identity: string, report: Report): Promise<void> {
    return this.#send('PATCH', identity, renewal(report));
  }

  quit(identity: string): Promise<void> {
    return this.#send('DELETE', identity, {});
  }

  write(write: Write): Promise<void> {
    if (write.type === 'delete') {
      return this.#send('DELETE', write.name, { preconditions: { resourceVersion: write.ifVersion } });
    }
    if (write.type === 'ticket') {
      const metadata = { name: write.name, labels: this.#labels('ticket') };
      return this.#send('POST', undefined, { metadata, spec: { holderIdentity: write.holder } });
    }
    const { table, ifVersion: resourceVersion } = write;
    const annotations = { [TABLE_ANNOTATION]: encodeTable(table) };
    const metadata = { name: this.tableName, labels: this.#labels('table'), annotations, resourceVersion };
    const body = { metadata, spec: { holderIdentity: table.editor } };
    return resourceVersion ? this.#send('PATCH', this.tableName, body) : this.#send('POST', undefined, body);
  }

  async #send(method: 'POST' | 'PATCH' | 'DELETE', name: string | undefined, body: object): Promise<void> {
    const namespace = this.#namespace;
    const path = name === undefined ? collectionPath(LEASES, namespace) : objectPath(LEASES, { namespace, name });
    await this.#client.bytes({ method, path, body, signal: this.#deadline() });
  }

  // A request that hangs must leave time for another before the Lease ends.
  #deadline(): AbortSignal {
    return AbortSignal.timeout(Math.round(this.#leaseMs * 0.4));
  }

  #labels(role: 'member' | 'ticket' | 'table'): Record<string, string> {
    return { [CONTROLLER_LABEL]: this.#controller, [ROLE_LABEL]: role };
  }
}

function renewal(report: Report): { metadata: object; spec: object } {
  return {
    metadata: { annotations: { [REPORT_ANNOTATION]: JSON.stringify(reportSchema.encode(report)) } },
    // It makes every renewal a change, and helps people. No replica reads it.
    spec: { renewTime: new Date().toISOString().replace('Z', '000Z') },
  };
}
