import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { addToCache, cacheFolder } from '../../cluster/binaries/cache.js';
import { CannotRunError } from '../../process/errors.js';
import type { Workspace } from '../../process/workspace.js';

/** The command for k6: from PATH, from the cache, or newly installed there from conda-forge. */
export async function findK6(
  workspace: Workspace,
  notify: (message: string) => void,
  signal: AbortSignal,
): Promise<string> {
  const runs = (program: string): Promise<boolean> =>
    workspace.run(program, program, ['--version'], { signal }).then(
      () => true,
      () => false,
    );
  if (await runs('k6')) return 'k6';
  const cached = join(cacheFolder('k6'), 'k6');
  if (existsSync(cached)) return cached;
  if (!(await runs('micromamba'))) {
    throw new CannotRunError('k6 is not on PATH. Install it (https://k6.io), or micromamba, which can fetch it.');
  }
  notify('Installing k6 from conda-forge.');
  const prefix = join(await workspace.folder('k6'), 'environment');
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--override-channels', '-c', 'conda-forge', 'k6'];
  await workspace.run('micromamba', 'micromamba', args, { signal });
  await addToCache(join(prefix, 'bin', 'k6'), 'k6');
  return cached;
}
