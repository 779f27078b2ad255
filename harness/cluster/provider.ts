import type { Endpoint } from '../kube/endpoint.js';
import type { Resource } from '../kube/resource.js';
import type { ClusterDescription } from '../run/envelope.js';

/** A source of control planes for one run. Disposing it removes whatever it made. */
export interface ClusterProvider extends AsyncDisposable {
  /** Whether the sides of one control plane share their storage, so that two arms can run at once. */
  readonly supportsTwins: boolean;
  /** Whether the harness started the servers, and so may force their collections or kill them. */
  readonly disposable: boolean;

  /** Called once, before any start. `seed` creates the run's namespaces and objects, wherever they are needed. */
  prepare(preparation: Preparation, signal: AbortSignal): Promise<ClusterDescription>;
  /** One side for each of `gates`, in order, over the seeded objects. */
  start(gates: readonly boolean[], signal: AbortSignal): Promise<ControlPlane>;
}

export interface Preparation {
  /** The gate states that `start` will be asked for. */
  gates: readonly boolean[];
  /** What the writer may change and the replicas may read. */
  resource: Resource;
  seed(admin: Endpoint): Promise<void>;
}

export interface ControlPlane extends AsyncDisposable {
  readonly sides: readonly Side[];
  /** Aborts, with the cause as its reason, when a process ends that nobody stopped. */
  readonly broken: AbortSignal;
  /** Set where etcd's CPU can be read from this machine's OS. */
  readonly etcdPid?: number | undefined;
}

/** What one arm runs against. */
export interface Side {
  /** Each server by its own address, never through a balancer. */
  readonly servers: readonly ApiServer[];
  readonly admin: Endpoint;
  readonly writer: Endpoint;
  readonly replica: Endpoint;
}

export interface ApiServer {
  readonly name: string;
  /** With the right to read /metrics. */
  readonly endpoint: Endpoint;
  /** Set where the process can be read from this machine's OS. */
  readonly pid?: number | undefined;
}
