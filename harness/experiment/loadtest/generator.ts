import type { Side } from '../../cluster/provider.js';
import type { Credentials } from '../../kube/endpoint.js';
import type { Batch, LoadtestRun } from '../../run/loadtest.js';
import type { Rig } from '../rig.js';
import type { Stage, StagedArm } from '../trial/stage.js';

/** A program that sends batches of requests. */
export interface Generator {
  batchNames: readonly string[];
  send(name: string, stage: Stage, arm: StagedArm): Promise<Batch>;
}

/** It notes in the run what it is and how it paces. */
export type OpenGenerator = (rig: Rig, run: LoadtestRun) => Promise<Generator>;

/** The harness's own clusters give each role a token. */
export function tokenOf(endpoint: Side['replica']): string {
  return (endpoint.credentials as Credentials).headers?.authorization?.replace('Bearer ', '') ?? '';
}
