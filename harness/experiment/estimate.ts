// Rough costs of a comparison, fitted to runs on two cores. They set the time left and refuse what cannot fit; no
// report uses them.
import { availableParallelism } from 'node:os';
import { restraintFor } from '../churn/restraint.js';
import type { ClusterOptions } from '../cluster/open.js';
import { sum } from '../measure/samples.js';
import { ARMS, copiesSent, replicaCount, type ArmName } from '../scenario/arms.js';
import type { Scenario } from '../scenario/schema.js';
import { timedLists } from './trial/lists.js';
import { historyWrites } from './trial/sync.js';

export interface Estimate {
  setUpSeconds: number;
  trialSeconds: number;
  totalSeconds: number;
  memoryBytes: number;
  diskBytes: number;
}

const MB = 1e6;
const WRITES_PER_SECOND = 700;
const LISTED_BYTES_PER_SECOND = 70 * MB;
const START_SECONDS = 7;
// The user's controller reconciles every object after its sync, and each of its watches must age before it is expired.
const RECONCILES_PER_SECOND = 300;
const OWN_CONTROLLER_WAIT_SECONDS = 5;
const WORKER_BYTES = 100 * MB;
// The API server has etcd compact every five minutes, up to the revision of the time before.
const ETCD_HISTORY_SECONDS = 600;
const AUDIT_BYTES_PER_WRITE = 350;
// Allowances, not fitted: kind has not been timed on a real engine. The restart includes the controllers' return.
const KIND_CREATE_SECONDS = 60;
const KIND_RESTART_SECONDS = 20;
// Also an allowance. A stage waits for Pods three times: for its writers, its replicas and the restart.
const POD_START_SECONDS = 12;

export function estimate(
  scenario: Scenario,
  arms: readonly ArmName[],
  cluster: ClusterOptions['cluster'],
  workers?: ClusterOptions['workers'],
): Estimate {
  const inPods = workers === 'kubernetes';
  const ownServers = cluster !== 'existing';
  const { objects, churn, replicas, trials, steadySeconds } = scenario;
  const dataBytes = objects.count * objects.size;
  const processes = sum(arms.map((arm) => replicaProcesses(scenario, arm)));
  // Listed twice by every replica, for latency, and once for the restart.
  const singleLists = timedLists(scenario) + 1;
  const copiesListed = sum(
    arms.map((arm) => copiesSent(arm, replicas) * (2 + singleLists / replicaCount(arm, replicas))),
  );
  // A rate beyond the machine makes the run invalid, not larger.
  const rate = Math.min(churn.rate, WRITES_PER_SECOND * availableParallelism());
  const burstRate = ownServers ? WRITES_PER_SECOND : restraintFor(churn.rate).burstPerSecond;
  // Only the local cluster runs its arms at once, and not for a controller that writes, as most do.
  const isOwn = !!scenario.controller.command;
  const stages = cluster === 'local' && !isOwn ? 1 : arms.length;
  const historySeconds = historyWrites(scenario) / burstRate;
  const settlingSeconds = isOwn ? OWN_CONTROLLER_WAIT_SECONDS + objects.count / RECONCILES_PER_SECOND : 0;
  // That it writes is only found in a first attempt on twins.
  const falseStartSeconds = cluster === 'local' && stages > 1 ? START_SECONDS + historySeconds : 0;
  const namespaces =
    typeof objects.namespaces === 'number' ? objects.namespaces : Object.keys(objects.namespaces).length;
  // Each namespace comes with a ServiceAccount.
  const seedSeconds = 4 + (objects.count + 2 * namespaces) / burstRate;
  // kind has a cluster for each state of the gate.
  const gateStates = new Set(arms.map((arm) => ARMS[arm].gate)).size;
  const setUpSeconds =
    cluster === 'kind' ? gateStates * (KIND_CREATE_SECONDS + seedSeconds) : seedSeconds + falseStartSeconds;
  const trialSeconds =
    START_SECONDS * (cluster === 'local' ? stages : 1) +
    restartSeconds(cluster, stages) +
    (inPods ? stages * POD_START_SECONDS : 0.15 * processes) +
    stages * (1.3 * steadySeconds + historySeconds + settlingSeconds) +
    ((copiesListed + 2 * arms.length) * dataBytes) / LISTED_BYTES_PER_SECOND;

  const writtenBytes = (historyWrites(scenario) + rate * Math.min(trialSeconds, ETCD_HISTORY_SECONDS)) * objects.size;
  // A watch cache holds 75 s of events, and Go's heap grows to twice what is live.
  const serverBytes = 300 * MB + 9 * dataBytes + 5 * Math.min(writtenBytes, 75 * rate * objects.size);
  // kind's Pods are on this machine too.
  const replicaBytes = (arm: ArmName): number =>
    inPods && !ownServers ? 0 : replicaProcesses(scenario, arm) * replicaProcessBytes(scenario, arm);
  const onThisMachine = !inPods || ownServers;
  // Each replica of the user's controller has a proxy.
  const helperBytes = onThisMachine ? (churn.writers + (isOwn ? processes : 0)) * WORKER_BYTES : 0;
  const auditBytes = onThisMachine ? rate * trialSeconds * AUDIT_BYTES_PER_WRITE : 0;
  const etcdBytes = 100 * MB + 2 * (dataBytes + writtenBytes);
  return {
    setUpSeconds,
    trialSeconds,
    totalSeconds: setUpSeconds + trials * trialSeconds,
    memoryBytes:
      250 * MB + helperBytes + sum(arms.map(replicaBytes)) + (ownServers ? etcdBytes + arms.length * serverBytes : 0),
    diskBytes: auditBytes + (ownServers ? 400 * MB + 4 * dataBytes + 2 * writtenBytes : 0),
  };
}

export function replicaProcesses({ controller, replicas }: Scenario, arm: ArmName): number {
  return controller.mode === 'light' ? 1 : replicaCount(arm, replicas);
}

export function replicaProcessBytes({ objects, replicas, controller, wire }: Scenario, arm: ArmName): number {
  const dataBytes = objects.count * objects.size;
  const pageBytes = Math.min(objects.count, wire.pageSize) * objects.size;
  if (controller.mode !== 'light') {
    // A page is held as bytes, as text and as objects, and one that is not filtered may be full.
    const isFiltered = ARMS[arm].filtering === 'server';
    const shardBytes = dataBytes / replicaCount(arm, replicas);
    return 110 * MB + 3 * shardBytes + 5 * Math.min(pageBytes, isFiltered ? shardBytes : Infinity);
  }
  // Light watchers keep next to nothing, but all may hold a page at once, in pieces and then whole.
  return 150 * MB + 2 * Math.min(replicas * pageBytes, copiesSent(arm, replicas) * dataBytes);
}

/** What this many starts of an API server take, beyond what they take on the local cluster. */
export function restartSeconds(cluster: ClusterOptions['cluster'], starts: number): number {
  return cluster === 'kind' ? starts * KIND_RESTART_SECONDS : 0;
}
