// Each source is installed once, by a different Node, and what that gives is then run on every Node.
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { packagePath } from '../process/package.js';
import { sandbox, set, TINY } from './fixtures/run-cli.js';

const CONSUMER = `
import { KubeConfig, type V1Pod } from '@kubernetes/client-node';
import { createController, PODS, type ControllerOptions } from 'shardbench/controller';

const kubeConfig = new KubeConfig();
kubeConfig.loadFromClusterAndUser({ name: 'a', server: 'https://127.0.0.1:1', skipTLSVerify: false }, { name: 'a', token: 'a' });
const options: ControllerOptions<V1Pod> = {
  name: 'phases',
  namespace: 'default',
  resource: PODS,
  reconcile: ({ object, commit }) => commit(object?.status?.phase),
};
// @ts-expect-error This and the next would be allowed if the types were missing.
export const wrongKey: typeof options = { ...options, key: 'name' };
// @ts-expect-error
export const wrongField: typeof options = { ...options, reconcile: ({ object }) => object?.colour };
// It is never run, so it connects to nothing.
const controller = await createController({ ...options, kubeConfig });
console.log(await controller.registry.metrics());
`;

const [node20, node24] = await Promise.all([20, 24].map(findNode));

describe.each([
  { source: 'a tarball', fetch: packTarball, installer: node20 },
  { source: 'a git URL', fetch: commitCheckout, installer: node24 },
])('installed from $source in an empty folder', ({ fetch, installer }) => {
  let root: string, project: string;

  beforeAll(async () => {
    root = mkdtempSync(join(tmpdir(), 'install-test-'));
    mkdirSync((project = join(root, 'project')));
    const npm = execa({ cwd: project, env: { PATH: pathWith(installer ?? process.execPath) } });
    // The libraries' declarations are checked too, and client-node's own need @types/ws.
    await npm`npm install --prefix . --prefer-offline --no-audit --no-fund ${await fetch(root)} @types/ws@8`;
    writeFileSync(join(project, 'main.mts'), CONSUMER);
    await execa({
      cwd: project,
    })`${packagePath('node_modules/.bin/tsc')} main.mts --strict --module nodenext`;
  }, 400_000);

  afterAll(() => rmSync(root, { recursive: true, force: true }));

  for (const [major, node] of Object.entries({ 20: node20, 24: node24 })) {
    test.skipIf(!node && !process.env.CI)(
      `bench runs and the library imports on Node ${major} (needs node${major})`,
      async () => {
        expect(node, `node${major} on PATH`).toBeDefined();
        const { out, temp, newest } = sandbox();
        const run = execa({ cwd: project, env: { PATH: pathWith(node), TMPDIR: temp } });

        // The verdict is not in question here: one trial leaves it open.
        const bench = await run({
          reject: false,
        })`node_modules/.bin/shardbench bench smoke ${set(TINY)} --out ${out} --json`;
        expect(JSON.parse(bench.stdout || '{}').checks?.coverage.ok, bench.stderr).toBe(true);
        expect(JSON.parse(newest('run.json')).controller.runtime).toContain(`Node.js v${major}.`);
        expect(newest('report.html')).toContain('<svg');
        // The servers came from the cache, so nothing else would miss what builds them.
        expect(existsSync(join(project, 'node_modules/shardbench/clusters/pins/1.37/go.sum'))).toBe(true);
        const inPods =
          await run`node_modules/.bin/shardbench bench smoke --cluster kind --workers kubernetes --dry-run`;
        expect(inPods.stdout).toContain('node_modules/shardbench/dist/harness/worker/pod/worker.mjs');

        expect((await run`node main.mjs`).stdout).toContain('shardbench_controller_errors_total 0');
      },
    );
  }
});

/** The one that runs the tests, or else the one that is on PATH as `node24` or the like. */
async function findNode(major: number): Promise<string | undefined> {
  if (Number.parseInt(process.versions.node) === major) return process.execPath;
  const { failed, stdout } = await execa({ reject: false })`node${major} --print process.execPath`;
  return failed ? undefined : stdout;
}

function pathWith(node: string): string {
  return dirname(node) + delimiter + process.env.PATH;
}

async function packTarball(folder: string): Promise<string> {
  const { stdout } = await execa({ cwd: packagePath() })`npm pack --silent --pack-destination ${folder}`;
  return join(folder, stdout.split('\n').at(-1)!);
}

/** A repository of its own, so that what is tested is the files as they are, committed or not. */
async function commitCheckout(folder: string): Promise<string> {
  const repository = join(folder, 'shardbench.git');
  await execa`git init --quiet --bare ${repository}`;
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
  const options = [...author, '--git-dir', repository, '--work-tree', packagePath()];
  await execa({ cwd: packagePath() })`git ${options} add --all`;
  await execa`git ${options} commit --quiet --no-gpg-sign --message test`;
  return `git+${pathToFileURL(repository).href}`;
}
