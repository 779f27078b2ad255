// The user's command, and the small world that each replica of it runs in.
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { freePort } from '../../cluster/local/ports.js';
import type { Certificates } from '../../cluster/local/secrets.js';
import { PLACEHOLDER, type Placeholder } from '../../scenario/controller-schema.js';
import { equalRange } from '../../sharding/ranges.js';
import { formatBound } from '../../sharding/selector.js';

export interface Command {
  words: string[];
  env: Record<string, string>;
  directory: string | undefined;
}

export interface Home {
  folder: string;
  kubeconfig: string;
  certDir: string;
}

export interface Access {
  server: string;
  ca: string;
  token: string;
  namespace: string;
}

/** Both are where client libraries look by default, so a controller that is told nothing still finds these. */
export async function furnishHome(folder: string, access: Access, serving: Certificates): Promise<Home> {
  const kubeconfig = join(folder, '.kube', 'config');
  const certDir = join(folder, 'k8s-webhook-server', 'serving-certs');
  const files = {
    [kubeconfig]: JSON.stringify(kubeconfigOf(access)),
    [join(certDir, 'tls.crt')]: serving.cert,
    [join(certDir, 'tls.key')]: serving.key,
    [join(certDir, 'ca.crt')]: serving.ca,
  };
  for (const [file, content] of Object.entries(files)) {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await writeFile(file, content, { mode: 0o600 });
  }
  return { folder, kubeconfig, certDir };
}

/**
 * With its placeholders filled in. Little of the user's environment is passed on: it could hold the keys to a real
 * cluster or cloud, or a GOGC that changes the result.
 */
export async function commandFor(
  { words, env, directory }: Command,
  { folder, kubeconfig, certDir }: Home,
  { index, count, selector }: { index: number; count: number; selector: string },
): Promise<Command> {
  const range = equalRange(index, count);
  const values: Record<Exclude<Placeholder, 'port'>, string> = {
    ...{ kubeconfig, certDir, selector, index: String(index), count: String(count) },
    ...{ start: formatBound(range.start), end: formatBound(range.end) },
  };
  const fill = async (text: string): Promise<string> => {
    const ports = await Promise.all(text.split('{port}').slice(1).map(freePort));
    return text.replace(PLACEHOLDER, (written, name: string) => {
      if (name === 'port') return String(ports.pop());
      return Object.hasOwn(values, name) ? values[name as keyof typeof values] : written;
    });
  };
  const own = await Promise.all(Object.entries(env).map(async ([name, text]) => [name, await fill(text)] as const));
  return {
    words: await Promise.all(words.map(fill)),
    directory,
    env: {
      ...{ PATH: process.env.PATH ?? '', HOME: folder, TMPDIR: folder },
      ...Object.fromEntries(own),
      ...{ KUBECONFIG: kubeconfig, SHARD_SELECTOR: selector, SHARD_INDEX: values.index, SHARD_COUNT: values.count },
    },
  };
}

function kubeconfigOf({ server, ca, token, namespace }: Access): object {
  const name = 'shardbench';
  return {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster: { server, 'certificate-authority-data': Buffer.from(ca).toString('base64') } }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
    'current-context': name,
  };
}
