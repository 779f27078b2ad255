// Both writers are read from outside, alike: CPU from the OS, and writes from etcd's revision.
import { setTimeout as sleep } from 'node:timers/promises';
import type { WriterOptions } from '../../harness/churn/writer.js';
import type { Side } from '../../harness/cluster/provider.js';
import { findK6 } from '../../harness/experiment/loadtest/find-k6.js';
import type { Stage } from '../../harness/experiment/trial/stage.js';
import { nodeFlags } from '../../harness/fleet/node-flags.js';
import { KubeClient } from '../../harness/kube/client.js';
import { processCpuSeconds } from '../../harness/measure/os.js';
import { packagePath } from '../../harness/process/package.js';
import { nodeContender, onBed, startContender, type Job } from './bed.js';
import type { Row } from './row.js';

interface Contest {
  type: 'update' | 'create';
  /** Without it, 16 writes are kept in flight. */
  ratePerSecond?: number;
}
export type WriterJob = Job & Contest & WriterOptions;

const CONTESTS: (Contest & Pick<Row, 'name' | 'target'>)[] = [
  { name: 'Writer CPU per patch', type: 'update', target: 0.4 },
  { name: 'Writer CPU per patch, paced at 200 a second', type: 'update', ratePerSecond: 200 },
  { name: 'Writer CPU per create', type: 'create', target: 0.4 },
];
const WARM_UP_WRITES = 6000;
const MAX_WARM_UP_SECONDS = 10;
const ROUND_SECONDS = 2;
const ROUNDS = 3;

export function writerRows(signal: AbortSignal): Promise<Row[]> {
  return onBed({ count: 2000 }, signal, async (stage, side) => {
    const k6 = await findK6(stage.rig.workspace, console.error, signal);
    const script = packagePath('scripts/perf/contenders/k6-writer.ts');
    const commands = {
      ours: nodeContender('writer', nodeFlags('writer')),
      theirs: [k6, 'run', '--quiet', '--no-usage-report', '--address=', script],
    };
    const rows: Row[] = [];
    for (const [seed, contest] of CONTESTS.entries()) {
      const job = { ...contest, workload: stage.rig.workload, inventory: await stage.snapshot(), seed: seed + 1 };
      const ours = await cpuPerWrite(stage, side, commands.ours, job);
      const theirs = await cpuPerWrite(stage, side, commands.theirs, job);
      const rounds = ours.map((seconds, round) => ({ ours: seconds, theirs: theirs[round] ?? NaN }));
      rows.push({ ...contest, against: 'k6', unit: 'seconds', rounds });
    }
    return rows;
  });
}

async function cpuPerWrite(stage: Stage, side: Side, command: string[], job: object): Promise<number[]> {
  await using admin = new KubeClient(side.admin);
  await using contender = await startContender(stage, command, side.writer, job);
  const signal = AbortSignal.any([stage.signal, contender.crashed]);
  const readAfter = async (seconds: number): Promise<{ writes: number; cpuSeconds: number }> => {
    await sleep(seconds * 1000, undefined, { signal });
    const list = await admin.json<{ metadata: { resourceVersion: string } }>({ path: '/api/v1/limitranges' });
    return { writes: Number(list.metadata.resourceVersion), cpuSeconds: processCpuSeconds(contender.pid) ?? NaN };
  };

  const start = await readAfter(0);
  let before = start;
  for (let second = 0; second < MAX_WARM_UP_SECONDS && before.writes - start.writes < WARM_UP_WRITES; second++) {
    before = await readAfter(1);
  }
  const rounds: number[] = [];
  while (rounds.length < ROUNDS) {
    const after = await readAfter(ROUND_SECONDS);
    rounds.push((after.cpuSeconds - before.cpuSeconds) / (after.writes - before.writes));
    before = after;
  }
  return rounds;
}
