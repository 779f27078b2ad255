// A run whose workers are Pods: how large they are, how long they may live, and what stands in place of its endpoints.
import { loadWorkload, type Workload } from '../churn/workload.js';
import { confine } from '../cluster/existing/confinement.js';
import type { ClusterOptions } from '../cluster/open.js';
import type { Launch, Supervision } from '../fleet/launcher.js';
import { localLauncher } from '../fleet/local-launcher.js';
import { previewManifests } from '../fleet/pods/preview.js';
import type { JobOrder } from '../fleet/pods/job.js';
import type { Manifest, PodPlan, Requests } from '../fleet/pods/plan.js';
import { START_SECONDS } from '../fleet/pods/started-job.js';
import type { KubeClient } from '../kube/client.js';
import type { Endpoint } from '../kube/endpoint.js';
import type { ArmName } from '../scenario/arms.js';
import type { Scenario } from '../scenario/schema.js';
import { workerSettings } from '../scenario/workers-schema.js';
import { IN_CLUSTER } from '../worker/pod/contract.js';
import { estimate, replicaProcessBytes, replicaProcesses } from './estimate.js';
import type { Rig } from './rig.js';

type ClusterKind = ClusterOptions['cluster'];

export const POD_DIFFERENCES = [
  'A restarted replica is a new Pod, so its recovery includes scheduling and the start of a container.',
  "The workers' Pods are no part of the scenario, but the API server also serves their Jobs and their nodes.",
];

// The estimate is rough, and a deadline that falls in a trial wastes the run.
const DEADLINE_FACTOR = 5;
const WRITER_BYTES = 200e6;
const WRITER_BYTES_PER_OBJECT = 1500;
const PREVIEW_RUN_ID = '00000000';

export function podPlan(scenario: Scenario, cluster: ClusterKind, workload: Workload, runId: string): PodPlan {
  const settings = workerSettings(scenario);
  const { setUpSeconds, trialSeconds } = estimate(
    scenario,
    [scenario.baseline, scenario.candidate],
    cluster,
    'kubernetes',
  );
  const sizedSeconds = DEADLINE_FACTOR * Math.max(setUpSeconds, trialSeconds / 2) + START_SECONDS;
  // A trial's writers are already running while its replicas wait for nodes, and again when one restarts.
  const deadlineSeconds = settings.deadlineSeconds ?? Math.ceil(sizedSeconds + 3 * settings.patienceSeconds);
  return {
    runId,
    workload,
    settings,
    deadlineSeconds,
    requestsFor: (arms) => requestsFor(scenario, cluster, arms),
  };
}

/** `admin` must outlast the workers. */
export function launcherOf(
  { pods, workspace }: Pick<Rig, 'pods' | 'workspace'>,
  admin: KubeClient,
  arms: readonly ArmName[],
  supervision: Supervision,
): Launch {
  return pods?.launcher(admin, arms, supervision) ?? localLauncher(workspace, supervision);
}

/** Every endpoint that is sent to a worker goes through this, since a Pod must never be sent a credential. */
export function forWorkers({ pods }: Pick<Rig, 'pods'>, endpoint: Endpoint): Endpoint {
  return pods ? IN_CLUSTER : endpoint;
}

/** What a run would create for its workers, with a trial's Jobs for each arm. No cluster is asked. */
export async function previewPods(scenario: Scenario, arms: ArmName[], cluster: ClusterKind): Promise<Manifest[]> {
  const planned = await loadWorkload(scenario);
  const workload = cluster === 'existing' ? confine(planned, PREVIEW_RUN_ID, scenario) : planned;
  const isLight = scenario.controller.mode === 'light';
  const orders: JobOrder[] = [
    { kind: 'writer', role: 'writer', count: scenario.churn.writers, arms },
    { kind: 'writer', role: 'replica', count: 1, arms },
    ...arms.map((arm): JobOrder => ({
      kind: isLight ? 'light-watchers' : 'replica',
      role: 'replica',
      count: replicaProcesses(scenario, arm),
      arms: [arm],
    })),
  ];
  return previewManifests(podPlan(scenario, cluster, workload, PREVIEW_RUN_ID), orders);
}

function requestsFor(scenario: Scenario, cluster: ClusterKind, arms: readonly ArmName[]): Requests {
  // kind's node is this machine, where its own Pods have already asked for about a core.
  const cpu = cluster === 'kind' ? '20m' : '500m';
  const inMebibytes = (bytes: number): string => `${Math.ceil(bytes / 2 ** 20)}Mi`;
  return {
    writer: { cpu, memory: inMebibytes(WRITER_BYTES + WRITER_BYTES_PER_OBJECT * scenario.objects.count) },
    replica: { cpu, memory: inMebibytes(Math.max(0, ...arms.map((arm) => replicaProcessBytes(scenario, arm)))) },
  };
}
