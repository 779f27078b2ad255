// The archives that the Kubernetes project publishes for controller-runtime's envtest.
import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import semver from 'semver';
import { EnvHttpProxyAgent, fetch, type Response } from 'undici';
import { parse } from 'yaml';
import { z } from 'zod';
import { CannotRunError, messageOf } from '../../process/errors.js';
import type { Workspace } from '../../process/workspace.js';
import { addToCache, cacheFolder, SERVER_PROGRAMS } from './cache.js';

interface Archive {
  release: string;
  url: string;
  sha512: string;
}

const OFFICIAL_INDEX = 'https://raw.githubusercontent.com/kubernetes-sigs/controller-tools/HEAD/envtest-releases.yaml';
const PLATFORM = `${process.platform}-${process.arch === 'x64' ? 'amd64' : process.arch}`;

const indexSchema = z.object({
  releases: z.record(z.string(), z.record(z.string(), z.object({ hash: z.string(), selfLink: z.string() }))),
});

/** Those for this machine, newest first. */
export async function listArchives(signal: AbortSignal): Promise<Archive[]> {
  const { releases } = await download(
    process.env.SHARDBENCH_ENVTEST_INDEX || OFFICIAL_INDEX,
    signal,
    async (response) => {
      const index = indexSchema.safeParse(parse(await response.text()));
      if (!index.success) throw new Error('it is not an index of envtest releases');
      return index.data;
    },
  );
  return Object.entries(releases)
    .flatMap(([release, files]) => {
      const file = files[`envtest-${release}-${PLATFORM}.tar.gz`];
      return file && semver.valid(release) ? [{ release, url: file.selfLink, sha512: file.hash }] : [];
    })
    .sort((a, b) => semver.rcompare(a.release, b.release));
}

/** Returns the cache's folder. Nothing is unpacked until the checksum has matched. */
export async function installArchive(
  { release, url, sha512 }: Archive,
  workspace: Workspace,
  signal: AbortSignal,
): Promise<string> {
  const scratch = await workspace.folder('envtest');
  const file = join(scratch, 'archive.tar.gz');
  const hash = createHash('sha512');
  await download(url, signal, ({ body }) =>
    pipeline(async function* () {
      for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
        hash.update(chunk);
        yield chunk;
      }
    }, createWriteStream(file)),
  );
  if (hash.digest('hex') !== sha512) {
    throw new CannotRunError(`${url} does not match its published checksum, and was thrown away. Try again.`);
  }
  const members = SERVER_PROGRAMS.map((program) => `controller-tools/envtest/${program}`);
  await workspace.run('tar', 'tar', ['-xzf', file, '-C', scratch, ...members], { signal });
  for (const member of members) await addToCache(join(scratch, member), release);
  return cacheFolder(release);
}

async function download<Value>(
  url: string,
  signal: AbortSignal,
  read: (response: Response) => Promise<Value>,
): Promise<Value> {
  const dispatcher = new EnvHttpProxyAgent();
  try {
    const response = await fetch(url, { dispatcher, signal });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return await read(response);
  } catch (error) {
    signal.throwIfAborted();
    throw new CannotRunError(`Cannot download ${url}: ${messageOf((error as Error).cause ?? error)}.`);
  } finally {
    await dispatcher.destroy();
  }
}
