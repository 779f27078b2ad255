// The programs here are scripts that only state a version: the real ones are built and run by every other test.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, symlink, writeFile } from 'node:fs/promises';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { Workspace } from '../../process/workspace.js';
import { cacheFolder, findCached } from './cache.js';
import { findBinaries, type BinaryOptions } from './find.js';

const PLATFORM = `${process.platform}-${process.arch === 'x64' ? 'amd64' : process.arch}`;
const realPath = process.env.PATH;

let workspace: Workspace;
let bin: string;
let notices: string[];
let mirror: ReturnType<typeof createServer>;
let routes: Record<string, (response: ServerResponse) => void>;
let requests: string[];

beforeEach(async () => {
  workspace = await Workspace.create();
  notices = [];
  requests = [];
  routes = {};
  mirror = createServer((request, response) => {
    requests.push(request.url!);
    (routes[request.url!] ?? (() => response.writeHead(404).end()))(response);
  });
  await once(mirror.listen(0, '127.0.0.1'), 'listening');
  bin = await workspace.folder('bin');
  for (const tool of ['tar', 'gzip', 'sleep', 'chmod']) await symlink(which(tool), join(bin, tool));
  vi.stubEnv('PATH', bin);
  vi.stubEnv('no_proxy', '*');
  vi.stubEnv('SHARDBENCH_CACHE', await workspace.folder('cache with spaces'));
  vi.stubEnv('SHARDBENCH_ENVTEST_INDEX', urlOf('/index.yaml'));
});

afterEach(async () => {
  vi.unstubAllEnvs();
  mirror.closeAllConnections();
  mirror.close();
  await workspace[Symbol.asyncDispose]();
});

describe('a folder that the user names', () => {
  test('--binaries comes before KUBEBUILDER_ASSETS, which comes before the cache', async () => {
    await programs('v1.37.0', cacheFolder('v1.37.0'));
    expect(await find()).toMatchObject({ version: 'v1.37.0' });
    vi.stubEnv('KUBEBUILDER_ASSETS', await programs('v1.36.1'));
    expect(await find()).toMatchObject({ version: 'v1.36.1' });
    expect(await find({ binaries: await programs('v1.38.0-alpha.1') })).toMatchObject({ version: 'v1.38.0-alpha.1' });
    expect(requests).toEqual([]);
  });

  test('a server that predates the gate is refused, naming the setting that chose it', async () => {
    vi.stubEnv('KUBEBUILDER_ASSETS', await programs('v1.34.1'));
    await expect(find()).rejects.toThrow(/is v1.34.1, and ShardedListAndWatch needs 1.36 .*\nPoint KUBEBUILDER_ASSETS/);
  });

  test('an etcd too old for the watch cache is refused', async () => {
    const binaries = await programs('v1.37.0');
    await script(join(binaries, 'etcd'), 'echo "etcd Version: 3.4.23"');
    await expect(find({ binaries })).rejects.toThrow(/etcd is 3.4.23, .* needs 3.5.13 or later/);
  });

  test('another version than the one named is refused', async () => {
    const binaries = await programs('v1.37.0');
    await expect(find({ binaries, kubernetes: '1.36' })).rejects.toThrow('v1.37.0, but --kubernetes asks for 1.36');
  });

  test('missing programs are named', async () => {
    await expect(find({ binaries: bin })).rejects.toThrow(
      `${bin} has no kube-apiserver and no etcd.\nPoint --binaries`,
    );
  });
});

describe('a Go build', () => {
  const fakeGo = (version: string, afterHalf = ':') =>
    script(
      join(bin, 'go'),
      `[ "$1" = env ] && echo ${version} && exit
      while [ "$1" != -o ]; do shift; done
      echo '#!/bin/sh' > "$2"; ${afterHalf}; echo 'echo v1.37.2' >> "$2"; chmod +x "$2"
      case "$2" in *etcd) printf '#!/bin/sh\\necho 3.7.0' > "$2"; esac`,
    );

  test('two at once both get whole programs', async () => {
    await fakeGo('go1.99.0', 'sleep 0.1');
    const [first, second] = await Promise.all([find(), find()]);
    expect(first).toEqual(second);
    expect(await readdir(cacheFolder(first.version))).toEqual(['etcd', 'kube-apiserver']);
    expect(requests).toEqual([]);
  });

  test('one that is interrupted leaves nothing in the cache, and the next succeeds', async () => {
    const halfway = join(bin, 'halfway');
    await fakeGo('go1.99.0', `: > '${halfway}'; sleep 60`);
    const interrupt = new AbortController();
    const finding = find({}, interrupt.signal);
    await vi.waitUntil(() => existsSync(halfway), 20_000);
    interrupt.abort(new Error('interrupted'));
    await expect(finding).rejects.toThrow('interrupted');
    expect(await readdir(process.env.SHARDBENCH_CACHE!)).toEqual([]);
    await fakeGo('go1.99.0');
    expect(await find()).toMatchObject({ version: 'v1.37.2' });
  });

  test('a Go that is too old is passed over for the archive', async () => {
    await fakeGo('go1.21.5');
    await publish('v1.37.0');
    expect(await find()).toMatchObject({ version: 'v1.37.0' });
  });
});

