import { constants, cp, rm } from 'node:fs/promises';
import { AsyncDisposableStack } from '@whatwg-node/disposablestack';
import type { Workspace } from '../../process/workspace.js';
import type { ClusterDescription } from '../../run/envelope.js';
import type { Binaries } from '../binaries/inspect.js';
import { createIdentities, type Identities } from '../identities.js';
import type { OwnedCluster, OwnedControlPlane } from '../owned.js';
import type { Preparation } from '../provider.js';
import { sideOf } from '../side.js';
import { STANDING_FLAGS, type LocalApiServer, type LocalServerSpec } from './api-server.js';
import { compactFirstRevisions } from './etcd.js';
import { createSecrets } from './secrets.js';
import { Servers } from './servers.js';
import type { Setup } from './setup.js';

export interface LocalControlPlane extends OwnedControlPlane {
  readonly servers: readonly LocalApiServer[];
}

const DIFFERENCES = [
  'The API servers, etcd and the clients share one machine and talk over loopback: no network delay, and shared cores.',
  'etcd is a single member that does not sync to disk.',
  'There are no nodes, scheduler, controller manager or webhooks, so the API servers have no other load.',
];

/** Real kube-apiservers and etcd as child processes. etcd is seeded once, and every start gets a copy of its folder. */
export class LocalCluster implements OwnedCluster {
  readonly supportsTwins = true;
  readonly disposable = true;
  readonly #base: Omit<Setup, 'secrets'>;
  #prepared: { setup: Setup; seedDirectory: string; identities: Identities } | undefined;

  constructor(workspace: Workspace, binaries: Binaries, apiServerFlags: readonly string[]) {
    this.#base = { workspace, binaries, apiServerFlags };
  }

  async prepare(preparation: Preparation, signal: AbortSignal): Promise<ClusterDescription> {
    const { workspace, binaries, apiServerFlags } = this.#base;
    const setup = { ...this.#base, secrets: await createSecrets(await workspace.folder('secrets')) };
    const seedDirectory = await workspace.folder('etcd-seed');
    await using servers = await Servers.start(setup, seedDirectory, [{ gate: false }], signal);
    const [{ endpoint }] = servers.apiServers as [LocalApiServer];
    try {
      if (apiServerFlags.some((flag) => /^--watch[-_]cache/.test(flag))) {
        await compactFirstRevisions(servers.etcd, setup.secrets, signal);
      }
      this.#prepared = {
        setup,
        seedDirectory,
        identities: await createIdentities(endpoint, preparation.resource, signal),
      };
      await preparation.seed(endpoint, servers.broken);
    } finally {
      // A server's death explains more than the failed request that it caused.
      servers.broken.throwIfAborted();
    }
    await servers.stopCleanly();
    return {
      kind: 'local',
      name: 'local control plane',
      serverVersion: binaries.version,
      apiServerFlags: [...STANDING_FLAGS, ...apiServerFlags],
      differences: DIFFERENCES,
    };
  }

  start(gates: readonly boolean[], signal: AbortSignal): Promise<LocalControlPlane> {
    return this.startServers(
      gates.map((gate) => ({ gate })),
      signal,
    );
  }

  async startServers(specs: readonly LocalServerSpec[], signal: AbortSignal): Promise<LocalControlPlane> {
    if (!this.#prepared) throw new Error('The cluster has not been prepared.');
    const { setup, seedDirectory, identities } = this.#prepared;
    await using stack = new AsyncDisposableStack();
    const dataDirectory = stack.adopt(await setup.workspace.folder('etcd'), removeFolder);
    await cp(seedDirectory, dataDirectory, { recursive: true, mode: constants.COPYFILE_FICLONE });
    const servers = stack.use(await Servers.start(setup, dataDirectory, specs, signal));
    const owned = stack.move();
    return {
      servers: servers.apiServers,
      sides: servers.apiServers.map((server) => sideOf(server, identities)),
      broken: servers.broken,
      etcdPid: servers.etcd.process.pid,
      [Symbol.asyncDispose]: () => owned.disposeAsync(),
    };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.#prepared) await removeFolder(this.#prepared.seedDirectory);
  }
}

function removeFolder(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true });
}
