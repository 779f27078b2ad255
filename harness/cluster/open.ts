import { InputError } from '../process/errors.js';
import type { ClusterDescription } from '../run/envelope.js';
import { findBinaries, type BinaryOptions } from './binaries/find.js';
import type { ClusterContext } from './context.js';
import { ExistingCluster, type ExistingOptions } from './existing/cluster.js';
import { KindCluster, type KindOptions } from './kind/cluster.js';
import { LocalCluster } from './local/cluster.js';
import type { ClusterProvider } from './provider.js';

type ClusterKind = ClusterDescription['kind'];
export type ClusterOptions = { cluster: ClusterKind } & BinaryOptions & KindOptions & ExistingOptions;

// A flag that would be ignored is refused: its user expects something that will not happen.
const OPTION_OWNERS: [option: keyof ClusterOptions, flag: string, ...clusters: ClusterKind[]][] = [
  ['kubernetes', '--kubernetes', 'local', 'kind'],
  ['binaries', '--binaries', 'local'],
  ['kindImage', '--kind-image', 'kind'],
  ['keep', '--keep', 'kind'],
  ['context', '--context', 'existing'],
  ['kubeconfig', '--kubeconfig', 'existing'],
  ['endpoint', '--endpoint', 'existing'],
  ['allowKind', '--allow-kind', 'existing'],
];

export async function openCluster(
  options: ClusterOptions,
  context: ClusterContext,
  signal: AbortSignal,
): Promise<ClusterProvider> {
  refuseForeignOptions(options);
  if (options.cluster === 'existing') return new ExistingCluster(options, context);
  if (options.cluster === 'kind') return KindCluster.open(options, context, signal);
  const { apiServerFlags } = context.scenario.cluster;
  return new LocalCluster(context.workspace, await findBinaries(options, context, signal), apiServerFlags);
}

function refuseForeignOptions(options: ClusterOptions): void {
  for (const [option, flag, ...clusters] of OPTION_OWNERS) {
    if (options[option] === undefined || clusters.includes(options.cluster)) continue;
    throw new InputError(
      `${flag} is for --cluster ${clusters.join(' or ')}, and this run is on --cluster ${options.cluster}.`,
    );
  }
}
