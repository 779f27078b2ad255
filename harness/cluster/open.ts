import { findBinaries, type BinaryOptions } from './binaries/find.js';
import type { ClusterContext } from './context.js';
import { LocalCluster } from './local/cluster.js';
import type { ClusterProvider } from './provider.js';
import { checkServerFlags } from './server-flags.js';

export type ClusterOptions = { cluster: 'local' } & BinaryOptions;

export async function openCluster(
  options: ClusterOptions,
  context: ClusterContext,
  signal: AbortSignal,
): Promise<ClusterProvider> {
  const { apiServerFlags } = context.scenario.cluster;
  checkServerFlags(apiServerFlags);
  return new LocalCluster(context.workspace, await findBinaries(options, context, signal), apiServerFlags);
}
