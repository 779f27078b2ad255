// Light watchers as a run uses them, audit records included, against as many client-go informers in one process.
// They take turns, since client-go's alone can fill two cores. Both read protobuf, without gzip.
import type { Side } from '../../harness/cluster/provider.js';
import { onPlane, type Stage, type StagedArm } from '../../harness/experiment/trial/stage.js';
import { nodeFlags } from '../../harness/fleet/node-flags.js';
import { sum } from '../../harness/measure/samples.js';
import { copiesSent, type ArmName } from '../../harness/scenario/arms.js';
import { formatSelector } from '../../harness/sharding/selector.js';
import { equalShard } from '../../harness/sharding/shard.js';
import { nodeContender, onBed, startContender } from './bed.js';
import { buildClientGo, churnUntilEnded, lastLine } from './informers.js';
import type { Row } from './row.js';

const OBJECTS = 200;
const WATCHERS = 64;
const WRITES_PER_SECOND = 200;
const ROUND_SECONDS = 3;
const ROUNDS = 3;
// Go has no compiler to warm.
const WARM_UP_SECONDS = { node: 8, go: 1 };
const CONTESTS = [
  { name: 'unsharded', arm: 'gate-only', target: 0.15 },
  { name: 'sharded', arm: 'server-side', target: 0.5 },
] as const;

export function lightWatcherRows(signal: AbortSignal): Promise<Row[]> {
  return onBed({ count: OBJECTS }, signal, async (stage, side) => {
    const clientGo = await buildClientGo(stage);
    const rows: Row[] = [];
    for (const { name, arm, target } of CONTESTS) {
      const [light, bare]: [Row['rounds'], Row['rounds']] = [[], []];
      for (const ours of await lightWatcherRounds(stage, arm)) {
        const theirs = await contenderRound(stage, side, [clientGo], arm, WARM_UP_SECONDS.go);
        const floor = [...nodeContender('bare', nodeFlags('light-watchers')), 'protobuf'];
        light.push({ ours, theirs });
        bare.push({ ours: await contenderRound(stage, side, floor, arm, WARM_UP_SECONDS.node), theirs });
      }
      const row = { against: 'client-go', unit: 'seconds' } as const;
      rows.push({ ...row, name: `Light watchers: CPU per delivery, ${name}`, target, rounds: light });
      rows.push({ ...row, name: `Bare Node: CPU per delivery, ${name}`, rounds: bare });
    }
    return rows;
  });
}

function lightWatcherRounds({ rig, plane }: Stage, arm: ArmName): Promise<number[]> {
  const controller = { mode: 'light', encoding: 'protobuf' } as const;
  const scenario = { ...rig.scenario, controller, replicas: WATCHERS, wire: { ...rig.scenario.wire, gzip: false } };
  return onPlane({ ...rig, scenario }, plane, [arm], async ({ arms, writer }) => {
    const { fleet } = arms[0] as StagedArm;
    const readAfter = async (seconds: number): Promise<{ cpuSeconds: number; events: number }> => {
      await writer.churn({ ratePerSecond: WRITES_PER_SECOND, seconds });
      const readings = await fleet.read();
      return {
        cpuSeconds: readings[0]?.sharedCpuSeconds ?? NaN,
        events: sum(readings.map(({ stats }) => stats.watchEvents)),
      };
    };
    await fleet.sync();
    const rounds: number[] = [];
    for (let before = await readAfter(WARM_UP_SECONDS.node); rounds.length < ROUNDS;) {
      const after = await readAfter(ROUND_SECONDS);
      rounds.push((after.cpuSeconds - before.cpuSeconds) / (after.events - before.events));
      before = after;
    }
    return rounds;
  });
}

async function contenderRound(
  stage: Stage,
  side: Side,
  command: string[],
  arm: ArmName,
  warmUpSeconds: number,
): Promise<number> {
  const eventsPerSecond = WRITES_PER_SECOND * copiesSent(arm, WATCHERS);
  const contender = await startContender(stage, command, side.replica, {
    selectors: Array.from({ length: WATCHERS }, (_, index) =>
      arm === 'server-side' ? formatSelector(equalShard('uid', index, WATCHERS)) : '',
    ),
    warmUpEvents: warmUpSeconds * eventsPerSecond,
    measuredEvents: ROUND_SECONDS * eventsPerSecond,
  });
  await contender.firstLine;
  await churnUntilEnded(stage, WRITES_PER_SECOND, [contender]);
  return (await lastLine(contender)).eventCpuSeconds;
}
