// Each arm has a lone server here: a twin would take only half of the writes, and share the cores with the other.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Side } from '../../cluster/provider.js';
import { KubeClient } from '../../kube/client.js';
import type { ListRequest } from '../../measure/list-latency.js';
import { samplesOf } from '../../measure/prometheus.js';
import { sum } from '../../measure/samples.js';
import { nextRate } from '../../report/capacity/search.js';
import type { Probe, Window } from '../../run/capacity.js';
import { ROLES, type Role } from '../../scenario/arms.js';
import { loadOf } from '../../scenario/capacity.js';
import type { Stage, StagedArm } from '../trial/stage.js';
import type { Job } from './job.js';
import { onLastingPlane } from '../lasting-plane.js';
import { measureWindow, syncInTurn } from './window.js';

// Lists are seldom in production, and more of them would be a load of their own.
const LIST_INTERVAL_SECONDS = 5;

export async function searchLimits({ rig, run, save }: Job): Promise<void> {
  const { scenario } = run;
  for (const role of ROLES) {
    if (nextRate(run, role) === undefined) continue;
    rig.progress.step(`Limit of ${scenario[role]}: start`);
    await onLastingPlane(rig, [scenario[role]], (atLoad) =>
      atLoad(loadOf(scenario), async (stage) => {
        await syncInTurn(stage);
        for (let rate = nextRate(run, role); rate !== undefined; rate = nextRate(run, role)) {
          rig.progress.step(`Limit of ${scenario[role]}: ${rate} writes a second`);
          run.probes.push(await probe(stage, role, rate));
          await save();
        }
      }),
    );
  }
}

async function probe(stage: Stage, role: Role, rate: number): Promise<Probe> {
  const before = await secondsOnWrites(stage);
  const [measured, listSeconds] = await Promise.all([measureWindow(stage, rate), timeLists(stage)]);
  const after = await secondsOnWrites(stage);
  const [window] = (await measured.audit()) as [Window];
  const serverSeconds = after.server - before.server;
  return {
    ...window,
    role,
    listSeconds,
    etcdShare: serverSeconds > 0 ? (after.etcd - before.etcd) / serverSeconds : null,
  };
}

async function timeLists({ rig, arms, writer, signal }: Stage): Promise<number[]> {
  const { requests } = (arms[0] as StagedArm).fleet;
  const { steadySeconds } = rig.scenario;
  const count = Math.ceil(steadySeconds / LIST_INTERVAL_SECONDS);
  return Promise.all(
    Array.from({ length: count }, async (_, index) => {
      await sleep(((index + 0.5) / count) * steadySeconds * 1000, undefined, { signal });
      return writer.timeList(requests[index % requests.length] as ListRequest);
    }),
  );
}

/** Running totals, by the server's own clock. */
async function secondsOnWrites({ plane, signal }: Stage): Promise<{ server: number; etcd: number }> {
  await using admin = new KubeClient((plane.sides[0] as Side).admin);
  const scrape = (await admin.bytes({ path: '/metrics', accept: 'text/plain', signal })).toString();
  const total = (name: string, label: string, wanted: string[]): number =>
    sum(samplesOf(scrape, name).flatMap(({ labels, value }) => (wanted.includes(labels[label] ?? '') ? [value] : [])));
  return {
    server: total('apiserver_request_duration_seconds_sum', 'verb', ['POST', 'PATCH', 'DELETE']),
    etcd: total('etcd_request_duration_seconds_sum', 'operation', ['create', 'update', 'delete', 'get']),
  };
}
