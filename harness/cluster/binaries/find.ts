import { resolve } from 'node:path';
import semver from 'semver';
import { CannotRunError } from '../../process/errors.js';
import type { ClusterContext } from '../context.js';
import { DEFAULT_VERSION, WITH_GATE, type KubernetesVersion } from '../versions.js';
import { buildPrograms, hasGoFor, readPins, type Pins } from './build.js';
import { findCached, SERVER_PROGRAMS } from './cache.js';
import { installArchive, listArchives } from './envtest.js';
import { inspect, type Binaries } from './inspect.js';

export interface BinaryOptions {
  kubernetes?: KubernetesVersion | undefined;
  /** A folder that holds kube-apiserver and etcd. */
  binaries?: string | undefined;
}

type Context = Pick<ClusterContext, 'workspace' | 'notify'>;

/** From the user's folder, the cache, a Go build or the envtest archive: the first of these that can give them. */
export async function findBinaries(options: BinaryOptions, context: Context, signal: AbortSignal): Promise<Binaries> {
  const given = options.binaries ?? process.env.KUBEBUILDER_ASSETS;
  const folder = resolve(given || (await obtain(options.kubernetes, context, signal)));
  try {
    return await inspect(folder, options.kubernetes, context.workspace, signal);
  } catch (error) {
    if (!(error instanceof CannotRunError)) throw error;
    const source = options.binaries ? '--binaries' : 'KUBEBUILDER_ASSETS';
    const remedy = given ? `Point ${source} at another folder, or leave it out.` : `Delete ${folder} and try again.`;
    throw new CannotRunError(`${error.message}\n${remedy}`);
  }
}

async function obtain(named: KubernetesVersion | undefined, context: Context, signal: AbortSignal): Promise<string> {
  const wanted = named ?? DEFAULT_VERSION;
  const cached = await findCached(wanted);
  if (cached) return cached;

  const pins = await readPins(wanted);
  if (await hasGoFor(pins, context.workspace, signal)) {
    context.notify(`Building kube-apiserver ${pins.release} and etcd with Go. This takes a few minutes, once.`);
    return buildPrograms(pins, SERVER_PROGRAMS, context.workspace, signal);
  }

  try {
    return await download(wanted, named ?? WITH_GATE, context, signal);
  } catch (error) {
    if (!(error instanceof CannotRunError)) throw error;
    const earlier = named ? undefined : await findCached(WITH_GATE);
    if (!earlier) throw new CannotRunError(`${error.message} ${otherWays(pins)}`);
    context.notify(`${error.message} Using ${earlier} in place of Kubernetes ${wanted}.`);
    return earlier;
  }
}

async function download(
  wanted: KubernetesVersion,
  acceptable: string,
  { workspace, notify }: Context,
  signal: AbortSignal,
): Promise<string> {
  const archives = await listArchives(signal);
  const exact = archives.find(({ release }) => semver.satisfies(release, wanted));
  const archive = exact ?? archives.find(({ release }) => semver.satisfies(release, acceptable));
  const absent = `There is no envtest archive of Kubernetes ${wanted} for this machine.`;
  if (!archive) throw new CannotRunError(absent);
  if (!exact) notify(`${absent} Using ${archive.release}, the newest that has the gate.`);

  const cached = await findCached(archive.release);
  if (cached) return cached;
  notify(`Downloading kube-apiserver ${archive.release} and etcd, once.`);
  return installArchive(archive, workspace, signal);
}

function otherWays({ minimumGo }: Pins): string {
  return `Install Go ${minimumGo} or later to build the servers, or name a folder that has them with --binaries.`;
}
