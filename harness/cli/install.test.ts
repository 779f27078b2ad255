import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packagePath } from '../process/package.js';
import { sandbox } from './fixtures/run-cli.js';

test('installed from a tarball in an empty folder, the program runs and the library imports with its types', async () => {
  const { root, temp } = sandbox();
  const inRoot = execa({ cwd: root, env: { TMPDIR: temp }, preferLocal: true, localDir: root });
  const { stdout } = await execa({ cwd: packagePath() })`npm pack --silent --pack-destination ${root}`;
  writeFileSync(join(root, 'package.json'), '{ "type": "module" }');
  await inRoot`npm install --prefer-offline --no-audit ./${stdout.split('\n').at(-1)!}`;

  // The verdict is not in question here, and a busy machine may leave it open.
  const bench = await inRoot({ reject: false })`shardbench bench smoke --json`;
  expect(JSON.parse(bench.stdout).checks.coverage.ok).toBe(true);
  expect(existsSync(join(root, 'node_modules/shardbench/clusters/pins/1.37/go.sum'))).toBe(true);

  writeFileSync(
    join(root, 'main.mts'),
    `import * as library from 'shardbench/controller';
     // @ts-expect-error It would be allowed if the types were missing.
     export const absent = library.absent;
     export const names: string[] = Object.keys(library);`,
  );
  await inRoot`${packagePath('node_modules/.bin/tsc')} main.mts --strict --module nodenext --skipLibCheck`;
  const names = await inRoot`node --input-type=module -e ${"console.log((await import('./main.mjs')).names.join())"}`;
  expect(names.stdout).toContain('createController');
}, 300_000);
