import type { Endpoint } from '../../kube/endpoint.js';
import type { ClusterDescription } from '../../run/envelope.js';
import type { Inspection } from './inspection.js';

export interface Surroundings extends Inspection {
  name: string;
  serverVersion: string;
  endpoint: Endpoint;
  user: { name: string; exempt: boolean };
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

/** For the report. */
export function describeCluster(
  { name, serverVersion, user, unmeasured }: Surroundings,
  idleCores: number | undefined,
): ClusterDescription {
  return {
    kind: 'existing',
    name,
    serverVersion,
    apiServerFlags: [],
    idleCores,
    differences: [
      "The servers are not restarted between trials, and their figures include everyone else's load.",
      "The replicas ask only for the run's own objects, by label, so the servers also pass over everyone else's.",
      'The writer and the replicas share one user' +
        (user.exempt
          ? ', who is exempt from priority and fairness, as no real controller is.'
          : ', and so one flow in priority and fairness.'),
      ...(unmeasured ? [`API server figures are unavailable: ${unmeasured}.`] : []),
    ],
  };
}
