import type { RequestOptions } from 'node:https';
import type { KubeConfig } from '@kubernetes/client-node';
import type { Credentials, RefreshingEndpoint } from './endpoint.js';

/** The current context of a client-node KubeConfig. Its auth plugins are consulted as credentials age. */
export async function endpointFromKubeConfig(config: KubeConfig): Promise<RefreshingEndpoint> {
  const cluster = config.getCurrentCluster();
  if (!cluster) throw new Error(`The kubeconfig's context "${config.getCurrentContext()}" names no cluster.`);
  return {
    server: cluster.server,
    ca: pem((await requestOptions(config)).ca),
    tlsServerName: cluster.tlsServerName,
    insecureSkipTlsVerify: cluster.skipTLSVerify,
    proxyUrl: cluster.proxyUrl,
    credentials: async () => credentialsOf(await requestOptions(config)),
  };
}

async function requestOptions(config: KubeConfig): Promise<RequestOptions> {
  const options: RequestOptions = {};
  await config.applyToHTTPSOptions(options);
  return options;
}

function credentialsOf({ headers, cert, key }: RequestOptions): Credentials {
  return { headers: headers as Record<string, string> | undefined, cert: pem(cert), key: pem(key) };
}

function pem(value: RequestOptions['key']): string | undefined {
  return (value as Buffer | string | undefined)?.toString();
}
