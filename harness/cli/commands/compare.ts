import type { ClusterOptions } from '../../cluster/open.js';
import { KUBERNETES_VERSIONS } from '../../cluster/versions.js';
import { InputError } from '../../process/errors.js';
import type { ComparisonRun } from '../../run/comparison.js';
import { ROLES } from '../../scenario/arms.js';
import { loadScenario, resumeScenario } from '../../scenario/load.js';
import type { Scenario } from '../../scenario/schema.js';
import { workerSettings } from '../../scenario/workers-schema.js';
import type { Outcome } from '../exit-codes.js';
import type { ClusterFlags, OutputFlags, ScenarioFlags } from '../flags.js';
import type { Invocation } from '../invocation.js';
import type { ComparisonCommand } from '../program.js';

export type CompareFlags = OutputFlags & ScenarioFlags & ClusterFlags;

export async function compareCommand(
  command: ComparisonCommand,
  source: string | undefined,
  flags: CompareFlags,
  invocation: Invocation,
): Promise<Outcome> {
  const { set = [], out, json, dryRun, ...clusterFlags } = flags;
  // The experiments load only once the scenario is known to be good, so that an error in it comes at once.
  const experiments = (): Promise<typeof import('../../experiment/compare.js')> =>
    import('../../experiment/compare.js');
  const savedBaseline = command === 'sharded' ? await (await experiments()).newestBaseline(out) : undefined;
  const given =
    savedBaseline && source === undefined
      ? await resumeScenario(savedBaseline.scenario, set)
      : await loadScenario(source, set);
  if (command === 'sharded' && !savedBaseline) console.error(`No baseline is saved in ${out}, so this is a \`bench\`.`);
  // A later baseline may have been passed over, and with it the scenario that the user has in mind.
  if (savedBaseline) console.error(`Following ${savedBaseline.id}, the newest baseline that finished and was valid.`);

  const clusterOptions = clusterOptionsOf(clusterFlags, savedBaseline);
  const scenario = clusterOptions.workers === 'kubernetes' ? forPods(given, clusterOptions) : given;

  const { compare, estimateComparison, previewComparison } = await experiments();
  const request = {
    label: command,
    scenario,
    roles: command === 'baseline' ? ['baseline' as const] : [...ROLES],
    clusterOptions,
    savedBaseline,
  };
  if (dryRun) {
    const { printDryRun } = await import('../dry-run.js');
    return printDryRun(scenario, estimateComparison(request), flags, await previewComparison(request));
  }
  const { runAndPublish } = await import('../publish.js');
  // `sharded` follows whichever baseline is newest, so only `bench` with that baseline's arguments repeats this run.
  const followed = source === undefined ? savedBaseline?.command.slice(1) : undefined;
  const args = followed ? ['bench', ...followed, ...invocation.args.slice(1)] : invocation.args;
  return runAndPublish(flags, { ...invocation, args }, (context) => compare(request, context));
}

/** What the flags leave open follows the saved baseline, since the two runs must match. */
function clusterOptionsOf(flags: ClusterFlags, saved: ComparisonRun | undefined): ClusterOptions {
  const savedVersion = KUBERNETES_VERSIONS.find((version) => saved?.cluster?.serverVersion.startsWith(`v${version}.`));
  const cluster = flags.cluster ?? saved?.cluster?.kind ?? 'local';
  const versionIsOpen = cluster !== 'existing' && flags.binaries === undefined && flags.kindImage === undefined;
  const workers = saved?.pods && cluster !== 'local' ? 'kubernetes' : 'local';
  return { cluster, workers, ...(versionIsOpen && { kubernetes: savedVersion }), ...flags };
}

/** With the Pods' defaults written out, so that the run records them. */
function forPods(scenario: Scenario, { cluster }: ClusterOptions): Scenario {
  if (cluster === 'local') {
    throw new InputError(
      '--workers kubernetes needs a cluster with nodes, and the local control plane has none. Add --cluster kind or --cluster existing.',
    );
  }
  if (scenario.controller.command) {
    throw new InputError(
      "--workers kubernetes is not supported with controller.command: only shardbench's own replicas run as Pods. Leave out one or the other.",
    );
  }
  return { ...scenario, workers: workerSettings(scenario) };
}
