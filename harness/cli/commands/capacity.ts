import { InputError } from '../../process/errors.js';
import { capacityOf } from '../../scenario/capacity.js';
import type { Outcome } from '../exit-codes.js';
import type { ClusterFlags, OutputFlags, ScenarioFlags } from '../flags.js';
import type { Invocation } from '../invocation.js';
import { loadLightScenario, ownedClusterOptions } from '../heavy-load.js';

export type CapacityFlags = OutputFlags & ScenarioFlags & ClusterFlags & { fresh?: boolean };

// The forecast's smallest point has a quarter of them, and they must outlast its deletes.
const MIN_FORECAST_OBJECTS = 40;

export async function capacityCommand(
  source: string | undefined,
  flags: CapacityFlags,
  invocation: Invocation,
): Promise<Outcome> {
  const { set = [], out, json, dryRun, fresh = false, ...clusterFlags } = flags;
  const clusterOptions = ownedClusterOptions(clusterFlags, 'capacity overloads and restarts API servers');
  const given = await loadLightScenario('capacity', source, set);
  const capacity = capacityOf(given);
  if (capacity.parts.includes('forecast') && given.objects.count < MIN_FORECAST_OBJECTS) {
    throw new InputError(
      `A forecast needs an objects.count of ${MIN_FORECAST_OBJECTS} or more. Raise it, or set capacity.parts.`,
    );
  }
  const scenario = { ...given, capacity };

  if (dryRun) {
    const { estimateCapacity } = await import('../../experiment/capacity/estimate.js');
    return (await import('../dry-run.js')).printDryRun(scenario, estimateCapacity(scenario), flags);
  }
  const { measureCapacity } = await import('../../experiment/capacity/capacity.js');
  const { runAndPublish } = await import('../publish.js');
  return runAndPublish(flags, invocation, (context) => measureCapacity({ scenario, clusterOptions, fresh }, context));
}
