import { access, constants } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { ClusterOptions } from '../../cluster/open.js';
import { CannotRunError, InputError } from '../../process/errors.js';
import type { Scenario } from '../../scenario/schema.js';

/** Refuses, before any cluster is touched, what would stop the user's own controller or must not be tried. */
export async function refuseObstacles(
  scenario: Scenario,
  { cluster }: ClusterOptions,
  gates: boolean[],
): Promise<void> {
  if (cluster === 'existing') refuseOnExisting(scenario, gates);
  const { command, baselineCommand, directory = '.' } = scenario.controller;
  const programs = [command, baselineCommand].flatMap((words) => words?.slice(0, 1).map(String) ?? []);
  // One that is named without a path is looked up when it is started.
  for (const program of programs.filter((name) => name.includes('/')).map((name) => resolve(directory, name))) {
    await access(program, constants.X_OK).catch(() => {
      throw new CannotRunError(
        `${program} is missing or not executable. Build it, or correct the controller's command.`,
      );
    });
  }
}

function refuseOnExisting({ controller, setup }: Scenario, gates: boolean[]): void {
  if (controller.selector === 'inject' && gates.includes(true)) {
    throw new InputError(
      'controller.selector: inject hides objects from a controller that does not expect it, so it never runs on an ' +
        'existing cluster. Use --cluster local, or selector: own.',
    );
  }
  if (controller.serviceAccount !== undefined || (setup?.manifests.length ?? 0) > 0) {
    throw new InputError(
      "On an existing cluster a run writes only in its own namespaces, and the controller runs as the context's user. " +
        'Install what it needs yourself, and remove setup.manifests and controller.serviceAccount.',
    );
  }
}
