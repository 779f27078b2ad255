import { InputError } from '../../process/errors.js';
import { DRILL_NAMES, DRILLS_FOR_ANY_CONTROLLER, type DrillName } from '../../scenario/drills.js';
import { loadScenario } from '../../scenario/load.js';
import { readTemplate } from '../../scenario/manifests/template.js';
import type { Scenario } from '../../scenario/schema.js';
import { suggest } from '../../scenario/suggest.js';
import type { Outcome } from '../exit-codes.js';
import type { ClusterFlags, OutputFlags, ScenarioFlags } from '../flags.js';
import type { Invocation } from '../invocation.js';

export type DrillFlags = OutputFlags & ScenarioFlags & ClusterFlags & { scenario?: string; leaseSeconds: string };

// Drills try correctness, not capacity, and every write here also costs a side effect.
const DEFAULT_SCALE = ['objects.count=1000', 'churn.rate=50'];
const MAX_REPLICAS = 32;
const LEASE_SECONDS = { min: 2, max: 60 };

export async function drillCommand(given: string[], flags: DrillFlags, invocation: Invocation): Promise<Outcome> {
  const { set = [], scenario: source, cluster = 'local' } = flags;
  const asked = drillNames(given);
  const leaseSeconds = leaseSecondsOf(flags.leaseSeconds);
  if (cluster === 'existing') {
    throw new InputError(
      'Drills kill and overload API servers, so they never run on an existing cluster. Use --cluster local or kind.',
    );
  }
  const scenario = await loadScenario(source, source === undefined ? [...DEFAULT_SCALE, ...set] : set);
  checkScenario(scenario);
  const names = await fitting(asked, given, scenario);

  const { estimateDrills, runDrills } = await import('../../experiment/drills/run-drills.js');
  const timing = { leaseSeconds, patienceSeconds: 50 + 5 * leaseSeconds };
  const request = { names, scenario, timing, clusterOptions: { ...flags, cluster } };
  if (flags.dryRun) return (await import('../dry-run.js')).printDryRun(scenario, estimateDrills(request), flags);
  const { runAndPublish } = await import('../publish.js');
  return runAndPublish(flags, invocation, (context) => runDrills(request, context));
}

function drillNames(given: string[]): DrillName[] {
  const unknown = given.find((name) => !DRILL_NAMES.some((known) => known === name));
  if (unknown !== undefined) throw new InputError(`${unknown} is not a drill. ${suggest(unknown, DRILL_NAMES)}`);
  return DRILL_NAMES.filter((name) => given.length === 0 || given.includes(name));
}

/** A drill that cannot run on this scenario is left out, unless it was named. */
async function fitting(asked: DrillName[], given: string[], scenario: Scenario): Promise<DrillName[]> {
  const resource = (await readTemplate(scenario))?.resource;
  const obstacleTo = (name: DrillName): string | undefined => {
    if (scenario.controller.command && !DRILLS_FOR_ANY_CONTROLLER.includes(name)) {
      return `must know who owns what, so it cannot run on controller.command. Choose from: ${DRILLS_FOR_ANY_CONTROLLER.join(', ')}.`;
    }
    if (name !== 'hot-namespace' || resource?.namespaced !== false) return undefined;
    return `needs objects in namespaces, and a ${resource.kind} is cluster-scoped.`;
  };
  return asked.filter((name) => {
    const obstacle = obstacleTo(name);
    if (obstacle !== undefined && given.includes(name)) throw new InputError(`${name} ${obstacle}`);
    return obstacle === undefined;
  });
}

function leaseSecondsOf(text: string): number {
  const { min, max } = LEASE_SECONDS;
  const seconds = Number(text);
  if (Number.isInteger(seconds) && seconds >= min && seconds <= max) return seconds;
  throw new InputError(`--lease-seconds is "${text}". Give a whole number from ${min} to ${max}.`);
}

function checkScenario({ replicas }: Scenario): void {
  if (replicas < 2 || replicas > MAX_REPLICAS) {
    throw new InputError(
      `replicas is ${replicas}. Drills need from 2 to ${MAX_REPLICAS}: one to lose, and one to take over.`,
    );
  }
}
