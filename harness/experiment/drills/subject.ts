// A drill has three parts that know each other only through this file: a fault, the controller that it is done to,
// and the judging of that controller. The faults in faults/ need nothing more, so they suit any controller.
import type { Write } from '../../churn/ledger.js';
import type { ObjectMeta } from '../../kube/resource.js';
import type { DrillEvidence, Storm } from '../../run/drills.js';
import type { Scenario } from '../../scenario/schema.js';
import type { Stage } from './stage.js';

export interface Subject extends AsyncDisposable {
  /** Whom the API server takes its requests to be from. */
  readonly userName: string;
  addReplicas(count: number): Promise<unknown>;
  killReplica(): Promise<void>;
  /** Ends every open watch with a real 410. `relisted` waits for the lists that follow. */
  expireWatches(): Promise<{ relisted(): Promise<Storm> }>;
  /** Makes every open watch silent for good. */
  stallWatches(): Promise<void>;
  /** How many of its requests the server has answered with this code. */
  refusals(code: number): number;
  /** Waits until it is doing as well as it can be expected to. Throws a `DrillFailure` if that never comes. */
  recover(circumstances?: Circumstances): Promise<void>;
  /** Called when the writes have stopped. Times count from `stage.faultFromMs`. */
  judge(truth: Truth): Promise<DrillEvidence>;
}

export interface Circumstances {
  /** A replica is missing, and will not be back until this call returns. */
  shortHanded?: boolean;
  /** Its lists and watches are being refused. */
  overloaded?: boolean;
}

export interface Truth {
  live: ObjectMeta[];
  writes: Write[];
}

export interface Drill<S extends Subject = Subject> {
  /** The API servers to start with. Default: one, with the gate on. */
  gates?: boolean[];
  /** Replicas and writer share a balancer. Otherwise the replicas use the first server, and the writer the last. */
  balanced?: boolean;
  /** Default: the scenario's. */
  key?: Scenario['key'];
  /** The subject is running and settled before this, and is given time to recover after it. */
  fault: (stage: Stage, subject: S) => Promise<unknown>;
}

/** The controller did not do what it must. */
export class DrillFailure extends Error {
  override readonly name = 'DrillFailure';
  readonly kind: string;

  constructor(kind: string, detail: string) {
    super(detail);
    this.kind = kind;
  }
}

/** The fault did not take effect, so the drill proves nothing. */
export class InvalidDrill extends Error {
  override readonly name = 'InvalidDrill';
}
