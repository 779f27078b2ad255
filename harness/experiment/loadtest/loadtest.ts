import type { ClusterOptions } from '../../cluster/open.js';
import { batchFaults } from '../../report/loadtest/assess.js';
import type { LoadtestRun } from '../../run/loadtest.js';
import { ARMS, ROLES, type Role } from '../../scenario/arms.js';
import { loadOf } from '../../scenario/capacity.js';
import type { LoadTest } from '../../scenario/load-tests.js';
import { loadtestSchema } from '../../scenario/loadtest-schema.js';
import type { Scenario } from '../../scenario/schema.js';
import { estimate, restartSeconds, type Estimate } from '../estimate.js';
import { recordRun, type Recorded, type RunContext } from '../record.js';
import { requireArm } from '../require-arm.js';
import { buildRig, type Rig } from '../rig.js';
import { requireRoom } from '../room.js';
import { groupsOf, onLastingPlane } from '../lasting-plane.js';
import { together, type Stage } from '../trial/stage.js';
import type { Generator } from './generator.js';
import { openListLatency } from './list-latency.js';
import { openThroughput } from './throughput.js';

interface LoadtestRequest {
  test: LoadTest;
  scenario: Scenario;
  clusterOptions: ClusterOptions;
}

const GENERATORS = { 'list-latency': openListLatency, throughput: openThroughput };
const START_SECONDS = 9;
// At the default rate, with the pauses between lists.
const LISTED_BYTES_PER_SECOND = 25e6;

export function estimateLoadtest({ test, scenario, clusterOptions: { cluster } }: LoadtestRequest): Estimate {
  const { objects, steadySeconds, trials } = scenario;
  const { lists, listRate = LISTED_BYTES_PER_SECOND / (objects.count * objects.size) } = loadtestSchema.parse(
    scenario.loadtest ?? {},
  );
  const armSeconds = test === 'throughput' ? 2 * (steadySeconds + 1) : (3 * lists) / listRate;
  const trialSeconds = START_SECONDS + restartSeconds(cluster, ROLES.length) + ROLES.length * armSeconds;
  const basis = estimate(scenario, [scenario.baseline, scenario.candidate], cluster);
  return { ...basis, trialSeconds, totalSeconds: basis.setUpSeconds + trials * trialSeconds };
}

export async function runLoadtest(request: LoadtestRequest, context: RunContext): Promise<Recorded<LoadtestRun>> {
  const { test, scenario, clusterOptions } = request;
  const { progress, signal } = context;
  const expected = estimateLoadtest(request);
  await requireRoom(expected);
  progress.expect(expected.totalSeconds);
  return recordRun<LoadtestRun>(
    test,
    context,
    (envelope) => ({ ...envelope, kind: 'loadtest', test, scenario, generator: null, arrivalRate: null, trials: [] }),
    async (run, save) => {
      const gates = ROLES.map((role) => ARMS[scenario[role]].gate);
      await using rig = await buildRig({ scenario, clusterOptions, gates, progress, signal });
      run.cluster = rig.cluster;
      const generator = await GENERATORS[test](rig, run);
      while (run.trials.length < scenario.trials && batchFaults(run).length === 0) {
        progress.expect((scenario.trials - run.trials.length) * expected.trialSeconds);
        run.trials.push(await runTrial(rig, generator, run.trials.length));
        await save();
      }
    },
  );
}

/** The arms take each kind of request in turn, so that they meet nearly the same machine. */
async function runTrial(rig: Rig, generator: Generator, index: number): Promise<LoadtestRun['trials'][0]> {
  const { scenario, progress } = rig;
  const trial: LoadtestRun['trials'][0] = { baseline: [], candidate: [] };
  for (const roles of groupsOf(rig, ROLES, index)) {
    const perform = async (stage: Stage): Promise<void> => {
      await together(stage, ({ fleet }) => fleet.sync());
      for (const name of generator.batchNames) {
        for (const arm of stage.arms) {
          progress.step(`Trial ${index + 1}/${scenario.trials}, ${arm.name}: ${name}`);
          trial[roles[arm.target] as Role].push(await generator.send(name, stage, arm));
        }
      }
      await together(stage, requireArm);
    };
    progress.step(`Trial ${index + 1}/${scenario.trials}: start`);
    const arms = roles.map((role) => scenario[role]);
    await onLastingPlane(rig, arms, (atLoad) => atLoad(loadOf(scenario), perform));
  }
  return trial;
}
