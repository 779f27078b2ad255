// `npm run calibrate [runs] [key=value...]`: how far the standard scenario's steady API server CPU can be trusted on
// this machine. Trials stop after the steady phase, since nothing later bears on that figure.
import { setTimeout as sleep } from 'node:timers/promises';
import { buildRig, type Rig } from '../harness/experiment/rig.js';
import { onStage, type Stage } from '../harness/experiment/trial/stage.js';
import { measureSteady } from '../harness/experiment/trial/steady.js';
import { syncAndWarm } from '../harness/experiment/trial/sync.js';
import type { Side } from '../harness/cluster/provider.js';
import { Informer } from '../harness/controller/informer.js';
import { Store } from '../harness/controller/store.js';
import { KubeClient } from '../harness/kube/client.js';
import { identityCodec } from '../harness/kube/identity-codec.js';
import { createListWatch } from '../harness/kube/list-watch.js';
import { percentile } from '../harness/measure/samples.js';
import { judge } from '../harness/report/comparison/judgement.js';
import { formatChange, formatInterval, formatValue } from '../harness/report/format.js';
import { mean, ratioInterval, type Interval } from '../harness/report/statistics.js';
import type { ArmName } from '../harness/scenario/arms.js';
import { effectiveLimits, type Bound } from '../harness/scenario/limits.js';
import { loadScenario } from '../harness/scenario/load.js';
import { equalShard } from '../harness/sharding/shard.js';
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
const CONNECTING_MS = 1000;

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
      const watching = new AbortController();
      using _watchers = { [Symbol.dispose]: () => watching.abort() };
      await addWatchers(stage, client, extraWatchers, watching.signal);
      for (const seconds of windowSeconds) {
        const cores = (await measureSteady(stage, scenario.churn.rate, seconds)).map((arm) => arm.serverCores ?? NaN);
        pairs.push({ baseline: cores[1 - candidateAt] as number, candidate: cores[candidateAt] as number });
      }
    });
    results.push(pairs);
  }
  return results;
}

/** Informers, since a busy server cuts off watches, and the regression would go with them. */
async function addWatchers(stage: Stage, client: KubeClient, count: number, signal: AbortSignal): Promise<void> {
  if (count === 0) return;
  const resourceVersion = String((await stage.snapshot()).version);
  const source = createListWatch(client, { resource: stage.rig.workload.resource }, identityCodec());
  for (let added = 0; added < count; added++) {
    const resume = { store: new Store(), resourceVersion };
    void new Informer({ source, shard: equalShard('uid', 0, 1), filtering: 'client', list: 'paged', resume }).run(
      signal,
    );
  }
  await sleep(CONNECTING_MS);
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
