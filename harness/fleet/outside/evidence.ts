import { KubeClient } from '../../kube/client.js';
import { percentile, sum } from '../../measure/samples.js';
import { totalTraffic, type OwnEvidence } from '../../run/own-controller.js';
import type { OutsideGroup } from './group.js';
import type { OutsideReplica } from './replica.js';

const PROBES = 21;

/** Call it last: it sends requests of its own through a proxy. */
export async function evidenceOf(group: OutsideGroup, signal: AbortSignal): Promise<OwnEvidence> {
  const findings = await group.inspect();
  const { readings, replicas } = group;
  return {
    resources: totalTraffic(readings.flatMap(({ resources }) => resources)),
    wires: [...new Set(readings.flatMap(({ wires }) => wires))],
    forbidden: [...new Set(readings.flatMap(({ forbidden }) => forbidden))],
    findings,
    proxy: {
      cpuSeconds: sum(readings.map(({ proxyCpuSeconds }) => proxyCpuSeconds)),
      addedSeconds: await addedSeconds(replicas[0] as OutsideReplica, signal),
    },
  };
}

async function addedSeconds({ endpoint, plan }: OutsideReplica, signal: AbortSignal): Promise<number> {
  await using proxied = new KubeClient(endpoint);
  await using direct = new KubeClient(plan.proxy.upstream);
  const time = async (client: KubeClient): Promise<number> => {
    const startMs = performance.now();
    await client.bytes({ path: '/version', signal });
    return (performance.now() - startMs) / 1000;
  };
  const differences: number[] = [];
  for (let probe = 0; probe < PROBES; probe++) differences.push((await time(proxied)) - (await time(direct)));
  return percentile(differences, 0.5) as number;
}
