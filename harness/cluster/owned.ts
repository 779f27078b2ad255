// What a cluster that the harness started can do beyond a ClusterProvider: the faults that drills need.
import type { ApiServer, ClusterProvider, ControlPlane } from './provider.js';

export interface OwnedCluster extends ClusterProvider {
  /** Up to three servers on one etcd, with a side for each. */
  startServers(specs: readonly ServerSpec[], signal: AbortSignal): Promise<OwnedControlPlane>;
}

export interface OwnedControlPlane extends ControlPlane {
  readonly servers: readonly OwnedServer[];
}

/** It keeps its address from one start to the next. */
export interface OwnedServer extends ApiServer {
  /** A planned end, which does not count as breaking the control plane. */
  kill(): Promise<void>;
  /** After `kill`. Resolves when the server is ready. */
  start(spec: ServerSpec, signal: AbortSignal): Promise<void>;
}

export interface ServerSpec {
  gate: boolean;
  /** Beside the scenario's. */
  flags?: readonly string[] | undefined;
}
