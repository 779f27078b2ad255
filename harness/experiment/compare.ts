import type { ClusterOptions } from '../cluster/open.js';
import { WritesOnTwins } from '../fleet/outside/failure.js';
import { InputError } from '../process/errors.js';
import { differencesBetween } from '../report/matching.js';
import { buildReport } from '../report/report.js';
import { validityChecks } from '../report/validity.js';
import type { ComparisonRun } from '../run/comparison.js';
import type { Envelope } from '../run/envelope.js';
import { listRuns } from '../run/files.js';
import { ARMS, type ArmName, type Role } from '../scenario/arms.js';
import type { Scenario } from '../scenario/schema.js';
import { workerSettings } from '../scenario/workers-schema.js';
import { estimate, type Estimate } from './estimate.js';
import { describeOwnController } from './own-controller.js';
import { POD_DIFFERENCES, previewPods } from './pods.js';
import { recordRun, type Recorded, type RunContext } from './record.js';
import { buildRig, type Rig } from './rig.js';
import { requireRoom } from './room.js';
import { runTrial } from './trial/trial.js';

interface ComparisonRequest {
  /** Ends the name of the run's folder. */
  label: string;
  scenario: Scenario;
  roles: Role[];
  clusterOptions: ClusterOptions;
  /** A baseline run to show beside the live one. */
  savedBaseline?: ComparisonRun | undefined;
}

export function estimateComparison(request: ComparisonRequest): Estimate {
  const { cluster, workers } = request.clusterOptions;
  return estimate(request.scenario, armsOf(request), cluster, workers);
}

/** Undefined if the workers run on this machine. */
export async function previewComparison(request: ComparisonRequest): Promise<object[] | undefined> {
  const { cluster, workers } = request.clusterOptions;
  return workers === 'kubernetes' ? previewPods(request.scenario, armsOf(request), cluster) : undefined;
}

/** Runs trials until the scenario has had its number, or one shows that the run is invalid. */
export async function compare(request: ComparisonRequest, context: RunContext): Promise<Recorded<ComparisonRun>> {
  const { scenario, clusterOptions, savedBaseline } = request;
  const { progress, signal, out } = context;
  const expected = estimateComparison(request);
  await requireRoom(expected);
  progress.expect(expected.totalSeconds);

  return recordRun(
    request.label,
    context,
    (envelope) => newComparison(envelope, request),
    async (run, save) => {
      requireSameConditions(savedBaseline, { ...run, cluster: foreseenCluster(request) });
      const gates = armsOf(request).map((arm) => ARMS[arm].gate);
      await using rig = await buildRig({ scenario, clusterOptions, gates, progress, signal });
      requireSameConditions(savedBaseline, { ...run, cluster: rig.cluster });
      describeRig(run, rig);
      describePods(run, rig);
      run.earlier = await earlierRuns(out, run);

      const startMs = performance.now();
      while (run.trials.length < scenario.trials && isValid(run)) {
        const done = run.trials.length;
        const trialSeconds = done > 0 ? (performance.now() - startMs) / 1000 / done : expected.trialSeconds;
        progress.expect((scenario.trials - done) * trialSeconds);
        await addTrial(rig, run);
        describePods(run, rig);
        await save();
      }
    },
  );
}

/** Only a controller's traffic can tell that it writes. */
async function addTrial(rig: Rig, run: ComparisonRun): Promise<void> {
  try {
    run.trials.push(await runTrial(rig, run));
  } catch (error) {
    if (!(error instanceof WritesOnTwins)) throw error;
    rig.progress.notify('The controller writes, so the run starts again with the arms taking turns on fresh data.');
    run.layout = 'turns';
    run.trials = [];
  }
}

/** The newest run of `baseline` in the folder that finished and was valid. */
export async function newestBaseline(out: string): Promise<ComparisonRun | undefined> {
  return (await comparisonsIn(out)).findLast(
    (run) => !run.roles.includes('candidate') && run.ending.state === 'completed' && isValid(run),
  );
}

function armsOf({ scenario, roles }: ComparisonRequest): ArmName[] {
  return roles.map((role) => scenario[role]);
}

