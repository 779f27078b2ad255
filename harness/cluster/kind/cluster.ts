import { KubeClient } from '../../kube/client.js';
import type { ClusterDescription } from '../../run/envelope.js';
import type { ClusterContext } from '../context.js';
import { createIdentities, type Identities } from '../identities.js';
import type { OwnedCluster, OwnedControlPlane, ServerSpec } from '../owned.js';
import type { Preparation } from '../provider.js';
import { retryUntil } from '../readiness.js';
import { sideOf } from '../side.js';
import { chooseImage, type ImageOptions } from './image.js';
import { KindInstance, type InstanceSettings, type Layout } from './instance.js';
import type { KindNode } from './node.js';
import { findTools } from './tools.js';

export interface KindOptions extends ImageOptions {
  /** Leave the clusters running when the run ends. */
  keep?: boolean | undefined;
}

interface Seeded {
  nodes: KindNode[];
  identities: Identities;
  serverVersion: string;
}

const DIFFERENCES = [
  'The nodes are containers that share one machine with the clients: no network delay, and shared cores.',
  'Each gate state has a cluster of its own, with its own copy of the objects. One idles while the other is measured.',
  "The cluster's own controllers also watch the API server, and their load is in its figures.",
];

/** A kind cluster for each layout that the run needs, created and seeded once. Every start restarts its API servers. */
export class KindCluster implements OwnedCluster {
  readonly supportsTwins = false;
  readonly disposable = true;
  readonly #settings: InstanceSettings;
  readonly #instances: KindInstance[] = [];
  readonly #seeded = new Map<Layout, Seeded>();
  #preparation: Preparation | undefined;

  static async open(options: KindOptions, context: ClusterContext, signal: AbortSignal): Promise<KindCluster> {
    return new KindCluster({
      image: chooseImage(options),
      tools: await findTools(context.workspace, signal),
      keep: options.keep ?? false,
      apiServerFlags: context.scenario.cluster.apiServerFlags,
      notify: context.notify,
    });
  }

  private constructor(settings: InstanceSettings) {
    this.#settings = settings;
  }

  /** Given no gates, it creates the three-node cluster. Otherwise that waits until several servers are asked for. */
  async prepare(preparation: Preparation, signal: AbortSignal): Promise<ClusterDescription> {
    this.#preparation = preparation;
    const [first = 'mixed', ...others] = preparation.gates.map((gate) => layoutFor([{ gate }]));
    const { serverVersion } = await this.#obtain(first, signal);
    for (const layout of others) await this.#obtain(layout, signal);
    const apiServerFlags = [...this.#settings.apiServerFlags];
    return { kind: 'kind', name: 'kind cluster', serverVersion, apiServerFlags, differences: DIFFERENCES };
  }

  start(gates: readonly boolean[], signal: AbortSignal): Promise<OwnedControlPlane> {
    return this.startServers(
      gates.map((gate) => ({ gate })),
      signal,
    );
  }

  async startServers(specs: readonly ServerSpec[], signal: AbortSignal): Promise<OwnedControlPlane> {
    const { nodes, identities } = await this.#obtain(layoutFor(specs), signal);
    const servers = await restart(nodes, specs, signal);
    return {
      servers,
      sides: servers.map((server) => sideOf(server, identities)),
      // The kubelet hides a crash by restarting the server; the scrapes at each phase's edges show it.
      broken: new AbortController().signal,
      // A server left stopped would send the cluster's controllers into their longest back-off.
      [Symbol.asyncDispose]: () => Promise.resolve(),
    };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#instances.splice(0).map((instance) => instance[Symbol.asyncDispose]()));
  }

  async #obtain(layout: Layout, signal: AbortSignal): Promise<Seeded> {
    const seeded = this.#seeded.get(layout) ?? (await this.#create(layout, signal));
    this.#seeded.set(layout, seeded);
    return seeded;
  }

  async #create(layout: Layout, signal: AbortSignal): Promise<Seeded> {
    if (!this.#preparation) throw new Error('The cluster has not been prepared.');
    const instance = new KindInstance(layout, this.#settings);
    this.#instances.push(instance);
    const nodes = await instance.create(signal);
    const [first] = nodes as [KindNode];
    const serverVersion = await versionOf(first, signal);
    // Flags can decide how objects are stored, so they must be in force before the seeding.
    if (this.#settings.apiServerFlags.length > 0) await restart([first], [{ gate: layout !== 'gate-off' }], signal);
    const identities = await createIdentities(first.endpoint, this.#preparation.resource, signal);
    await this.#preparation.seed(first.endpoint);
    return { nodes, identities, serverVersion };
  }
}

function layoutFor(specs: readonly ServerSpec[]): Layout {
  if (specs.length > 1) return 'mixed';
  return specs[0]?.gate ? 'gate-on' : 'gate-off';
}

/** Nodes beyond `specs` are left without an API server. */
async function restart(nodes: KindNode[], specs: readonly ServerSpec[], signal: AbortSignal): Promise<KindNode[]> {
  if (specs.length > nodes.length) throw new Error(`A kind cluster has at most ${nodes.length} API servers.`);
  await Promise.all(
    nodes.map(async (node, index) => {
      await node.kill(signal);
      if (specs[index]) await node.start(specs[index], signal);
    }),
  );
  return nodes.slice(0, specs.length);
}

async function versionOf({ name, endpoint }: KindNode, signal: AbortSignal): Promise<string> {
  await using client = new KubeClient(endpoint);
  const { gitVersion } = await retryUntil(
    `${name} to answer at ${endpoint.server} (an engine on another machine cannot work)`,
    () => client.json<{ gitVersion: string }>({ path: '/version', signal }),
    signal,
    30,
  );
  return gitVersion;
}
