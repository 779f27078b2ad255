import { CannotRunError, messageOf } from '../../process/errors.js';
import { LocalApiServer, type LocalServerSpec } from './api-server.js';
import { spawnEtcd, waitUntilListening, type Etcd } from './etcd.js';
import { freePort } from './ports.js';
import type { Setup } from './setup.js';

/** One etcd, and API servers on it. */
export class Servers implements AsyncDisposable {
  readonly apiServers: LocalApiServer[] = [];
  readonly etcd: Etcd;
  readonly #broken = new AbortController();

  /** The servers start together, spawned in the order given. */
  static async start(
    setup: Setup,
    dataDirectory: string,
    specs: readonly LocalServerSpec[],
    signal: AbortSignal,
  ): Promise<Servers> {
    const servers = new Servers(await spawnEtcd(setup, dataDirectory));
    try {
      await servers.#startApiServers(setup, specs, signal);
      return servers;
    } catch (error) {
      await servers[Symbol.asyncDispose]();
      throw error === servers.broken.reason ? new CannotRunError(messageOf(error)) : error;
    }
  }

  private constructor(etcd: Etcd) {
    this.etcd = etcd;
    const { crashed } = etcd.process;
    crashed.addEventListener('abort', () => this.#broken.abort(crashed.reason));
  }

  get broken(): AbortSignal {
    return this.#broken.signal;
  }

  /** Leaves etcd's folder fit to be copied. */
  async stopCleanly(): Promise<void> {
    await this.#killApiServers();
    await this.etcd.process.stop('SIGTERM');
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([this.#killApiServers(), this.etcd.process.stop('SIGKILL')]);
  }

  async #startApiServers(setup: Setup, specs: readonly LocalServerSpec[], signal: AbortSignal): Promise<void> {
    const failed = new AbortController();
    const starting = AbortSignal.any([signal, this.broken, failed.signal]);
    const planned = await Promise.all(specs.map(async (spec) => ({ spec, port: await freePort() })));
    await waitUntilListening(this.etcd, starting);
    await Promise.all(
      planned.map(({ spec, port }, index) => {
        const server = new LocalApiServer(setup, {
          name: `kube-apiserver-${index + 1}`,
          port,
          etcdPort: this.etcd.port,
          onCrash: (reason) => this.#broken.abort(reason),
        });
        this.apiServers.push(server);
        return server.start(spec, starting).catch((error: unknown) => failed.abort(error));
      }),
    );
    starting.throwIfAborted();
  }

  async #killApiServers(): Promise<void> {
    await Promise.all(this.apiServers.map((server) => server.kill()));
  }
}
