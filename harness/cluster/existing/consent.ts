import type { Workload } from '../../churn/workload.js';
import { PODS } from '../../kube/resource.js';
import { InputError } from '../../process/errors.js';
import type { Scenario } from '../../scenario/schema.js';
import type { ClusterContext } from '../context.js';

/** Answers given beforehand, on the command line. */
export interface Consent {
  yes?: boolean | undefined;
  /** `yes` does not cover a kind other than Pod. */
  allowKind?: string | undefined;
}

interface Plan {
  /** Lines on the cluster itself. */
  cluster: Record<string, string>;
  workload: Workload;
}

const NAMESPACES_SHOWN = 20;

/** Shows what the run will do, and returns only if the user agrees. */
export async function obtainConsent(
  { cluster, workload }: Plan,
  { yes, allowKind }: Consent,
  context: ClusterContext,
  signal: AbortSignal,
): Promise<void> {
  const facts = Object.entries({ ...cluster, ...describeLoad(context.scenario, workload) });
  context.notify(
    ['This run will put load on a real cluster.', ...facts.map(([name, text]) => `  ${name.padEnd(12)}${text}`)].join(
      '\n',
    ),
  );

  const require = async (question: string, flag: string): Promise<void> => {
    const answer = await context.ask?.(question, signal);
    if (answer === undefined)
      throw new InputError(
        `${question} There is no terminal to ask at, so nothing was written. To agree, pass ${flag}.`,
      );
    if (!answer) throw new InputError('Nothing was written.');
  };
  if (!yes) await require('Go ahead?', '--yes');
  const { kind, apiVersion } = workload.resource;
  const isPod = kind === PODS.kind && apiVersion === PODS.apiVersion;
  if (!isPod && allowKind?.toLowerCase() !== kind.toLowerCase()) {
    await require(`Controllers in this cluster will act on each ${kind} as on a real one. Create them anyway?`, `--allow-kind ${kind}`);
  }
}

function describeLoad({ objects, churn, replicas, trials }: Scenario, workload: Workload): Record<string, string> {
  const { resource, namespaces, labelSelector = '', restraint } = workload;
  const more = namespaces.length - NAMESPACES_SHOWN;
  const names = [...namespaces.slice(0, NAMESPACES_SHOWN), ...(more > 0 ? [`and ${more} more`] : [])];
  return {
    Objects: `${objects.count} ${resource.plural} of about ${objects.size} bytes, created at up to ${String(restraint?.burstPerSecond)} a second`,
    Load: `${churn.rate} writes a second and ${replicas} replicas that relist at once, with each arm run ${trials === 1 ? 'once' : `${trials} times`}`,
    Namespaces: [`${namespaces.length} new, labelled ${labelSelector}, and deleted at the end:`, ...names].join(
      `\n${' '.repeat(14)}`,
    ),
  };
}
