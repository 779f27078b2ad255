// A look at a real cluster that sends nothing but GET requests.
import { openContext, type ClusterChoice } from '../../cluster/existing/context.js';
import { rbacFile } from '../../cluster/existing/permissions.js';
import { reachCluster } from '../../cluster/existing/reach.js';
import { hasCode } from '../../kube/api-error.js';
import { KubeClient } from '../../kube/client.js';
import { discoverResources, qualifiedName, resourcesNamed } from '../../kube/discovery.js';
import type { Resource } from '../../kube/resource.js';
import { CannotRunError, InputError } from '../../process/errors.js';
import type { PreflightRun } from '../../run/preflight.js';
import { recordRun, type Recorded, type RunContext } from '../record.js';
import { runCanary } from './canary.js';
import { surveyLoad, type SurveyOptions } from './survey.js';

export interface PreflightRequest
  extends ClusterChoice, Pick<SurveyOptions, 'replicas' | 'pagesPerSecond' | 'sampleSeconds'> {
  resource: string;
  servers?: number | undefined;
}

export async function preflight(request: PreflightRequest, context: RunContext): Promise<Recorded<PreflightRun>> {
  const { progress, signal } = context;
  const chosen = await openContext(request, signal);
  const { name, endpoint, namedServers } = chosen;
  return recordRun<PreflightRun>(
    'preflight',
    context,
    (envelope) => ({ ...envelope, kind: 'preflight', resource: request.resource, canary: null, load: null }),
    async (run, save) => {
      await using client = new KubeClient(endpoint);
      progress.step(`Reaching ${endpoint.server}`);
      const serverVersion = await reachCluster(client, chosen, signal);
      const resource = await findResource(client, request.resource, signal);
      run.resource = qualifiedName(resource);
      run.cluster = { kind: 'existing', name, serverVersion, apiServerFlags: [], differences: [] };
      try {
        progress.step('Asking every API server for a shard');
        run.canary = await runCanary({ endpoint, resource, namedServers, serverCount: request.servers }, signal);
        await save();
        run.load = await surveyLoad(
          client,
          { ...request, resource, onProgress: (label) => progress.step(label) },
          signal,
        );
      } catch (error) {
        if (!hasCode(error, 403)) throw error;
        throw new CannotRunError(`${error.message}. ${rbacFile('preflight')} grants what is needed.`);
      }
    },
  );
}

async function findResource(client: KubeClient, name: string, signal: AbortSignal): Promise<Resource> {
  const matches = resourcesNamed(await discoverResources(client, signal), name);
  const [resource] = matches;
  if (!resource) {
    throw new InputError(
      `--resource ${name}: the cluster serves no such resource. \`kubectl api-resources\` lists them.`,
    );
  }
  if (matches.length > 1) {
    throw new InputError(`--resource ${name} is ambiguous. Give one of: ${matches.map(qualifiedName).join(', ')}.`);
  }
  if (!resource.verbs.includes('list') || !resource.verbs.includes('watch')) {
    throw new InputError(`--resource ${name}: it cannot be listed and watched, so it cannot be sharded.`);
  }
  return resource;
}
