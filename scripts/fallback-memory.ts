// `node dist/scripts/fallback-memory.js [objects]`: what a replica of the sharded controller holds when the server
// ignores its selector, beside what it holds when the server filters. Each replica is this file again, forked.
import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Side } from '../harness/cluster/provider.js';
import { Controller } from '../harness/controller/controller.js';
import type { ControllerSettings } from '../harness/controller/options.js';
import type { Endpoint } from '../harness/kube/endpoint.js';
import { PODS } from '../harness/kube/resource.js';
import { ownPeakBytes, settledBytes } from '../harness/measure/os.js';
import { formatValue } from '../harness/report/format.js';

type Request = { endpoint: Endpoint; settings: ControllerSettings } | 'count' | 'weigh';

const DEFAULT_OBJECTS = 10_000;
const CASES = [
  { label: 'Gate on, 4 replicas', gate: true, replicas: 4, fallback: 'backpressure' },
  { label: 'Gate off, 4 replicas, backpressure', gate: false, replicas: 4, fallback: 'backpressure' },
  { label: 'Gate off, 4 replicas, disable', gate: false, replicas: 4, fallback: 'disable' },
  { label: 'Gate on, 1 replica', gate: true, replicas: 1, fallback: 'backpressure' },
] as const;

if (process.send) serveAsReplica();
else await measure(Number(process.argv[2] ?? DEFAULT_OBJECTS));

async function measure(objects: number): Promise<void> {
  // Imported here, so that they add nothing to a replica's memory.
  const { buildRig } = await import('../harness/experiment/rig.js');
  const { loadScenario } = await import('../harness/scenario/load.js');
  const { QUIET_PROGRESS: progress, scriptSignal } = await import('./script.js');
  const [gates, signal] = [[false, true], scriptSignal()];
  const scenario = await loadScenario(undefined, [`objects.count=${objects}`]);
  await using rig = await buildRig({ scenario, gates, progress, signal, clusterOptions: { cluster: 'local' } });
  await using plane = await rig.provider.start(gates, signal);

  for (const [index, { label, gate, replicas, fallback }] of CASES.entries()) {
    const children = Array.from({ length: replicas }, () =>
      fork(new URL(import.meta.url), { execArgv: ['--expose-gc'] }),
    );
    const ask = async (child: ChildProcess, request: Request): Promise<number[]> => {
      child.send(request);
      return (await once(child, 'message', { signal }))[0] as number[];
    };
    const askAll = (request: Request): Promise<number[][]> => Promise.all(children.map((child) => ask(child, request)));
    try {
      // All have loaded before any joins, so that none starts with more than its share.
      await askAll('count');
      const settings = { name: `case-${index}`, namespace: 'default', resource: PODS, fallback };
      await askAll({ endpoint: (plane.sides[gates.indexOf(gate)] as Side).admin, settings });
      while ((await askAll('count')).flat().reduce((sum, count) => sum + count) < objects) await sleep(200);
      const weights = await askAll('weigh');
      const largest = (at: number): string => formatValue(Math.max(...weights.map((each) => each[at] ?? NaN)), 'bytes');
      console.log(`${label}: the largest settled at ${largest(0)}, and peaked at ${largest(1)}`);
    } finally {
      for (const child of children) child.kill();
    }
  }
}

function serveAsReplica(): void {
  let controller: Controller | undefined;
  process.on('disconnect', () => process.exit());
  process.on('message', (request: Request) => {
    if (typeof request === 'object') {
      controller = new Controller(request.endpoint, { ...request.settings, reconcile: () => undefined });
      void controller.run();
    }
    process.send?.(request === 'weigh' ? [settledBytes(), ownPeakBytes()] : [controller?.status?.objects ?? 0]);
  });
}
