import { InputError } from '../process/errors.js';
import { findBinaries, type BinaryOptions } from './binaries/find.js';
import type { ClusterContext } from './context.js';
import { KindCluster, type KindOptions } from './kind/cluster.js';
import { LocalCluster } from './local/cluster.js';
import type { OwnedCluster } from './owned.js';

export type ClusterOptions = { cluster: 'local' | 'kind' } & BinaryOptions & KindOptions;

// A flag that would be ignored is refused: its user expects something that will not happen.
const OPTION_OWNERS = [
  { option: 'binaries', flag: '--binaries', cluster: 'local' },
  { option: 'kindImage', flag: '--kind-image', cluster: 'kind' },
  { option: 'keep', flag: '--keep', cluster: 'kind' },
] as const;

export async function openCluster(
  options: ClusterOptions,
  context: ClusterContext,
  signal: AbortSignal,
): Promise<OwnedCluster> {
  const { apiServerFlags } = context.scenario.cluster;
  refuseForeignOptions(options);
  if (options.cluster === 'kind') return KindCluster.open(options, context, signal);
  return new LocalCluster(context.workspace, await findBinaries(options, context, signal), apiServerFlags);
}

function refuseForeignOptions(options: ClusterOptions): void {
  for (const { option, flag, cluster } of OPTION_OWNERS) {
    if (options[option] === undefined || options.cluster === cluster) continue;
    throw new InputError(`${flag} is for --cluster ${cluster}, and this run is on --cluster ${options.cluster}.`);
  }
}
