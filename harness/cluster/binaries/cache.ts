// A program appears in the cache by one rename, so an interrupted or concurrent run never sees part of one.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { copyFile, mkdir, open, readdir, rename, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import envPaths from 'env-paths';
import semver from 'semver';
import { CannotRunError, messageOf } from '../../process/errors.js';

export const SERVER_PROGRAMS = ['kube-apiserver', 'etcd'] as const;

/** `release` is in full, such as v1.37.2. */
export function cacheFolder(release: string): string {
  return join(cacheRoot(), release);
}

/** The folder of the newest complete release in a semver range. */
export async function findCached(range: string): Promise<string | undefined> {
  const releases = await readdir(cacheRoot()).catch(() => []);
  const complete = releases.filter((release) =>
    SERVER_PROGRAMS.every((program) => existsSync(join(cacheFolder(release), program))),
  );
  const newest = semver.maxSatisfying(complete, range);
  return newest === null ? undefined : cacheFolder(newest);
}

export async function addToCache(file: string, release: string): Promise<void> {
  const folder = cacheFolder(release);
  const partial = join(folder, `.partial-${randomUUID()}`);
  try {
    await mkdir(folder, { recursive: true });
    await copyFile(file, partial);
    const handle = await open(partial);
    await handle.sync().finally(() => handle.close());
    await rename(partial, join(folder, basename(file)));
  } catch (error) {
    await rm(partial, { force: true }).catch(() => undefined);
    throw new CannotRunError(
      `Cannot write to ${folder} (${messageOf(error)}). Set SHARDBENCH_CACHE to another folder.`,
    );
  }
}

function cacheRoot(): string {
  const base = process.env.SHARDBENCH_CACHE || envPaths('shardbench', { suffix: '' }).cache;
  return join(base, `${process.platform}-${process.arch}`);
}
