import type { Side } from '../../harness/cluster/provider.js';
import type { Stage } from '../../harness/experiment/trial/stage.js';
import { nodeFlags } from '../../harness/fleet/node-flags.js';
import { processPeakBytes } from '../../harness/measure/os.js';
import { packagePath } from '../../harness/process/package.js';
import type { ManagedProcess } from '../../harness/process/workspace.js';
import type { Unit } from '../../harness/scenario/metrics.js';
import { nodeContender, onBed, startContender } from './bed.js';
import type { Row } from './row.js';

/** A contender prints one JSON line when it has synced, and another when it has had these events, and then ends. */
export interface InformerContest {
  /** One informer for each. The empty one asks for everything. */
  selectors: string[];
  warmUpEvents: number;
  measuredEvents: number;
}

interface Costs {
  syncCpuSeconds: number;
  retainedBytes: number;
  peakBytes: number;
  eventCpuSeconds: number;
}

const OBJECTS = 10_000;
const EVENTS_PER_SECOND = 400;
const CONTEST: InformerContest = { selectors: [''], warmUpEvents: 2000, measuredEvents: 1600 };
const ROUNDS = 5;
// Libraries run as their users start them. The flag only lets them be weighed.
const STOCK_NODE = ['--expose-gc'];

const COSTS: Record<keyof Costs, [name: string, unit: Unit]> = {
  syncCpuSeconds: ['sync CPU', 'seconds'],
  retainedBytes: ['retained memory', 'bytes'],
  peakBytes: ['peak memory', 'bytes'],
  eventCpuSeconds: ['CPU per event', 'seconds'],
};
const FLOOR = { syncCpuSeconds: undefined, eventCpuSeconds: undefined };
const MATCHES: { ours: string; theirs: string; targets: Partial<Record<keyof Costs, number | undefined>> }[] = [
  { ours: 'Informer', theirs: 'client-node', targets: { syncCpuSeconds: 0.5, peakBytes: 0.5 } },
  {
    ours: 'Lazy informer',
    theirs: 'client-go',
    targets: { syncCpuSeconds: 0.5, retainedBytes: 0.5, eventCpuSeconds: 0.5 },
  },
  {
    ours: 'Lazy informer',
    theirs: 'client-node',
    targets: { syncCpuSeconds: 0.35, retainedBytes: 0.35, eventCpuSeconds: 0.35, peakBytes: 0.35 },
  },
  { ours: 'Bare Node', theirs: 'client-go', targets: FLOOR },
  { ours: 'Bare Node', theirs: 'client-node', targets: FLOOR },
];

export function informerRows(signal: AbortSignal, template?: string): Promise<Row[]> {
  return onBed({ count: OBJECTS, template }, signal, async (stage, side) => {
    const commands = {
      Informer: nodeContender('informer', nodeFlags('replica')),
      'Lazy informer': nodeContender('library', STOCK_NODE),
      'Bare Node': nodeContender('bare', STOCK_NODE),
      'client-node': nodeContender('client-node', STOCK_NODE),
      'client-go': [await buildClientGo(stage)],
    };
    const rounds: Map<string, Costs>[] = [];
    while (rounds.length < ROUNDS) rounds.push(await race(stage, side, commands));
    return MATCHES.flatMap(({ ours, theirs, targets }) =>
      (Object.keys(targets) as (keyof Costs)[]).map((cost) => ({
        name: `${ours}: ${COSTS[cost][0]}`,
        against: theirs,
        unit: COSTS[cost][1],
        target: targets[cost],
        rounds: rounds.map((round) => ({
          ours: round.get(ours)?.[cost] ?? NaN,
          theirs: round.get(theirs)?.[cost] ?? NaN,
        })),
      })),
    );
  });
}

export async function buildClientGo({ rig: { workspace }, signal }: Stage): Promise<string> {
  const program = `${await workspace.folder('client-go')}/informer`;
  const args = ['build', '-trimpath', '-buildvcs=false', '-gcflags=all=-dwarf=false', '-o', program];
  const cwd = packagePath('scripts/perf/contenders/client-go');
  await workspace.run('The build of the client-go contender', 'go', args, { cwd, env: { CGO_ENABLED: '0' }, signal });
  return program;
}

/** The contenders sync one at a time, and then follow the same events. */
async function race(stage: Stage, side: Side, commands: Record<string, string[]>): Promise<Map<string, Costs>> {
  const synced = [];
  for (const [name, command] of Object.entries(commands)) {
    const contender = await startContender(stage, command, side.replica, CONTEST);
    const costs = JSON.parse(await contender.firstLine) as Costs;
    synced.push({ name, contender, costs: { ...costs, peakBytes: processPeakBytes(contender.pid) ?? NaN } });
  }
  await churnUntilEnded(
    stage,
    EVENTS_PER_SECOND,
    synced.map(({ contender }) => contender),
  );
  const results = new Map<string, Costs>();
  for (const { name, contender, costs } of synced) results.set(name, { ...costs, ...(await lastLine(contender)) });
  return results;
}

/** A contender ends by itself once it has had its events, however far behind it falls. */
export async function churnUntilEnded(
  { writer }: Stage,
  ratePerSecond: number,
  contenders: ManagedProcess[],
): Promise<void> {
  const churning = writer.churn({ ratePerSecond, seconds: 60 });
  await Promise.race([Promise.all(contenders.map(({ exited }) => exited)), churning]);
  await Promise.all([writer.stop(), churning]);
}

export async function lastLine(contender: ManagedProcess): Promise<Pick<Costs, 'eventCpuSeconds'>> {
  const exit = await contender.stop('SIGKILL');
  if (exit.code !== 0) throw new Error(`A contender did not get all of its events: ${contender.explain(exit)}`);
  return JSON.parse(contender.outputTail().trimEnd().split('\n').at(-1) ?? '') as Pick<Costs, 'eventCpuSeconds'>;
}
