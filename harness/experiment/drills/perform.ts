import { AsyncDisposableStack } from '@whatwg-node/disposablestack';
import { isWritersOwn } from '../../churn/names.js';
import { nowMs } from '../../churn/time.js';
import { startBalancer } from '../../cluster/balancer.js';
import type { Side } from '../../cluster/provider.js';
import { withoutBuckets } from '../../controller/effects/bucket-maps.js';
import type { Supervision } from '../../fleet/launcher.js';
import { localLauncher } from '../../fleet/local-launcher.js';
import { KubeClient } from '../../kube/client.js';
import { auditLedger } from '../../measure/audit-ledger.js';
import { Findings } from '../../measure/findings.js';
import { takeSnapshot } from '../../measure/snapshot.js';
import type { DrillResult } from '../../run/drills.js';
import { supervise } from '../supervise.js';
import { Churn } from './churn.js';
import { Direction, type Scene, type Stage } from './stage.js';
import { DrillFailure, InvalidDrill, type Drill, type Subject } from './subject.js';

interface Performance<S extends Subject> extends Pick<Scene, 'name' | 'rig' | 'timing' | 'ground'> {
  drill: Drill<S>;
  createSubject: (stage: Stage) => Promise<S>;
}

// Writes go on for a moment after a recovery, so that the audit also tries the streams that came out of it.
const AFTERMATH_MS = 300;

/** One drill, from fresh replicas to its audit. The control plane and its objects outlive it. */
export function performDrill<S extends Subject>(performance: Performance<S>): Promise<DrillResult> {
  const { name, rig, drill, ground, createSubject } = performance;
  return supervise([rig.signal, ground.plane.broken], async (supervision) => {
    await using stack = new AsyncDisposableStack();
    const stage = await setStage(performance, supervision, stack);
    const { admin, churn, signal } = stage;
    const { resource } = rig.workload;
    const watched = { resource, labelSelector: withoutBuckets(resource) };
    const start = await takeSnapshot(admin, watched, signal);
    await using subject = await createSubject(stage);
    // An earlier drill's churn may have deleted more than it created.
    const lacking = rig.scenario.objects.count - start.objects.filter(isWritersOwn).length;
    await churn.add(rig.workload, start, Math.max(0, lacking));

    const mishap = await inflict(drill, stage, subject);

    const writes = await churn.finish();
    const seconds = stage.secondsAt(nowMs());
    const { objects: live } = await takeSnapshot(admin, watched, signal);
    const mismatches = new Findings();
    auditLedger(
      start.objects.filter(isWritersOwn),
      writes,
      live.filter(isWritersOwn),
      mismatches,
      !!rig.scenario.controller.command,
    );
    const evidence = await subject.judge({ live, writes });
    if (mishap instanceof DrillFailure) evidence.findings.unshift({ kind: mishap.kind, detail: mishap.message });
    const acknowledged = writes.filter(
      ({ outcome, plannedMs }) => outcome === 'acknowledged' && plannedMs >= stage.faultFromMs,
    );
    const doubts = [
      ...(mishap instanceof InvalidDrill ? [mishap.message] : []),
      ...mismatches
        .list()
        .map(({ examples }) => `The server and the writer's ledger disagree: ${examples.join('; ')}.`),
      ...(acknowledged.length === 0 && !mishap
        ? ['No write was acknowledged during the drill. Raise churn.rate.']
        : []),
    ];
    const { steps, storms } = stage;
    const counts = { acknowledgedWrites: acknowledged.length, liveObjects: live.length };
    return { name, seconds, ...counts, steps, storms, invalid: doubts[0] ?? null, ...evidence };
  });
}

async function inflict<S extends Subject>(
  drill: Drill<S>,
  stage: Stage,
  subject: S,
): Promise<DrillFailure | InvalidDrill | undefined> {
  try {
    await subject.addReplicas(stage.rig.scenario.replicas);
    await subject.recover();
    stage.beginFault();
    await drill.fault(stage, subject);
    await subject.recover();
    stage.step('Recovered');
    await stage.linger(AFTERMATH_MS);
    return undefined;
  } catch (error) {
    if (error instanceof DrillFailure || error instanceof InvalidDrill) return error;
    throw error;
  }
}

async function setStage<S extends Subject>(
  { name, rig, drill, timing, ground }: Performance<S>,
  supervision: Supervision,
  stack: InstanceType<typeof AsyncDisposableStack>,
): Promise<Stage> {
  const { sides } = ground.plane;
  const [first, last] = [sides[0], sides.at(-1)] as [Side, Side];
  const balancer = drill.balanced ? stack.use(await startBalancer(sides.map(({ admin }) => admin.server))) : undefined;
  const address = balancer && { server: balancer.server };
  const front = { ...first.admin, ...address };
  const scene: Scene = {
    name,
    rig,
    key: drill.key ?? rig.scenario.key,
    timing,
    ground,
    front,
    admin: stack.use(new KubeClient(front)),
    churn: stack.use(new Churn({ ...last.writer, ...address }, rig.scenario.churn.rate)),
    launch: localLauncher(rig.workspace, supervision),
    defer: (cleanUp) =>
      stack.defer(async () => {
        if (!supervision.signal.aborted) await cleanUp();
      }),
    signal: supervision.signal,
  };
  return Object.assign(new Direction(scene), scene);
}
