// Every drill, for the reference controller. Those written out here need to know who owns what.
import { createNamespaces } from '../../../churn/namespaces.js';
import { HEALTHY_WATCH_MS } from '../../../controller/informer.js';
import { collectionPath } from '../../../kube/resource.js';
import type { DrillName } from '../../../scenario/drills.js';
import { overload } from '../faults/overload.js';
import { replicaKill } from '../faults/replica-kill.js';
import { rollout } from '../faults/rollout.js';
import { apiServerRestart, gateOff } from '../faults/servers.js';
import { expiredVersion, stalledWatch } from '../faults/watches.js';
import type { Stage } from '../stage.js';
import { DrillFailure, InvalidDrill, type Drill } from '../subject.js';
import type { ReferenceSubject, Replica } from './subject.js';

/* eslint-disable @typescript-eslint/no-unsafe-class-instance-assignment -- A fault for any subject suits this one. */
export const REFERENCE_DRILLS: Record<DrillName, Drill<ReferenceSubject>> = {
  'replica-kill': replicaKill,
  'replica-pause': { fault: pausePastLease },
  'leader-kill': { fault: killEditorInHandoff },
  'rolling-restart': { fault: restartInTurn },
  'scale-out': {
    fault: (_, subject) => subject.addReplicas(Math.ceil(subject.replicas.length / 2)),
  },
  'scale-in': { fault: stopHalf },
  'handoff-abort': { fault: abortHandoff },
  'hot-namespace': { key: 'namespace', fault: heatNamespace },
  'expired-version': { fault: stormWithAndWithoutBudget },
  'stalled-watch': stalledWatch,
  overload,
  'apiserver-restart': apiServerRestart,
  'gate-off': gateOff,
  rollout,
};
/* eslint-enable @typescript-eslint/no-unsafe-class-instance-assignment */

const HOT_NAMESPACE = 'hot-shardbench';
const MIN_HOT_OBJECTS = 150;
// Far above the scenario's rate, the creates would swamp the effect store and the machine, and the drill would time that.
const HOT_SHARE_OF_RATE = 0.5;
const MIN_HOT_CREATES_PER_SECOND = 25;
// Three storms of each kind, in an order that favours neither as the processes warm up.
const STORMS_IGNORE_BUDGET = [false, true, true, false, false, true];

async function pausePastLease(stage: Stage, subject: ReferenceSubject): Promise<void> {
  const { history, replicas } = subject;
  const busy = replicas.find(({ name }) => name === history.of('effect').at(-1)?.replica) as Replica;
  const resume = await subject.pauseReplica(busy);
  await subject.recover({ shortHanded: true });
  resume();
  const pausedMs = history.of('paused').at(-1)?.atMs ?? 0;
  const hasWrittenLate = (): boolean =>
    history.of('effect').some(({ replica, sentMs }) => replica === busy.name && sentMs >= pausedMs);
  if (!(await stage.until(hasWrittenLate)))
    throw new InvalidDrill(`${busy.name} never sent the effect that it was paused on.`);
}

async function killEditorInHandoff(stage: Stage, subject: ReferenceSubject): Promise<void> {
  const { history } = subject;
  // A replica that cannot list holds its handoff open.
  const [newcomer] = await subject.addReplicas(1, { refuseLists: true });
  if (!(await stage.until(() => history.table?.next !== undefined)))
    throw new DrillFailure('no-handoff', 'No handoff began for a new replica.');
  const editor = history.of('joined').find(({ identity }) => identity === history.table?.editor)?.replica;
  await subject.killReplica(subject.replicas.find(({ name }) => name === editor));
  await newcomer?.worker.api.refuseLists(false);
}

async function restartInTurn(_: Stage, subject: ReferenceSubject): Promise<void> {
  for (const replica of [...subject.replicas]) {
    await subject.addReplicas(1);
    await subject.recover();
    await subject.stopReplica(replica);
    await subject.recover();
  }
}

async function stopHalf(_: Stage, subject: ReferenceSubject): Promise<void> {
  const leaving = subject.replicas.slice(0, Math.floor(subject.replicas.length / 2));
  await Promise.all(leaving.map((replica) => subject.stopReplica(replica)));
}

async function abortHandoff(stage: Stage, subject: ReferenceSubject): Promise<void> {
  const { history } = subject;
  const sinceGeneration = history.table?.generation ?? 0;
  const [newcomer] = (await subject.addReplicas(1, { refuseLists: true })) as [Replica];
  const isNewcomer = (owner: string): boolean =>
    history.of('joined').some(({ replica, identity }) => replica === newcomer.name && identity === owner);
  const wasMoved = (): boolean =>
    history.tables().some(({ cause, ranges }) => cause === 'handoff' && ranges.some(({ owner }) => isNewcomer(owner)));
  const wasAborted = (): boolean =>
    history.tables().some(({ cause, generation }) => cause === 'abort' && generation > sinceGeneration);
  if (!(await stage.until(() => wasAborted() || wasMoved())))
    throw new DrillFailure('stuck-handoff', 'A handoff that could not finish was never aborted.');
  const isMoved = wasMoved();
  stage.step(`Let ${newcomer.name} list, after the handoff was ${isMoved ? 'committed' : 'aborted'}`);
  await newcomer.worker.api.refuseLists(false);
  if (isMoved)
    throw new DrillFailure('moved-at-once', `Ranges were moved to ${newcomer.name} before it had listed them.`);
}

async function heatNamespace(stage: Stage, subject: ReferenceSubject): Promise<void> {
  const { admin, churn, rig, signal } = stage;
  const { workload, scenario } = rig;
  await createNamespaces(admin, [HOT_NAMESPACE], signal);
  stage.defer(() => admin.bytes({ method: 'DELETE', path: collectionPath(workload.resource, HOT_NAMESPACE), signal }));
  // Nearly two replicas' worth.
  const count = Math.max(MIN_HOT_OBJECTS, Math.ceil((scenario.objects.count * 2) / (scenario.replicas - 1)));
  stage.step(`Began creating ${count} objects in ${HOT_NAMESPACE}`);
  const restraint = { burstPerSecond: Math.max(MIN_HOT_CREATES_PER_SECOND, HOT_SHARE_OF_RATE * scenario.churn.rate) };
  await churn.add({ ...workload, namespaces: [HOT_NAMESPACE], restraint }, { version: 0, objects: [] }, count);
  const sharers = (): number =>
    new Set(
      subject.history.table?.ranges.filter(({ namespace }) => namespace === HOT_NAMESPACE).map(({ owner }) => owner),
    ).size;
  if (!(await stage.until(() => sharers() > 1)))
    throw new DrillFailure('unbalanced', `${HOT_NAMESPACE} was never shared between replicas.`);
  stage.step(`${sharers()} replicas share ${HOT_NAMESPACE}`);
}

async function stormWithAndWithoutBudget(stage: Stage, subject: ReferenceSubject): Promise<void> {
  for (const ignores of STORMS_IGNORE_BUDGET) {
    // A watch that expires soon after it opened is met with backoff, which would be counted as the budget's cost.
    await stage.linger(HEALTHY_WATCH_MS);
    await subject.ignoreListBudget(ignores);
    await expiredVersion.fault(stage, subject);
    await subject.recover();
  }
}
