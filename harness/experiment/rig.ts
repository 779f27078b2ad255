import { AsyncDisposableStack } from '@whatwg-node/disposablestack';
import { UNPACED_IN_FLIGHT } from '../churn/concurrently.js';
import { loadWorkload, type Workload } from '../churn/workload.js';
import { newRunId } from '../cluster/existing/confinement.js';
import { openCluster, type ClusterOptions } from '../cluster/open.js';
import type { ClusterProvider, Preparation } from '../cluster/provider.js';
import { PodWorkers } from '../fleet/pods/pod-workers.js';
import { KubeClient } from '../kube/client.js';
import type { Endpoint } from '../kube/endpoint.js';
import { Workspace } from '../process/workspace.js';
import type { ClusterDescription } from '../run/envelope.js';
import type { Scenario } from '../scenario/schema.js';
import { withGateAlwaysOn } from './fixed-gate.js';
import { forWorkers, launcherOf, podPlan } from './pods.js';
import type { Progress } from './progress.js';
import { refuseObstacles } from './setup/obstacles.js';
import { prepareForObjects } from './setup/prepare.js';
import { supervise } from './supervise.js';

// A namespace's first object waits up to 100 ms while admission looks for quotas, and the server is idle meanwhile.
const SEEDING_IN_FLIGHT = 64;

/** What lasts for a whole run: a cluster that holds the scenario's objects, ready to be started for each trial. */
export interface Rig extends AsyncDisposable {
  /** With the arms that the cluster's gate allows. */
  scenario: Scenario;
  workload: Workload;
  workspace: Workspace;
  provider: ClusterProvider;
  cluster: ClusterDescription;
  /** Set if the workers run in the cluster, and not on this machine. */
  pods: PodWorkers | undefined;
  progress: Progress;
  signal: AbortSignal;
}

interface RigRequest {
  scenario: Scenario;
  clusterOptions: ClusterOptions;
  /** The gate states that trials will ask for. */
  gates: boolean[];
  progress: Progress;
  signal: AbortSignal;
}

const COPIES_ARE_ALIKE =
  'The objects are copies of a template, without its status. They may be smaller than real ones, and compress better.';

export async function buildRig(request: RigRequest): Promise<Rig> {
  const { clusterOptions, gates, progress, signal } = request;
  await using stack = new AsyncDisposableStack();
  const workspace = stack.use(await Workspace.create());
  await refuseObstacles(request.scenario, clusterOptions, gates);
  const planned = await loadWorkload(request.scenario);
  progress.step('Preparing the cluster');
  const notify = (message: string): void => progress.notify(message);
  const context = { workspace, scenario: request.scenario, notify, ask: progress.ask?.bind(progress) };
  const provider = stack.use(await openCluster(clusterOptions, context, signal));
  const { workload, gate, runId = newRunId() } = (await provider.fit?.(planned, signal)) ?? { workload: planned };
  const scenario = gate ? withGateAlwaysOn(request.scenario, notify) : request.scenario;
  const pods =
    clusterOptions.workers === 'kubernetes'
      ? new PodWorkers(podPlan(scenario, clusterOptions.cluster, workload, runId))
      : undefined;
  const basics = { scenario, workload, workspace, provider, pods, progress, signal };
  const notes = new Set(scenario.objects.template ? [COPIES_ARE_ALIKE] : []);
  const preparation: Preparation = {
    gates,
    resource: workload.resource,
    seed: (admin, broken) => seed(basics, admin, broken ?? signal, notes),
  };
  const prepared = await provider.prepare(preparation, signal);
  const cluster = { ...prepared, differences: [...prepared.differences, ...notes] };
  const owned = stack.move();
  return { ...basics, cluster, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

type Seeding = Omit<Rig, 'cluster' | typeof Symbol.asyncDispose>;

function seed(rig: Seeding, admin: Endpoint, broken: AbortSignal, notes: Set<string>): Promise<void> {
  const { scenario, workload, provider, pods, progress, signal } = rig;
  progress.step(`Creating ${scenario.objects.count.toLocaleString('en')} ${workload.resource.plural}`);
  return supervise([signal, broken], async (supervision) => {
    await using client = new KubeClient(admin);
    for (const note of provider.disposable
      ? await prepareForObjects(client, scenario, workload, supervision.signal)
      : []) {
      if (!notes.has(note)) progress.notify(note);
      notes.add(note);
    }
    await pods?.install(client, supervision.signal);
    await using writer = await launcherOf(rig, client, [], supervision)('writer', 'the writer');
    const targets = [forWorkers(rig, admin)];
    await writer.api.configure({ workload, targets, inventory: { version: 0, objects: [] }, seed: 0 });
    await writer.api.burst(
      'create',
      scenario.objects.count,
      workload.restraint ? UNPACED_IN_FLIGHT : SEEDING_IN_FLIGHT,
    );
  });
}
