// `npm run calibrate [runs] [key=value...]`: how far the standard scenario's steady API server CPU can be trusted on
// this machine. Trials stop after the steady phase, since nothing later bears on that figure.
import { buildRig, type Rig } from '../harness/experiment/rig.js';
import { onStage, type Stage } from '../harness/experiment/trial/stage.js';
import { measureSteady } from '../harness/experiment/trial/steady.js';
import { syncAndWarm } from '../harness/experiment/trial/sync.js';
import type { Side } from '../harness/cluster/provider.js';
import { KubeClient } from '../harness/kube/client.js';
import type { ListMetadata } from '../harness/kube/codec.js';
import { collectionPath } from '../harness/kube/resource.js';
import { percentile } from '../harness/measure/samples.js';
import { judge } from '../harness/report/comparison/judgement.js';
import { formatChange, formatInterval, formatValue } from '../harness/report/format.js';
import { mean, ratioInterval, type Interval } from '../harness/report/statistics.js';
import type { ArmName } from '../harness/scenario/arms.js';
import { effectiveLimits, type Bound } from '../harness/scenario/limits.js';
import { loadScenario } from '../harness/scenario/load.js';
import { QUIET_PROGRESS, scriptSignal } from './script.js';

/** Steady cores of the two arms in one window. */
interface Pair {
  baseline: number;
  candidate: number;
}

const DEFAULT_RUNS = 4;
const MAX_HALF_WIDTH = 0.02;
const MAX_BIAS = 0.01;
const LONG_SECONDS = 60;
const LONG_TRIALS = 2;
const MAX_RATIO_DISAGREEMENT = 0.03;
const MAX_CORES_DISAGREEMENT = 0.1;
// Watchers that the candidate's server must feed as well: about a fifth more CPU.
const PLANTED_WATCHERS = 40;

const scenario = await loadScenario('standard', process.argv.slice(3));
const request = { scenario, gates: [false, true], progress: QUIET_PROGRESS, signal: scriptSignal() };
await using rig = await buildRig({ ...request, clusterOptions: { cluster: 'local' } });
await againstItself(rig, Number(process.argv[2] ?? DEFAULT_RUNS));
await againstLongWindow(rig);
await againstRegression(rig);

async function againstItself(rig: Rig, runCount: number): Promise<void> {
  const runs: Pair[][] = [];
  while (runs.length < runCount) {
    const pairs = (await trials(rig, 'client-side', scenario.trials, [scenario.steadySeconds])).flat();
    runs.push(pairs);
    console.log(`An arm against itself, run ${runs.length}: ${describe(pairs)}`);
  }
  const halfWidths = runs.map(intervalOf).map(({ low, high }) => Math.sqrt((high ?? NaN) / (low ?? NaN)) - 1);
  const median = mean([percentile(halfWidths, 0.5), percentile(halfWidths, 0.501)] as number[]);
  conclude(median <= MAX_HALF_WIDTH, `Median half-width: ${(median * 100).toFixed(1)}%`);
  conclude(Math.abs(intervalOf(runs.flat()).estimate - 1) < MAX_BIAS, `Pooled bias: ${describe(runs.flat())}`);
}

async function againstLongWindow(rig: Rig): Promise<void> {
  const windows = await trials(rig, 'server-side', LONG_TRIALS, [scenario.steadySeconds, LONG_SECONDS]);
  const [short, long] = [0, 1].map((index) => windows.map((pairs) => pairs[index])) as [Pair[], Pair[]];
  const agree = (read: (pairs: Pair[]) => number, most: number, format: (value: number) => string): void =>
    conclude(
      Math.abs(read(short) / read(long) - 1) <= most,
      `${format(read(short))} in the standard window, and ${format(read(long))} in ${LONG_SECONDS} s`,
    );
  agree(
    (pairs) => intervalOf(pairs).estimate,
    MAX_RATIO_DISAGREEMENT,
    (ratio) => `a change of ${formatChange(ratio)}`,
  );
  agree(
    (pairs) => mean(pairs.map(({ baseline }) => baseline)),
    MAX_CORES_DISAGREEMENT,
    (cores) => formatValue(cores, 'cores'),
  );
}

async function againstRegression(rig: Rig): Promise<void> {
  const pairs = (await trials(rig, 'client-side', scenario.trials, [scenario.steadySeconds], PLANTED_WATCHERS)).flat();
  const limit = effectiveLimits(scenario).find(({ metric }) => metric === 'apiserver.cpu.steady') as Bound;
  const unused = { baseline: null, candidate: null, difference: null, unavailable: null };
  const { outcome } = judge(limit, { ...unused, unit: 'cores', ratio: intervalOf(pairs), unpaired: false });
  conclude(outcome === 'fail', `A planted regression of ${describe(pairs)} gives: ${outcome}`);
}

/** For each trial, a pair for each of its windows. The baseline is `client-side`, and the order swaps as in a run. */
async function trials(
  rig: Rig,
  candidate: ArmName,
  count: number,
  windowSeconds: number[],
  extraWatchers = 0,
): Promise<Pair[][]> {
  const results: Pair[][] = [];
  while (results.length < count) {
    const candidateAt = results.length % 2 === 0 ? 1 : 0;
    const arms = (['client-side'] as ArmName[]).toSpliced(candidateAt, 0, candidate);
    const pairs: Pair[] = [];
    await onStage(rig, arms, async (stage) => {
      await using client = new KubeClient((stage.plane.sides[candidateAt] as Side).replica);
      await syncAndWarm(stage);
      await addWatchers(stage, client, extraWatchers);
      for (const seconds of windowSeconds) {
        const cores = (await measureSteady(stage, scenario.churn.rate, seconds)).map((arm) => arm.serverCores ?? NaN);
        pairs.push({ baseline: cores[1 - candidateAt] as number, candidate: cores[candidateAt] as number });
      }
    });
    results.push(pairs);
  }
  return results;
}

/** They end with the client. A busy server cuts watches off, and the regression would go with them, so each returns. */
async function addWatchers(stage: Stage, client: KubeClient, count: number): Promise<void> {
  const path = collectionPath(stage.rig.workload.resource);
  const follow = async (opened: () => void): Promise<never> => {
    for (;;) {
      const { metadata } = await client.json<{ metadata: ListMetadata }>({ path, query: { limit: 1 } });
      const query = { watch: true, resourceVersion: metadata.resourceVersion };
      await client.stream({ path, query, longRunning: true }, { opened, data: () => undefined });
    }
  };
  const open = (): Promise<void> => new Promise((opened, failed) => void follow(opened).catch(failed));
  await Promise.all(Array.from({ length: count }, open));
}

function intervalOf(pairs: Pair[]): Interval {
  const side = (role: keyof Pair): number[] => pairs.map((pair) => pair[role]);
  const interval = ratioInterval(side('baseline'), side('candidate'), true);
  if (!interval) throw new Error("The API servers' CPU could not be read.");
  return interval;
}

function describe(pairs: Pair[]): string {
  return formatInterval(intervalOf(pairs), formatChange);
}

function conclude(met: boolean, finding: string): void {
  console.log(`${met ? 'ok    ' : 'MISSED'}  ${finding}`);
  if (!met) process.exitCode = 1;
}
