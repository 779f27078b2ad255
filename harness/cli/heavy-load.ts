// What `capacity` and `loadtest` ask of their input.
import type { ClusterOptions } from '../cluster/open.js';
import { InputError } from '../process/errors.js';
import { loadScenario } from '../scenario/load.js';
import type { Scenario } from '../scenario/schema.js';
import type { ClusterFlags } from './flags.js';

/** For a command that must not run on an existing cluster. `why` opens the refusal. */
export function ownedClusterOptions({ cluster = 'local', ...flags }: ClusterFlags, why: string): ClusterOptions {
  if (cluster !== 'existing') return { cluster, ...flags };
  throw new InputError(`${why}, so it runs only on a cluster that shardbench starts. Use --cluster local or kind.`);
}

/** The default is the preset of the command's name. Replicas are light watchers unless the scenario says otherwise. */
export async function loadLightScenario(
  command: string,
  source: string | undefined,
  overrides: string[],
): Promise<Scenario> {
  const scenario = await loadScenario(source ?? command, overrides);
  if (scenario.controller.command) {
    throw new InputError(`${command} runs shardbench's own replicas. Remove controller.command, or use bench.`);
  }
  return { ...scenario, controller: { mode: 'light', ...scenario.controller } };
}
