import type { Endpoint } from '../../kube/endpoint.js';
import type { ClusterDescription } from '../../run/envelope.js';
import type { Scenario } from '../../scenario/schema.js';
import { workerSettings } from '../../scenario/workers-schema.js';
import { workersNamespace } from './confinement.js';
import type { Inspection } from './inspection.js';

export interface Surroundings extends Inspection {
  name: string;
  serverVersion: string;
  endpoint: Endpoint;
  user: { name: string; exempt: boolean };
  /** Whether the workers run in the cluster, with accounts of their own. */
  inPods: boolean;
}

/** For the user, before they agree. */
export function planLines(
  { name, serverVersion, endpoint, gate, user, servers, unmeasured }: Surroundings,
  idleCores: number | undefined,
): Record<string, string> {
  return {
    Context: `${name}, as ${user.name}`,
    Server: `${endpoint.server}, ${serverVersion}, gate ${gate ? 'on' : 'off'}`,
    Scraping: unmeasured
      ? `nothing, so API server figures will be unavailable: ${unmeasured}`
      : servers.map((server) => server.name).join(', '),
    ...(idleCores !== undefined && { 'Idle load': `${Math.round(idleCores * 1000)} millicores` }),
  };
}

export function podLines(scenario: Scenario, runId: string): Record<string, string> {
  return {
    Workers: `Jobs on its nodes, from ${workerSettings(scenario).image}, in the new namespace ${workersNamespace(runId)}`,
    Accounts: "one that may write in the run's namespaces, and one that may read that kind of object in all namespaces",
  };
}

/** For the report. */
export function describeCluster(
  { name, serverVersion, user, unmeasured, inPods }: Surroundings,
  idleCores: number | undefined,
): ClusterDescription {
  const oneUser =
    'The writer and the replicas share one user' +
    (user.exempt
      ? ', who is exempt from priority and fairness, as no real controller is.'
      : ', and so one flow in priority and fairness.');
  return {
    kind: 'existing',
    name,
    serverVersion,
    apiServerFlags: [],
    idleCores,
    differences: [
      "The servers are not restarted between trials, and their figures include everyone else's load.",
      "The replicas ask only for the run's own objects, by label, so the servers also pass over everyone else's.",
      ...(inPods ? [] : [oneUser]),
      ...(unmeasured ? [`API server figures are unavailable: ${unmeasured}.`] : []),
    ],
  };
}
