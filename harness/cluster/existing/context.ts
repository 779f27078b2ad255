import { readFile } from 'node:fs/promises';
import { bearer, type Credentials, type RefreshingEndpoint } from '../../kube/endpoint.js';
import { endpointFromKubeConfig } from '../../kube/kubeconfig.js';
import { PROXY_PORTS } from '../../kube/tunnel.js';
import { InputError, messageOf } from '../../process/errors.js';
import { execCredentials } from './exec-plugin.js';
import { findContext, type ContextEntries } from './kubeconfig-files.js';

/** How the user names a cluster that is already there. */
export interface ClusterChoice {
  kubeconfig?: string | undefined;
  context?: string | undefined;
  /** API servers by their own addresses. */
  endpoint?: readonly string[] | undefined;
}

export interface Context {
  name: string;
  endpoint: RefreshingEndpoint;
  /** The addresses given with `--endpoint`, as URLs. */
  namedServers: string[];
}

/** Reads files only: no plugin runs and nothing is sent until the endpoint is used. */
export async function openContext(choice: ClusterChoice, signal: AbortSignal): Promise<Context> {
  const { context: name, kubeconfig, endpoint: named = [] } = choice;
  if (!name) throw new InputError('Name the cluster with --context. The current context is never assumed.');
  const namedServers = [...new Set(named.map((server) => serverUrl(server, '--endpoint')))];
  const { cluster, user } = await findContext(name, kubeconfig);
  const server = serverUrl(cluster.server, `The server of context "${name}"`);
  checkProxy(cluster['proxy-url'], name);

  const { exec, tokenFile, ...stored } = user;
  const base = await readEntries({ cluster: { ...cluster, server }, user: stored }).catch((error: unknown) => {
    throw new InputError(`Context "${name}" cannot be used: ${messageOf(error)}`);
  });
  const fromTokenFile = async (path: string): Promise<Credentials> => bearer((await readFile(path, 'utf8')).trim());
  const renewed = tokenFile ? () => fromTokenFile(tokenFile) : exec && execCredentials(exec, base, signal);
  const credentials = async (): Promise<Credentials> => {
    const [fixed, fresh] = await Promise.all([base.credentials(), renewed?.()]);
    // client-node capitalises its header, and a request must not carry two.
    const { Authorization: authorization, ...others } = fixed.headers ?? {};
    return { ...fixed, ...fresh, headers: { ...others, ...(authorization && { authorization }), ...fresh?.headers } };
  };
  return { name, endpoint: { ...base, credentials }, namedServers };
}

async function readEntries({ cluster, user }: ContextEntries): Promise<RefreshingEndpoint> {
  const { KubeConfig } = await import('@kubernetes/client-node');
  const config = new KubeConfig();
  const name = 'chosen';
  const contexts = [{ name, context: { cluster: name, user: name } }];
  config.loadFromString(
    JSON.stringify({ clusters: [{ name, cluster }], users: [{ name, user }], contexts, 'current-context': name }),
  );
  return endpointFromKubeConfig(config);
}

function serverUrl(address: string, place: string): string {
  const url = URL.parse(address.includes('://') ? address : `https://${address}`);
  if (url?.username || url?.password) throw new InputError(`${place} must not hold a user name or password.`);
  if (url?.protocol === 'https:') return url.origin + url.pathname.replace(/\/$/, '');
  throw new InputError(`${place} is "${address}". It must be an https address, such as https://10.0.0.11:6443.`);
}

function checkProxy(proxyUrl: string | undefined, context: string): void {
  if (!proxyUrl || (URL.parse(proxyUrl)?.protocol ?? '') in PROXY_PORTS) return;
  throw new InputError(`The proxy-url of context "${context}" must be an http, https or socks5 address.`);
}
