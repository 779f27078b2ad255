import type { Workload } from '../churn/workload.js';
import type { Endpoint } from '../kube/endpoint.js';
import type { Resource } from '../kube/resource.js';
import type { ClusterDescription } from '../run/envelope.js';

/** A source of control planes for one run. Disposing it removes whatever it made. */
export interface ClusterProvider extends AsyncDisposable {
  /** Whether the sides of one control plane share their storage, so that two arms can run at once. */
  readonly supportsTwins: boolean;
  /** Whether the harness started the servers, and so may force their collections or kill them. */
  readonly disposable: boolean;

  /**
   * Only on a cluster that was there already, and called first. It writes nothing. It gives the workload in namespaces
   * of the run's own, which `prepare` creates, and the state of the gate, which cannot be switched.
   */
  fit?(workload: Workload, signal: AbortSignal): Promise<Fit>;
  /** Called once, before any start. `seed` creates the run's namespaces and objects, wherever they are needed. */
  prepare(preparation: Preparation, signal: AbortSignal): Promise<ClusterDescription>;
  /** One side for each of `gates`, in order, over the seeded objects. */
  start(gates: readonly boolean[], signal: AbortSignal): Promise<ControlPlane>;
}

export interface Fit {
  workload: Workload;
  gate: boolean;
  /** Any namespace that is labelled with it is deleted when the run ends. */
  runId: string;
}

export interface Preparation {
  /** The gate states that `start` will be asked for. */
  gates: readonly boolean[];
  /** What the writer may change and the replicas may read. */
  resource: Resource;
  /** `broken` aborts if the cluster must take no more load. */
  seed(admin: Endpoint, broken?: AbortSignal): Promise<void>;
}

export interface ControlPlane extends AsyncDisposable {
  readonly sides: readonly Side[];
  /** Aborts, with the cause as its reason, when a process ends that nobody stopped, or a server shows distress. */
  readonly broken: AbortSignal;
  /** Set where etcd's CPU can be read from this machine's OS. */
  readonly etcdPid?: number | undefined;
}

/** What one arm runs against. */
export interface Side {
  /** Each server by its own address, never through a balancer. Empty if not all of them can be reached so. */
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
