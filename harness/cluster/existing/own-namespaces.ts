import { setTimeout as sleep } from 'node:timers/promises';
import { Bodies } from '../../churn/bodies.js';
import { UNUSED_SCHEDULER } from '../../churn/pod.js';
import type { Workload } from '../../churn/workload.js';
import { hasCode } from '../../kube/api-error.js';
import type { KubeClient } from '../../kube/client.js';
import { collectionPath, NAMESPACES, PODS } from '../../kube/resource.js';
import { CannotRunError, messageOf } from '../../process/errors.js';
import { RUN_LABEL } from './confinement.js';

const ACCOUNT_POLL_MS = 250;
const ACCOUNT_POLLS = 120;

/** A name that is taken is an error: a run never adopts a namespace. */
export async function createOwnNamespaces(
  client: KubeClient,
  workload: Workload,
  runId: string,
  signal: AbortSignal,
): Promise<void> {
  for (const name of workload.namespaces) {
    // A request that has been sent is left to finish, or its namespace could appear after the clean-up has looked.
    signal.throwIfAborted();
    const body = { metadata: { name, labels: { [RUN_LABEL]: runId } } };
    await client.bytes({ method: 'POST', path: collectionPath(NAMESPACES), body }).catch((error: unknown) => {
      throw new CannotRunError(`The cluster refused the namespace ${name}: ${messageOf(error)}`);
    });
  }
}

/** Shows what the cluster's admission makes of the run's objects in each namespace, with nothing stored. */
export async function rehearseCreates(client: KubeClient, workload: Workload, signal: AbortSignal): Promise<void> {
  const { resource, namespaces } = workload;
  const bodies = new Bodies(workload, Math.random);
  for (const namespace of namespaces) {
    const path = collectionPath(resource, namespace);
    const { spec } = await createDry(client, path, bodies.create('rehearsal'), signal);
    if (resource.kind === PODS.kind && (spec?.nodeName || spec?.schedulerName !== UNUSED_SCHEDULER)) {
      throw new CannotRunError(
        `The cluster's admission gives the run's Pods a scheduler or a node, so they could run. None was created. ` +
          `Exempt namespaces labelled ${RUN_LABEL} from that webhook or policy.`,
      );
    }
  }
}

interface Admitted {
  spec?: { nodeName?: string; schedulerName?: string };
}

async function createDry(client: KubeClient, path: string, body: string, signal: AbortSignal): Promise<Admitted> {
  for (let poll = 1; ; poll++) {
    try {
      return await client.json({ method: 'POST', path, query: { dryRun: 'All' }, body, signal });
    } catch (error) {
      // A new namespace takes no Pod until the controller manager has made its ServiceAccount.
      const isEarly = hasCode(error, 403) && error.message.includes('error looking up service account');
      if (!isEarly || poll === ACCOUNT_POLLS)
        throw new CannotRunError(`The cluster refused the run's objects: ${messageOf(error)}`);
    }
    await sleep(ACCOUNT_POLL_MS, undefined, { signal });
  }
}
