import { existsSync } from 'node:fs';
import { join } from 'node:path';
import semver from 'semver';
import { CannotRunError } from '../../process/errors.js';
import type { Workspace } from '../../process/workspace.js';
import { FIRST_VERSION_WITH_GATE, GATE, WITH_GATE, type KubernetesVersion } from '../versions.js';
import { SERVER_PROGRAMS } from './cache.js';

export interface Binaries {
  apiServer: string;
  etcd: string;
  /** As kube-apiserver gives it: v1.37.2. */
  version: string;
}

// On an older one the API server quietly serves lists from etcd and not from its cache, and refuses streaming lists.
const MINIMUM_ETCD = '3.5.13';
const ANSWER_DEADLINE_MS = 60_000;

/** Asks the programs in `folder` for their versions, and refuses any that would not do. */
export async function inspect(
  folder: string,
  named: KubernetesVersion | undefined,
  workspace: Workspace,
  signal: AbortSignal,
): Promise<Binaries> {
  const missing = SERVER_PROGRAMS.filter((program) => !existsSync(join(folder, program)));
  if (missing.length > 0) throw new CannotRunError(`${folder} has no ${missing.join(' and no ')}.`);

  async function versionOf(program: string): Promise<string> {
    const options = { inheritEnv: false, signal, deadlineMs: ANSWER_DEADLINE_MS };
    const answer = await workspace.run(program, program, ['--version'], options);
    return /v?\d+\.\d+\.\d+\S*/.exec(answer)?.[0] ?? 'of no known version';
  }

  const apiServer = join(folder, 'kube-apiserver');
  const etcd = join(folder, 'etcd');
  const [version, etcdVersion] = await Promise.all([versionOf(apiServer), versionOf(etcd)]);
  if (!isIn(version, WITH_GATE)) {
    throw new CannotRunError(`${apiServer} is ${version}, and ${GATE} needs ${FIRST_VERSION_WITH_GATE} or later.`);
  }
  if (named && !isIn(version, named)) {
    throw new CannotRunError(`${apiServer} is ${version}, but --kubernetes asks for ${named}.`);
  }
  if (!isIn(etcdVersion, `>=${MINIMUM_ETCD}`)) {
    throw new CannotRunError(`${etcd} is ${etcdVersion}, and the API server's cache needs ${MINIMUM_ETCD} or later.`);
  }
  return { apiServer, etcd, version };
}

/** A pre-release or a vendor's build counts as its release. */
function isIn(version: string, range: string): boolean {
  return semver.satisfies(semver.coerce(version) ?? '', range);
}
