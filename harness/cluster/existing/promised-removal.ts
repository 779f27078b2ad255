import { delimiter, resolve } from 'node:path';
import type { KubeClient } from '../../kube/client.js';
import { CannotRunError, messageOf } from '../../process/errors.js';
import { packagePath } from '../../process/package.js';
import type { ClusterContext } from '../context.js';
import { RUN_LABEL } from './confinement.js';
import type { RemovalOrder } from './removal-main.js';
import { removeRun } from './removal.js';

/** Removes the run's namespaces on disposal. Until that has worked, `clean` knows how to. */
export function promiseRemoval(
  client: KubeClient,
  order: RemovalOrder,
  { workspace, notify }: ClusterContext,
): AsyncDisposable {
  const { kubeconfig, context = '', runId, resource } = order;
  const description = `the namespaces labelled ${RUN_LABEL}=${runId} in "${context}"`;
  // `clean` may be run from another folder, and with another KUBECONFIG.
  const files = kubeconfig ? [kubeconfig] : (process.env.KUBECONFIG ?? '').split(delimiter).filter(Boolean);
  const forget = workspace.track({
    description,
    command: process.execPath,
    args: [
      packagePath('dist', 'harness', 'cluster', 'existing', 'removal-main.js'),
      JSON.stringify({ context, runId, resource }),
    ],
    env: { KUBECONFIG: files.map((file) => resolve(file)).join(delimiter) },
  });
  return {
    async [Symbol.asyncDispose]() {
      notify(`Deleting ${description}`);
      try {
        await removeRun(client, runId, resource);
        forget();
      } catch (error) {
        const failure = `Could not delete ${description}: ${messageOf(error)}. Run \`shardbench clean\` when the cluster answers.`;
        // Said here too, because an earlier failure takes this one's place in the report.
        notify(failure);
        throw new CannotRunError(failure);
      }
    },
  };
}
