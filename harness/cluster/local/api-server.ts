import type { Endpoint } from '../../kube/endpoint.js';
import { CannotRunError } from '../../process/errors.js';
import type { ManagedProcess } from '../../process/workspace.js';
import type { OwnedServer, ServerSpec } from '../owned.js';
import { waitUntilReady } from '../readiness.js';
import { flagHint, refusalIn } from '../refusal.js';
import { gateFlag } from '../versions.js';
import { LOOPBACK } from './secrets.js';
import type { Setup } from './setup.js';

export interface LocalServerSpec extends Omit<ServerSpec, 'gate'> {
  /** Undefined passes no flag, for a server that predates the gate. */
  gate: boolean | undefined;
  /** A kube-apiserver other than the cluster's own. */
  program?: string | undefined;
}

interface Placement {
  name: string;
  port: number;
  etcdPort: number;
  onCrash: (reason: unknown) => void;
}

/** Those of the harness's own flags that bear on a result. */
export const STANDING_FLAGS = ['--authorization-mode=RBAC', '--disable-admission-plugins=ServiceAccount'];

/** A port, and the kube-apiserver that is on it for now. */
export class LocalApiServer implements OwnedServer {
  readonly name: string;
  readonly endpoint: Endpoint;
  readonly #setup: Setup;
  readonly #placement: Placement;
  #process: ManagedProcess | undefined;

  constructor(setup: Setup, placement: Placement) {
    const { ca, admin } = setup.secrets;
    this.name = placement.name;
    this.endpoint = { server: `https://${LOOPBACK}:${placement.port}`, ca, credentials: admin };
    this.#setup = setup;
    this.#placement = placement;
  }

  get pid(): number | undefined {
    return this.#process?.pid;
  }

  /** Spawns at once, and resolves when the server is ready. */
  async start(spec: LocalServerSpec, signal: AbortSignal): Promise<void> {
    if (this.#process) throw new Error(`${this.name} is already running.`);
    const { workspace, binaries, apiServerFlags } = this.#setup;
    const chosenFlags = [...apiServerFlags, ...(spec.flags ?? [])];
    const flags = [...this.#ownFlags(), ...chosenFlags, ...(spec.gate === undefined ? [] : [gateFlag(spec.gate)])];
    // GOGC, GOMAXPROCS or KUBE_FEATURE_* from the user's shell would change the result and not show in the report.
    const child = workspace.spawn(this.name, spec.program ?? binaries.apiServer, flags, { inheritEnv: false });
    this.#process = child;
    try {
      await waitUntilReady(this.name, this.endpoint, AbortSignal.any([signal, child.crashed]));
    } catch (error) {
      await this.kill();
      throw child.crashed.aborted ? await startFailure(child, chosenFlags) : error;
    }
    child.crashed.addEventListener('abort', () => this.#placement.onCrash(child.crashed.reason));
  }

  async kill(): Promise<void> {
    await this.#process?.stop('SIGKILL');
    this.#process = undefined;
  }

  #ownFlags(): string[] {
    const { files } = this.#setup.secrets;
    return [
      ...STANDING_FLAGS,
      `--bind-address=${LOOPBACK}`,
      `--advertise-address=${LOOPBACK}`,
      `--secure-port=${this.#placement.port}`,
      `--tls-cert-file=${files.cert}`,
      `--tls-private-key-file=${files.key}`,
      `--token-auth-file=${files.tokens}`,
      '--anonymous-auth=false',
      `--etcd-servers=https://${LOOPBACK}:${this.#placement.etcdPort}`,
      `--etcd-cafile=${files.ca}`,
      `--etcd-certfile=${files.cert}`,
      `--etcd-keyfile=${files.key}`,
      `--service-account-key-file=${files.signingKey}`,
      `--service-account-signing-key-file=${files.signingKey}`,
      '--service-account-issuer=https://kubernetes.default.svc',
      '--service-cluster-ip-range=10.0.0.0/24',
      // A loopback address is not allowed in Endpoints.
      '--endpoint-reconciler-type=none',
    ];
  }
}

async function startFailure(child: ManagedProcess, chosenFlags: string[]): Promise<CannotRunError> {
  const cause = refusalIn(child.name, child.outputTail()) ?? child.explain(await child.exited);
  return new CannotRunError(cause + flagHint(chosenFlags));
}
