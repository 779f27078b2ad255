import type { Workload } from '../../churn/workload.js';
import type { Role } from '../../cluster/identities.js';
import type { ArmName } from '../../scenario/arms.js';
import type { WorkerSettings } from '../../scenario/workers-schema.js';

/** All that a run's manifests depend on. */
export interface PodPlan {
  runId: string;
  workload: Pick<Workload, 'resource' | 'namespaces'>;
  settings: WorkerSettings;
  deadlineSeconds: number;
  /** For what the settings leave open. */
  requestsFor(arms: readonly ArmName[]): Requests;
}

export type Requests = Record<Role, { cpu: string; memory: string }>;

export interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: { name?: string; namespace?: string; [field: string]: unknown };
  [field: string]: unknown;
}
