// A kubeconfig's credential plugin. client-node renews only after expiry, which under load means a burst of refused
// writes, and it does not set KUBERNETES_EXEC_INFO, which plugins read to choose their answer's version.
import { execa } from 'execa';
import { z } from 'zod';
import { bearer, type Credentials, type ServerAddress } from '../../kube/endpoint.js';
import { CannotRunError } from '../../process/errors.js';

export const execPluginSchema = z.object({
  apiVersion: z.string(),
  command: z.string(),
  args: z.array(z.coerce.string()).nullish(),
  env: z.array(z.object({ name: z.string(), value: z.coerce.string() })).nullish(),
  installHint: z.string().optional(),
  provideClusterInfo: z.boolean().optional(),
});
type ExecPlugin = z.infer<typeof execPluginSchema>;

const answerSchema = z.object({
  status: z.object({
    token: z.string().optional(),
    clientCertificateData: z.string().optional(),
    clientKeyData: z.string().optional(),
    expirationTimestamp: z.iso.datetime({ offset: true }).nullish(),
  }),
});

interface Issued {
  credentials: Credentials;
  expiresAtMs: number;
  renewAtMs: number;
}

// Long enough to sign in through a browser.
const PLUGIN_LIMIT_MS = 180_000;
// For an answer that names no expiry.
const ASSUMED_LIFE_MS = 120_000;

/** Runs the plugin again halfway through each answer's life. If that fails, the old answer serves out its time. */
export function execCredentials(
  plugin: ExecPlugin,
  address: ServerAddress,
  signal: AbortSignal,
): () => Promise<Credentials> {
  let issued: Issued | undefined;
  let renewing: Promise<Issued> | undefined;
  return async () => {
    if (issued && Date.now() < issued.renewAtMs) return issued.credentials;
    try {
      issued = await (renewing ??= runPlugin(plugin, address, signal).finally(() => (renewing = undefined)));
    } catch (error) {
      if (!issued || Date.now() >= issued.expiresAtMs) throw error;
      issued.renewAtMs = halfwayTo(issued.expiresAtMs);
    }
    return issued.credentials;
  };
}

async function runPlugin(plugin: ExecPlugin, address: ServerAddress, signal: AbortSignal): Promise<Issued> {
  const { apiVersion, command, args, env, installHint = '', provideClusterInfo } = plugin;
  const spec = { interactive: false, ...(provideClusterInfo && { cluster: clusterInfo(address) }) };
  const result = await execa(command, args ?? [], {
    env: {
      ...Object.fromEntries((env ?? []).map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion, kind: 'ExecCredential', spec }),
    },
    stdin: 'ignore',
    // Where a plugin tells the user how to sign in.
    stderr: 'inherit',
    timeout: PLUGIN_LIMIT_MS,
    cancelSignal: signal,
    reject: false,
  });
  signal.throwIfAborted();
  // Its arguments and its output may hold secrets, so no message quotes them.
  const failure = (what: string): Error => new CannotRunError(`The credential plugin ${command} ${what}`.trim());
  if (result.code === 'ENOENT') throw failure(`is not installed. ${installHint}`);
  if (result.timedOut) throw failure(`gave no answer in ${PLUGIN_LIMIT_MS / 1000} s.`);
  if (result.failed)
    throw failure(`failed (${result.code ?? result.signal ?? `exit code ${String(result.exitCode)}`}).`);
  const issued = readAnswer(result.stdout);
  if (!issued) throw failure('did not print an ExecCredential with a token or a certificate.');
  return issued;
}

function readAnswer(output: string): Issued | undefined {
  try {
    const { status } = answerSchema.parse(JSON.parse(output));
    const { token, clientCertificateData: cert, clientKeyData: key, expirationTimestamp: expiry } = status;
    if (!token && !cert) return undefined;
    const expiresAtMs = expiry ? Date.parse(expiry) : Date.now() + ASSUMED_LIFE_MS;
    const credentials = { ...(token && bearer(token)), ...(cert && { cert, key }) };
    return { credentials, expiresAtMs, renewAtMs: halfwayTo(expiresAtMs) };
  } catch {
    return undefined;
  }
}

function halfwayTo(timeMs: number): number {
  return (Date.now() + timeMs) / 2;
}

function clusterInfo({ server, ca, tlsServerName, insecureSkipTlsVerify, proxyUrl }: ServerAddress): object {
  return {
    server,
    'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
    'tls-server-name': tlsServerName,
    'insecure-skip-tls-verify': insecureSkipTlsVerify,
    'proxy-url': proxyUrl,
  };
}
