// An unsharded watcher beside each arm's replicas, which stands for the cluster's other controllers.
import { AsyncDisposableStack } from '@whatwg-node/disposablestack';
import { nowMs } from '../../churn/time.js';
import type { Side } from '../../cluster/provider.js';
import type { Fleet } from '../../fleet/fleet.js';
import type { Worker } from '../../fleet/launcher.js';
import { startLightFleet } from '../../fleet/light-fleet.js';
import { localLauncher } from '../../fleet/local-launcher.js';
import { auditEvents } from '../../measure/audit-events.js';
import { Findings } from '../../measure/findings.js';
import type { ListRequest } from '../../measure/list-latency.js';
import { metricsOf } from '../../scenario/metrics.js';
import { inTurn, type Stage } from './stage.js';
import type { Steady } from './steady.js';

/** Runs the steady phase. If the scenario asks for it, also gives each arm's bystander's lag for each write. */
export async function withBystanders(
  stage: Stage,
  measure: () => Promise<Steady[]>,
): Promise<{ steady: Steady[]; bystanderLags: number[][] }> {
  const { rig, signal } = stage;
  if (!metricsOf(rig.scenario).includes('bystander.lag.p99')) {
    return { steady: await measure(), bystanderLags: stage.arms.map(() => []) };
  }
  // A crash shows in the next call to it.
  const launch = localLauncher(rig.workspace, { signal, onCrash: () => undefined });
  await using stack = new AsyncDisposableStack();
  const bystanders = await inTurn(stage, async ({ name, target, fleet }) => {
    const own = {
      endpoint: (stage.plane.sides[target] as Side).replica,
      filtering: 'client',
      index: 0,
      count: 1,
    } as const;
    const request = { ...(fleet.requests[0] as ListRequest), ...own };
    const launchHost = (): Promise<Worker<'light-watchers'>> => launch('light-watchers', `the bystander of ${name}`);
    const bystander = stack.use(
      await startLightFleet([request], rig.scenario.controller.encoding ?? 'json', launchHost),
    );
    await bystander.sync();
    return bystander;
  });

  const startMs = nowMs();
  const steady = await measure();
  const writes = (await stage.writer.ledger()).filter(
    ({ plannedMs, outcome }) => plannedMs >= startMs && outcome === 'acknowledged',
  );
  const lagsOf = async (bystander: Fleet): Promise<number[]> => {
    const { knownMs } = auditEvents(writes, await bystander.histories(), () => 0, new Findings());
    // An event that has not come has waited at least until now.
    const endMs = nowMs();
    return writes.map((write) => ((knownMs.get(write) ?? endMs) - write.plannedMs) / 1000);
  };
  return { steady, bystanderLags: await Promise.all(bystanders.map(lagsOf)) };
}
