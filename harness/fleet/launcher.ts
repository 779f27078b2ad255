import type { Role } from '../cluster/identities.js';
import type { WorkerApis, WorkerKind } from '../worker/kinds.js';
import type { Remote } from '../worker/protocol.js';

/** Disposing it kills it. */
export interface Worker<Kind extends WorkerKind> extends AsyncDisposable {
  readonly api: Remote<WorkerApis[Kind]>;
}

/** `name` is for messages: "replica 2 of the baseline". `role` is a Pod's account, if not the usual for its kind. */
export type Launch = <Kind extends WorkerKind>(kind: Kind, name: string, role?: Role) => Promise<Worker<Kind>>;

export interface Supervision {
  /** Ends every call to a worker. */
  signal: AbortSignal;
  /** Called when a worker ends that nobody stopped. */
  onCrash(cause: Error): void;
}