describe('the envtest archive', () => {
  test('gives the newest patch of the version, once', async () => {
    await publish('v1.37.2', 'v1.37.10', 'v1.38.0');
    expect(await find()).toMatchObject({ version: 'v1.37.10' });
    await find();
    expect(requests).toEqual(['/index.yaml', '/v1.37.10']);
  });

  test('without the default version, gives the newest that has the gate and says so each time', async () => {
    await publish('v1.35.0', 'v1.36.0', 'v1.36.2', 'v1.37.0-alpha.1');
    expect(await find()).toMatchObject({ version: 'v1.36.2' });
    expect(notices[0]).toMatch(/no envtest archive of Kubernetes 1.37 .* Using v1.36.2/);
    routes = {};
    expect(await find()).toMatchObject({ version: 'v1.36.2' });
    expect(notices.at(-1)).toMatch(/HTTP 404.* Using .*v1.36.2 in place of Kubernetes 1.37/);
  });

  test('never stands in for a version that the user named', async () => {
    await publish('v1.36.2');
    await programs('v1.36.2', cacheFolder('v1.36.2'));
    await expect(find({ kubernetes: '1.37' })).rejects.toThrow(/no envtest archive of Kubernetes 1.37.* Install Go/);
  });

  test('is thrown away if its checksum is wrong', async () => {
    await publish('v1.37.0');
    routes['/v1.37.0'] = (response) => response.end('something else');
    await expect(find()).rejects.toThrow('does not match its published checksum');
    expect(await findCached('*')).toBeUndefined();
  });

  test('leaves nothing in the cache if the download is cut', async () => {
    await publish('v1.37.0');
    routes['/v1.37.0'] = (response) => response.write('half', () => response.destroy());
    await expect(find()).rejects.toThrow(`Cannot download ${urlOf('/v1.37.0')}`);
    expect(await findCached('*')).toBeUndefined();
  });

  test("a captive portal's page is not taken for the index", async () => {
    routes['/index.yaml'] = (response) => response.end('<html>Please sign in</html>');
    await expect(find()).rejects.toThrow('it is not an index of envtest releases');
  });
});

function find(options: BinaryOptions = {}, signal = new AbortController().signal) {
  return findBinaries(options, { workspace, notify: (notice) => notices.push(notice) }, signal);
}

function urlOf(path: string) {
  return `http://127.0.0.1:${(mirror.address() as AddressInfo).port}${path}`;
}

function which(tool: string) {
  return execFileSync('/bin/sh', ['-c', `command -v ${tool}`], { env: { PATH: realPath }, encoding: 'utf8' }).trim();
}

function script(file: string, body: string) {
  return writeFile(file, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
}

async function programs(release: string, folder?: string) {
  folder ??= await workspace.folder('programs');
  await mkdir(folder, { recursive: true });
  await script(join(folder, 'kube-apiserver'), `echo Kubernetes ${release}`);
  await script(join(folder, 'etcd'), 'echo "etcd Version: 3.6.8"');
  return folder;
}

async function publish(...versions: string[]) {
  const releases: Record<string, object> = {};
  for (const release of versions) {
    const cwd = await workspace.folder('archive');
    await programs(release, join(cwd, 'controller-tools', 'envtest'));
    execFileSync('tar', ['-czf', 'archive.tar.gz', 'controller-tools'], { cwd });
    const archive = await readFile(join(cwd, 'archive.tar.gz'));
    routes[`/${release}`] = (response) => response.end(archive);
    const hash = createHash('sha512').update(archive).digest('hex');
    releases[release] = { [`envtest-${release}-${PLATFORM}.tar.gz`]: { hash, selfLink: urlOf(`/${release}`) } };
  }
  routes['/index.yaml'] = (response) => response.end(stringify({ releases }));
}
