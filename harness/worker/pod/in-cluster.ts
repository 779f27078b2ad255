import { readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { isIPv6 } from 'node:net';
import { bearer, type RefreshingEndpoint } from '../../kube/endpoint.js';

const ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

/** The API server as client-go finds it from a Pod. The kubelet renews the token, so it is read again as it ages. */
export function inClusterEndpoint(): RefreshingEndpoint {
  const { KUBERNETES_SERVICE_HOST: host = '', KUBERNETES_SERVICE_PORT: port = '' } = process.env;
  return {
    server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`,
    ca: readFileSync(`${ACCOUNT}/ca.crt`, 'utf8'),
    credentials: async () => bearer(await readFile(`${ACCOUNT}/token`, 'utf8')),
  };
}
