// An unsharded watcher beside each arm's replicas, which stands for the cluster's other controllers.
import { AsyncDisposableStack } from '@whatwg-node/disposablestack';
import type { Side } from '../../cluster/provider.js';
import type { Fleet } from '../../fleet/fleet.js';
import type { Worker } from '../../fleet/launcher.js';
import { startLightFleet } from '../../fleet/light-fleet.js';
import type { WorkerClock } from '../../fleet/worker-clock.js';
import type { ListRequest } from '../../measure/list-latency.js';
import { metricsOf } from '../../scenario/metrics.js';
import { forWorkers } from '../pods.js';
import { followWrites } from './follow-writes.js';
import { inTurn, together, type Stage } from './stage.js';
import type { Steady } from './steady.js';

/** Runs the steady phase. If the scenario asks for it, also gives each arm's bystander's p99 lag. */
export async function withBystanders(
  stage: Stage,
  measure: () => Promise<Steady[]>,
): Promise<{ steady: Steady[]; bystanderLag: (number | undefined)[]; bystanderClocks: WorkerClock[] }> {
  const { rig, launch } = stage;
  if (!metricsOf(rig.scenario).includes('bystander.lag.p99')) {
    return { steady: await measure(), bystanderLag: stage.arms.map(() => undefined), bystanderClocks: [] };
  }
  await using stack = new AsyncDisposableStack();
  const bystanders = await inTurn(stage, async ({ name, target, fleet }) => {
    const own = {
      endpoint: forWorkers(rig, (stage.plane.sides[target] as Side).replica),
      filtering: 'client',
      index: 0,
      count: 1,
    } as const;
    const request = { ...(fleet.requests[0] as ListRequest), ...own };
    const launchHost = (): Promise<Worker<'light-watchers'>> => launch('light-watchers', `the bystander of ${name}`);
    const bystander = stack.use(
      await startLightFleet([request], rig.scenario.controller.encoding ?? 'json', launchHost),
    );
    await bystander.checkClocks();
    await bystander.sync();
    return bystander;
  });

  const steady = await measure();
  await Promise.all(bystanders.map((bystander) => bystander.checkClocks()));
  const bystanderLag = await together(stage, async ({ target }) => {
    const watcher = { fleet: bystanders[target] as Fleet, target };
    const { timings } = await followWrites(stage.writer, watcher, () => 0, [steady[target] as Steady]);
    return timings[0]?.lag.percentile(0.99);
  });
  return { steady, bystanderLag, bystanderClocks: bystanders.flatMap(({ clocks }) => clocks) };
}
