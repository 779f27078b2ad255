import { AsyncDisposableStack } from '@whatwg-node/disposablestack';
import type { Workload } from '../../churn/workload.js';
import { KubeClient } from '../../kube/client.js';
import { CannotRunError, InputError } from '../../process/errors.js';
import type { ClusterDescription } from '../../run/envelope.js';
import type { ClusterContext } from '../context.js';
import type { ClusterProvider, ControlPlane, Fit, Preparation } from '../provider.js';
import { confine, newRunId } from './confinement.js';
import { obtainConsent, type Consent } from './consent.js';
import { openContext, type ClusterChoice } from './context.js';
import { shareCredentials } from './credential-file.js';
import { describeCluster, planLines, podLines, type Surroundings } from './description.js';
import { watchForDistress } from './distress.js';
import { requireExactVersions } from './exact-versions.js';
import { describeUser, inspectServers, measureIdleCores } from './inspection.js';
import { createOwnNamespaces, rehearseCreates } from './own-namespaces.js';
import { checkPermissions, podNeeds } from './permissions.js';
import { promiseRemoval } from './promised-removal.js';
import { reachCluster } from './reach.js';

export type ExistingOptions = ClusterChoice & Consent & { workers?: 'local' | 'kubernetes' | undefined };

const MAX_IDLE_SECONDS = 10;

/** Someone else's cluster: it is never started, stopped or reconfigured, and every trial meets the same servers. */
export class ExistingCluster implements ClusterProvider {
  readonly supportsTwins = false;
  readonly disposable = false;
  readonly #options: ExistingOptions;
  readonly #context: ClusterContext;
  readonly #runId = newRunId();
  readonly #broken = new AbortController();
  readonly #stack = new AsyncDisposableStack();
  #fitted: (Surroundings & { client: KubeClient; workload: Workload }) | undefined;

  constructor(options: ExistingOptions, context: ClusterContext) {
    if (context.scenario.cluster.apiServerFlags.length > 0) {
      throw new InputError(
        "cluster.apiServerFlags cannot be applied to an existing cluster. Pass --set 'cluster.apiServerFlags=[]'.",
      );
    }
    this.#options = options;
    this.#context = context;
  }

  async fit(planned: Workload, signal: AbortSignal): Promise<Fit> {
    const { scenario, workspace } = this.#context;
    const workload = confine(planned, this.#runId, scenario);
    const chosen = await openContext(this.#options, signal);
    const folder = await workspace.folder('credentials');
    const { endpoint } = this.#stack.use(
      await shareCredentials(chosen.endpoint, folder, (error) => this.#broken.abort(error)),
    );
    const client = this.#stack.use(new KubeClient(endpoint));
    const serverVersion = await reachCluster(client, chosen, signal);
    const inPods = this.#options.workers === 'kubernetes';
    await checkPermissions(client, workload.resource, inPods ? podNeeds(scenario) : [], signal);
    await requireExactVersions(client, signal);
    const user = await describeUser(client, signal);
    const inspection = await inspectServers({ endpoint, namedServers: chosen.namedServers }, signal);
    this.#fitted = { ...inspection, name: chosen.name, serverVersion, endpoint, user, inPods, client, workload };
    return { workload, gate: inspection.gate, runId: this.#runId };
  }

  async prepare(preparation: Preparation, interrupt: AbortSignal): Promise<ClusterDescription> {
    const context = this.#context;
    const { client, workload, endpoint, servers, inPods } = this.#state;
    if (preparation.gates.includes(true)) this.#requireGate(true);
    // Started first, so that its own small cost counts as idle load.
    this.#stack.use(
      watchForDistress(servers.length > 0 ? servers.map((each) => each.endpoint) : [endpoint], this.#broken),
    );
    const idleCores = await measureIdleCores(
      servers,
      Math.min(MAX_IDLE_SECONDS, context.scenario.steadySeconds),
      interrupt,
    );
    const lines = { ...planLines(this.#state, idleCores), ...(inPods && podLines(context.scenario, this.#runId)) };
    await obtainConsent({ cluster: lines, workload }, this.#options, context, interrupt);

    const { kubeconfig, context: name } = this.#options;
    this.#stack.use(
      promiseRemoval(client, { kubeconfig, context: name, runId: this.#runId, resource: workload.resource }, context),
    );
    const signal = AbortSignal.any([interrupt, this.#broken.signal]);
    try {
      await createOwnNamespaces(client, workload, this.#runId, signal);
      await rehearseCreates(client, workload, signal);
      await preparation.seed(endpoint, this.#broken.signal);
    } finally {
      // Distress explains more than the request that it ended.
      this.#broken.signal.throwIfAborted();
    }
    return describeCluster(this.#state, idleCores);
  }

  start(gates: readonly boolean[]): Promise<ControlPlane> {
    const { servers, endpoint } = this.#state;
    for (const gate of gates) this.#requireGate(gate);
    return Promise.resolve({
      sides: gates.map(() => ({ servers, admin: endpoint, writer: endpoint, replica: endpoint })),
      broken: this.#broken.signal,
      [Symbol.asyncDispose]: () => Promise.resolve(),
    });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#stack.disposeAsync();
  }

  get #state(): Surroundings & { client: KubeClient; workload: Workload } {
    if (!this.#fitted) throw new Error('The workload has not been fitted to the cluster.');
    return this.#fitted;
  }

  #requireGate(wanted: boolean): void {
    const { name, gate, serverVersion } = this.#state;
    if (gate === wanted) return;
    const remedy = gate
      ? 'Use --cluster local for this.'
      : '`shardbench baseline` runs as it is, to compare with a run after the gate (new in 1.36) is turned on.';
    throw new CannotRunError(
      `The ShardedListAndWatch gate is ${gate ? 'on' : 'off'} in "${name}" (${serverVersion}), and this command needs it ` +
        `${wanted ? 'on' : 'off'}. shardbench cannot switch it in an existing cluster. ${remedy}`,
    );
  }
}
