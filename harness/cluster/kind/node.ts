// The API server on a kind node is a static Pod. It is stopped by taking its manifest away, and started by writing a
// different one. Killing its container would not do: the kubelet backs off, by the sixth time for minutes.
import { randomUUID } from 'node:crypto';
import { parseDocument } from 'yaml';
import { KubeClient } from '../../kube/client.js';
import type { Endpoint } from '../../kube/endpoint.js';
import { CannotRunError, hasErrno } from '../../process/errors.js';
import type { OwnedServer, ServerSpec } from '../owned.js';
import { retryUntil } from '../readiness.js';
import { flagHint, refusalIn } from '../refusal.js';
import { gateFlag } from '../versions.js';
import { verifyAndSettle } from './settle.js';
import type { Tools } from './tools.js';

export type Access = Pick<Endpoint, 'ca' | 'credentials'>;

interface NodeSettings {
  tools: Tools;
  /** Of the node's container. */
  name: string;
  configuredGate: boolean;
  apiServerFlags: readonly string[];
}

const MANIFEST = '/etc/kubernetes/manifests/kube-apiserver.yaml';
const WRITE_MANIFEST = `cat > /etc/kubernetes/next.yaml && mv /etc/kubernetes/next.yaml ${MANIFEST}`;
const READ_LOG_ENDS = 'tail -qn 3 /var/log/pods/kube-system_kube-apiserver-*/kube-apiserver/*.log || true';
const ENGINE_DEADLINE_MS = 60_000;
const DEADLINE_SECONDS = 300;
const POLL_MS = 500;

export class KindNode implements OwnedServer {
  readonly name: string;
  readonly endpoint: Endpoint;
  readonly #settings: NodeSettings;
  readonly #manifest: string;

  static async attach(settings: NodeSettings, access: Access, signal: AbortSignal): Promise<KindNode> {
    const { tools, name } = settings;
    // With several nodes, the kubeconfig has only a balancer's address.
    const address = await engine(tools, ['port', name, '6443/tcp'], { signal });
    const manifest = await engine(tools, ['exec', name, 'cat', MANIFEST], { signal });
    return new KindNode(settings, { ...access, server: `https://${address.trim()}` }, manifest);
  }

  private constructor(settings: NodeSettings, endpoint: Endpoint, manifest: string) {
    this.name = settings.name;
    this.endpoint = endpoint;
    this.#settings = settings;
    this.#manifest = manifest;
  }

  async kill(signal: AbortSignal = new AbortController().signal): Promise<void> {
    await this.#shell(`rm -f ${MANIFEST}`, { signal });
    const hasStopped = async (): Promise<void> => {
      const failure = await this.#probe(signal).catch((error: unknown) => error);
      if (!isDisconnection(failure)) throw new Error('it still takes connections');
    };
    await retryUntil(`the API server on ${this.name} to stop`, hasStopped, signal, DEADLINE_SECONDS, POLL_MS);
  }

  async start({ gate, flags = [] }: ServerSpec, signal: AbortSignal): Promise<void> {
    const { configuredGate, apiServerFlags } = this.#settings;
    const chosenFlags = [...apiServerFlags, ...flags];
    const earlierLogs = await this.#shell(READ_LOG_ENDS, { signal });
    const input = this.#manifestWith([...chosenFlags, ...(gate === configuredGate ? [] : [gateFlag(gate)])]);
    await this.#shell(WRITE_MANIFEST, { signal, input });

    const readyOrRefused = (): Promise<string | undefined> =>
      this.#probe(signal).catch(async (error: unknown) => {
        const refusal = chosenFlags.length > 0 && (await this.#refusalSince(earlierLogs, signal));
        if (refusal) return refusal;
        throw error;
      });
    const refusal = await retryUntil(
      `the API server on ${this.name}`,
      readyOrRefused,
      signal,
      DEADLINE_SECONDS,
      POLL_MS,
    );
    if (refusal) throw new CannotRunError(refusal + flagHint(chosenFlags));
    await verifyAndSettle(this, gate, signal);
  }

  #manifestWith(flags: string[]): string {
    const pod = parseDocument(this.#manifest);
    for (const flag of flags) pod.addIn(['spec', 'containers', 0, 'command'], flag);
    // A static Pod's UID is a hash of its manifest, and the kubelet's back-off follows the UID.
    pod.setIn(['metadata', 'annotations', 'shardbench/start'], randomUUID());
    // After SIGTERM the server waits for every open watch.
    pod.setIn(['spec', 'terminationGracePeriodSeconds'], 1);
    return pod.toString();
  }

  async #refusalSince(earlierLogs: string, signal: AbortSignal): Promise<string | undefined> {
    const lines = (await this.#shell(READ_LOG_ENDS, { signal })).split('\n');
    return refusalIn(`The API server on ${this.name}`, lines.filter((line) => !earlierLogs.includes(line)).join('\n'));
  }

  /** On a new connection each time, since a server that is shutting down keeps its old ones. */
  async #probe(signal: AbortSignal): Promise<undefined> {
    await using client = new KubeClient(this.endpoint);
    await client.bytes({ path: '/readyz', signal });
  }

  #shell(script: string, options: EngineOptions): Promise<string> {
    return engine(this.#settings.tools, ['exec', '-i', this.name, 'sh', '-c', script], options);
  }
}

interface EngineOptions {
  signal: AbortSignal;
  input?: string;
}

function engine({ workspace, engine: command }: Tools, args: string[], options: EngineOptions): Promise<string> {
  return workspace.run(`${command} ${String(args[0])}`, command, args, { ...options, deadlineMs: ENGINE_DEADLINE_MS });
}

/** An engine's port forwarder goes on accepting connections, and then drops them. */
function isDisconnection(failure: unknown): boolean {
  return hasErrno(failure, 'ECONNREFUSED', 'ECONNRESET', 'EPIPE', 'UND_ERR_SOCKET');
}
