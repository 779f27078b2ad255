// Reads a Pod's status. Each text completes a sentence that starts with the Pod.
import type { ObjectMeta } from '../../kube/resource.js';

interface Explained {
  reason?: string;
  message?: string;
}

export interface Pod {
  metadata: ObjectMeta & { deletionTimestamp?: string };
  spec: { nodeName?: string };
  status: Explained & {
    phase?: string;
    podIP?: string;
    conditions?: (Explained & { type: string; status: string })[];
    containerStatuses?: {
      name: string;
      state: { waiting?: Explained; terminated?: Explained & { exitCode: number } };
    }[];
  };
}

const ON_ITS_WAY = ['ContainerCreating', 'PodInitializing'];
const QUOTED_CHARACTERS = 800;
const SIGABRT_EXIT_CODE = 134;
const MORE_MEMORY = 'Raise its memory in workers.resources, or use more replicas.';

export function isRunning({ status }: Pod): boolean {
  return status.phase === 'Running' && status.podIP !== undefined;
}

/** Why it has ended or is being ended, if so. */
export function endOf({ metadata, status }: Pod): string | undefined {
  const disruption = status.conditions?.find((each) => each.type === 'DisruptionTarget' && each.status === 'True');
  const terminated = status.containerStatuses?.find(({ name }) => name === 'worker')?.state.terminated;
  if (status.reason === 'Evicted') return `was evicted${quote(status)}`;
  if (disruption) return `was evicted${quote(disruption)}`;
  if (terminated?.reason === 'OOMKilled') return `ran out of memory (OOMKilled). ${MORE_MEMORY}`;
  // Node says so, but the kubelet keeps only the last 2 KB of output, which the native stack fills.
  if (terminated?.exitCode === SIGABRT_EXIT_CODE) {
    return `aborted (exit code ${SIGABRT_EXIT_CODE}), as Node does when its heap runs out of memory. ${MORE_MEMORY}`;
  }
  if (metadata.deletionTimestamp) return 'was deleted.';
  if (terminated) return `exited with code ${terminated.exitCode}${quote(terminated)}`;
  return status.phase === 'Failed' ? `was turned away by its node${quote(status)}` : undefined;
}

/** What keeps it from starting, if anything does. It may yet pass. */
export function obstacleOf({ status }: Pod): string | undefined {
  const unscheduled = status.conditions?.find((each) => each.type === 'PodScheduled' && each.status === 'False');
  if (unscheduled) return `cannot be scheduled${quote(unscheduled)}`;
  const waiting = status.containerStatuses
    ?.map(({ state }) => state.waiting)
    .find((each) => each?.reason !== undefined && !ON_ITS_WAY.includes(each.reason));
  if (!waiting) return undefined;
  return `${waiting.reason?.includes('Image') ? 'cannot pull its image' : 'cannot start'}${quote(waiting)}`;
}

function quote({ reason, message }: Explained): string {
  return `${reason ? ` (${reason})` : ''}${message ? `: ${message.trim().slice(-QUOTED_CHARACTERS)}` : '.'}`;
}
