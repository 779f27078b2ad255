import { findBinaries, type BinaryOptions } from './binaries/find.js';
import type { ClusterContext } from './context.js';
import { KindCluster, type KindOptions } from './kind/cluster.js';
import { LocalCluster } from './local/cluster.js';
import type { OwnedCluster } from './owned.js';
import { checkServerFlags } from './server-flags.js';

export type ClusterOptions = { cluster: 'local' | 'kind' } & BinaryOptions & KindOptions;

export async function openCluster(
  options: ClusterOptions,
  context: ClusterContext,
  signal: AbortSignal,
): Promise<OwnedCluster> {
  const { apiServerFlags } = context.scenario.cluster;
  checkServerFlags(apiServerFlags);
  if (options.cluster === 'kind') return KindCluster.open(options, context, signal);
  return new LocalCluster(context.workspace, await findBinaries(options, context, signal), apiServerFlags);
}
