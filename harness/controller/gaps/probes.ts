// Synthetic objects, one in each range. Its owner changes it and waits to see the change arrive, which finds a stream
// that is open and delivers nothing. The server picks UIDs, so probes are created until each range has one.
import { hasCode } from '../../kube/api-error.js';
import type { KubeClient, KubeRequest } from '../../kube/client.js';
import { metadataCodec } from '../../kube/codec.js';
import { createListWatch } from '../../kube/list-watch.js';
import { collectionPath, objectPath, type KubeObject, type ObjectMeta, type Resource } from '../../kube/resource.js';
import { territoryOf, type Grant, type RangeTable } from '../protocol/table.js';
import { includes, uidRanges, type Territory } from '../protocol/territory.js';

export interface ProbeOptions {
  /** A harmless object of the watched kind, with no name. It must match the controller's `labelSelector`. */
  template: { metadata?: { labels?: Record<string, string> } } & Record<string, unknown>;
  /** Where probes may go; none for a cluster-scoped kind. With the namespace key, they decide which ranges get one. */
  namespaces?: string[] | undefined;
}

interface ProbedRange {
  grant: Grant;
  territory: Territory;
  probe: ObjectMeta | undefined;
}

const PROBE_LABEL = 'shardbench.io/probe';
const CREATED_PER_ROUND = 8;

export function isProbe({ metadata }: KubeObject, controllerName: string): boolean {
  return (metadata as { labels?: Record<string, string> }).labels?.[PROBE_LABEL] === controllerName;
}

export class Probes {
  readonly #client: KubeClient;
  readonly #name: string;
  readonly #resource: Resource;
  readonly #template: ProbeOptions['template'];
  readonly #namespaces: (string | undefined)[];

  constructor(client: KubeClient, { name, resource }: { name: string; resource: Resource }, options: ProbeOptions) {
    this.#client = client;
    this.#name = name;
    this.#resource = resource;
    this.#template = options.template;
    this.#namespaces = options.namespaces ?? [undefined];
  }

  async survey(table: RangeTable, signal: AbortSignal): Promise<{ ranges: ProbedRange[]; spare: ObjectMeta[] }> {
    const query = { labelSelector: `${PROBE_LABEL}=${this.#name}` };
    const probes: ObjectMeta[] = [];
    for (const namespace of this.#namespaces) {
      const source = createListWatch(this.#client, { resource: this.#resource, namespace }, metadataCodec());
      probes.push(...(await source.listPage(query, signal)).items.map(({ metadata }) => metadata));
    }
    const ranges = table.ranges.map((grant) => {
      const territory = territoryOf(table.key, table, (other) => other === grant);
      return { grant, territory, probe: probes.find((probe) => includes(territory, probe)) };
    });
    return { ranges, spare: probes.filter((probe) => !ranges.some((range) => range.probe === probe)) };
  }

  /** For the editor alone. */
  async restock({ ranges, spare }: { ranges: ProbedRange[]; spare: ObjectMeta[] }, signal: AbortSignal): Promise<void> {
    for (const probe of spare)
      await this.#unlessGone({ method: 'DELETE', path: objectPath(this.#resource, probe), signal });
    const reaches = (namespace: string | undefined): boolean =>
      ranges.some(
        ({ territory, probe }) =>
          !probe && (territory.key === 'uid' || uidRanges(territory, namespace ?? '').length > 0),
      );
    const useful = this.#namespaces.filter(reaches);
    const { metadata } = this.#template;
    const labels = { ...metadata?.labels, [PROBE_LABEL]: this.#name };
    const body = { ...this.#template, metadata: { ...metadata, labels, generateName: `${this.#name}-probe-` } };
    for (let index = 0; useful.length > 0 && index < CREATED_PER_ROUND; index++) {
      const path = collectionPath(this.#resource, useful[index % useful.length]);
      await this.#client.bytes({ method: 'POST', path, body, signal });
    }
  }

  /** The probe as changed, or undefined if it has just been deleted. */
  async touch(probe: ObjectMeta, signal: AbortSignal): Promise<ObjectMeta | undefined> {
    const body = { metadata: { annotations: { [PROBE_LABEL]: probe.resourceVersion } } };
    return (await this.#unlessGone({ method: 'PATCH', path: objectPath(this.#resource, probe), body, signal }))
      ?.metadata;
  }

  #unlessGone(request: KubeRequest): Promise<KubeObject | undefined> {
    return this.#client.json<KubeObject>(request).catch((error: unknown) => {
      if (hasCode(error, 404)) return undefined;
      throw error;
    });
  }
}
