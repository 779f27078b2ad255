import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import semver from 'semver';
import { packagePath } from '../../process/package.js';
import type { Workspace } from '../../process/workspace.js';
import type { KubernetesVersion } from '../versions.js';
import { addToCache, cacheFolder } from './cache.js';

export interface Pins {
  directory: string;
  /** Such as v1.37.2. */
  release: string;
  minimumGo: string;
}

// The user's own Go settings must not change what is built, or for which machine.
const GO_ENV = { CGO_ENABLED: '0', GOWORK: 'off', GOFLAGS: '-mod=readonly', GOOS: undefined, GOARCH: undefined };

export async function readPins(version: KubernetesVersion): Promise<Pins> {
  const directory = packagePath('clusters', 'pins', version);
  const goMod = await readFile(join(directory, 'go.mod'), 'utf8');
  const release = /^\s*k8s\.io\/kubernetes (v\S+)/m.exec(goMod)?.[1];
  const minimumGo = /^go (\S+)/m.exec(goMod)?.[1];
  if (!release || !minimumGo) throw new Error(`${directory}/go.mod does not pin Kubernetes and Go.`);
  return { directory, release, minimumGo };
}

export async function hasGoFor({ minimumGo }: Pins, workspace: Workspace, signal: AbortSignal): Promise<boolean> {
  const answer = await workspace
    .run('go', 'go', ['env', 'GOVERSION'], { cwd: workspace.directory, signal })
    .catch(() => '');
  signal.throwIfAborted();
  return semver.satisfies(semver.coerce(answer) ?? '', `>=${minimumGo}`);
}

/** Builds those of `programs` that the cache lacks: etcd, or any command of Kubernetes. Returns the cache's folder. */
export async function buildPrograms(
  { directory, release }: Pins,
  programs: readonly string[],
  workspace: Workspace,
  signal: AbortSignal,
): Promise<string> {
  const scratch = await workspace.folder('go');
  for (const program of programs) {
    if (existsSync(join(cacheFolder(release), program))) continue;
    const output = join(scratch, program);
    const args = [
      ...['build', '-trimpath', '-buildvcs=false', '-gcflags=all=-dwarf=false', '-o', output],
      `-ldflags=-s -w ${versionStamp(release)}`,
      program === 'etcd' ? 'go.etcd.io/etcd/server/v3' : `k8s.io/kubernetes/cmd/${program}`,
    ];
    const env = { ...GO_ENV, GOTMPDIR: scratch };
    await workspace.run(`The Go build of ${program}`, 'go', args, { cwd: directory, env, signal });
    await addToCache(output, release);
  }
  return cacheFolder(release);
}

function versionStamp(release: string): string {
  const fields = { gitVersion: release, gitMajor: semver.major(release), gitMinor: semver.minor(release) };
  return Object.entries(fields)
    .map(([name, value]) => `-X k8s.io/component-base/version.${name}=${value}`)
    .join(' ');
}