export function newComparison(
  envelope: Envelope,
  { scenario, roles, savedBaseline, clusterOptions }: ComparisonRequest,
): ComparisonRun {
  const image = clusterOptions.workers === 'kubernetes' ? workerSettings(scenario).image : undefined;
  const { mode, encoding } = scenario.controller;
  const runtime = `Node.js ${image ? `from ${image}` : process.version}, ${encoding === 'protobuf' ? encoding : 'JSON'} over HTTP/1.1`;
  const reading =
    mode === 'light'
      ? 'reads only identities, with all replicas in one process'
      : 'decodes every object, and holds equal field sets in managedFields once';
  return {
    ...envelope,
    kind: 'comparison',
    scenario,
    roles,
    layout: 'turns',
    controller: describeOwnController(scenario) ?? {
      name: 'the built-in informer',
      builtIn: true,
      runtime,
      mode: reading,
    },
    pods: image ? { image, nodes: 0, runtimes: [] } : undefined,
    differences: image ? [...POD_DIFFERENCES] : [],
    trials: [],
    earlier: [],
    savedBaseline: savedBaseline && {
      id: savedBaseline.id,
      startedAt: savedBaseline.startedAt,
      values: savedBaseline.trials.map(({ baseline }) => baseline?.values ?? {}),
    },
  };
}

function describeRig(run: ComparisonRun, { cluster, provider, scenario }: Rig): void {
  run.scenario = scenario;
  run.cluster = cluster;
  run.layout = provider.supportsTwins && run.roles.length > 1 ? 'twins' : 'turns';
  run.differences.push(
    run.controller.builtIn
      ? 'In a storm, the replicas relist at once, with no backoff and no budget.'
      : 'Each replica reaches the API server through a proxy, over HTTP/1.1.',
  );
  if (run.layout === 'twins') {
    run.differences.push("During an arm's restart and storm, only its own server's half of the writes goes on.");
  }
  if (provider.disposable)
    run.differences.push("Go's collector is forced before each window, so that all start alike.");
}

function describePods({ pods: saved }: ComparisonRun, { pods }: Rig): void {
  if (saved && pods) Object.assign(saved, { nodes: pods.seen.nodes.size, runtimes: [...pods.seen.runtimes] });
}

// An existing cluster must not get any load for a run that is then refused.
function foreseenCluster({
  clusterOptions: { cluster: kind, context },
  savedBaseline,
}: ComparisonRequest): Envelope['cluster'] {
  const saved = savedBaseline?.cluster;
  return saved && kind === 'existing' ? { ...saved, kind, name: context ?? saved.name } : null;
}

function requireSameConditions(saved: ComparisonRun | undefined, run: ComparisonRun): void {
  if (!saved) return;
  const differences = differencesBetween(saved, run);
  // On an existing cluster, the gate decides which of these two runs.
  const isSameArm = (arm: ArmName): boolean =>
    run.cluster?.kind === 'existing' && ['client-side', 'gate-only'].includes(arm);
  if (
    saved.scenario.baseline !== run.scenario.baseline &&
    ![saved, run].every(({ scenario }) => isSameArm(scenario.baseline))
  ) {
    differences.push(`baseline: ${saved.scenario.baseline} against ${run.scenario.baseline}`);
  }
  if (differences.length === 0) return;
  throw new InputError(
    `The newest baseline, ${saved.id}, differs from this run in more than the arm: ${differences.join('; ')}. ` +
      'Run `baseline` again with these settings, or use `bench`.',
  );
}

async function earlierRuns(out: string, run: ComparisonRun): Promise<ComparisonRun['earlier']> {
  const armsRun = ({ roles, scenario }: ComparisonRun): string => roles.map((role) => scenario[role]).join();
  return (await comparisonsIn(out))
    .filter((other) => other.id !== run.id && armsRun(other) === armsRun(run))
    .filter((other) => differencesBetween(other, run).length === 0)
    .map((other) => ({ id: other.id, startedAt: other.startedAt, verdict: buildReport([other]).json.verdict }));
}

async function comparisonsIn(out: string): Promise<ComparisonRun[]> {
  return (await listRuns(out)).map(({ run }) => run).filter((run) => run.kind === 'comparison');
}

function isValid(run: ComparisonRun): boolean {
  return Object.values(validityChecks(run)).every(({ ok }) => ok);
}
