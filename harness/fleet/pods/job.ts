import { workersNamespace } from '../../cluster/existing/confinement.js';
import type { Role } from '../../cluster/identities.js';
import type { ArmName } from '../../scenario/arms.js';
import { BUNDLE_NAME, POD_PATHS, POD_PORT, type PodKind } from '../../worker/pod/contract.js';
import { nodeFlags } from '../node-flags.js';
import { PROGRAM_NAME, pullName, TOKEN_NAME } from './foundation.js';
import type { Manifest, PodPlan } from './plan.js';

export interface JobOrder {
  kind: PodKind;
  /** The account that its Pods run as. */
  role: Role;
  count: number;
  /** Those on the stage, which decide how much a replica holds. */
  arms: readonly ArmName[];
}

// Never the run's label: the replicas select by that, and would count their own Pods.
const WORKER_LABELS = { 'app.kubernetes.io/name': 'shardbench-worker' };
const KEPT_SECONDS = 600;
// The stock image's `node`.
const USER_ID = 1000;

export function jobManifest(plan: PodPlan, order: JobOrder): Manifest {
  const { kind, role, count } = order;
  const purpose = kind === 'writer' && role === 'replica' ? 'lister' : kind;
  const labels = { ...WORKER_LABELS, 'app.kubernetes.io/component': purpose };
  const annotations = {
    'cluster-autoscaler.kubernetes.io/safe-to-evict': 'false',
    'karpenter.sh/do-not-disrupt': 'true',
  };
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { generateName: `${purpose}-`, namespace: workersNamespace(plan.runId), labels },
    spec: {
      completionMode: 'Indexed',
      completions: count,
      parallelism: count,
      // A worker that ends is never replaced, and does not take the others with it.
      backoffLimitPerIndex: 0,
      podReplacementPolicy: 'Failed',
      activeDeadlineSeconds: plan.deadlineSeconds,
      ttlSecondsAfterFinished: KEPT_SECONDS,
      template: { metadata: { labels, annotations }, spec: podSpec(plan, order) },
    },
  };
}

function podSpec(plan: PodPlan, order: JobOrder): object {
  const { nodeSelector, tolerations, imagePullSecrets } = plan.settings;
  return {
    restartPolicy: 'Never',
    serviceAccountName: order.role,
    enableServiceLinks: false,
    // Otherwise the worker would be process 1, which ignores SIGTERM and cannot send itself SIGKILL.
    shareProcessNamespace: true,
    terminationGracePeriodSeconds: 1,
    securityContext: {
      runAsNonRoot: true,
      runAsUser: USER_ID,
      runAsGroup: USER_ID,
      fsGroup: USER_ID,
      seccompProfile: { type: 'RuntimeDefault' },
    },
    nodeSelector: { 'kubernetes.io/os': 'linux', ...nodeSelector },
    tolerations,
    topologySpreadConstraints: [
      {
        maxSkew: 1,
        topologyKey: 'kubernetes.io/hostname',
        whenUnsatisfiable: 'ScheduleAnyway',
        labelSelector: { matchLabels: WORKER_LABELS },
      },
    ],
    imagePullSecrets: imagePullSecrets.map((source) => ({ name: pullName(source) })),
    containers: [container(plan, order)],
    volumes: [
      { name: 'program', configMap: { name: PROGRAM_NAME } },
      { name: 'token', secret: { secretName: TOKEN_NAME, defaultMode: 0o440 } },
      { name: 'scratch', emptyDir: {} },
    ],
  };
}

function container(plan: PodPlan, { kind, arms }: JobOrder): object {
  return {
    name: 'worker',
    image: plan.settings.image,
    command: ['node', ...nodeFlags(kind), `${POD_PATHS.program}/${BUNDLE_NAME}`, kind],
    env: [{ name: 'POD_IP', valueFrom: { fieldRef: { fieldPath: 'status.podIP' } } }],
    ports: [{ name: 'calls', containerPort: POD_PORT }],
    resources: resourcesOf(plan, arms, kind === 'writer' ? 'writer' : 'replica'),
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
    terminationMessagePolicy: 'FallbackToLogsOnError',
    volumeMounts: Object.entries(POD_PATHS).map(([name, mountPath]) => ({
      name,
      mountPath,
      readOnly: name !== 'scratch',
    })),
  };
}

/** A limit with no request is its own request, as in Kubernetes. There is no default limit: throttling skews figures. */
function resourcesOf(plan: PodPlan, arms: JobOrder['arms'], size: Role): object {
  const { requests, limits } = plan.settings.resources[size] ?? {};
  return { requests: { ...plan.requestsFor(arms)[size], ...limits, ...requests }, ...(limits && { limits }) };
}
