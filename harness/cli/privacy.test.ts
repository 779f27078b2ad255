// Looks at a live run from outside, as another user of the machine or a reader of its results could.
import { readdirSync, readFileSync, readlinkSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Agent, request } from 'undici';
import { expect, test } from 'vitest';
import { sandbox, set, TINY, whenPrinted } from './fixtures/run-cli.js';

const CONTENT = 'content-of-a-private-object';
// A random token, a ServiceAccount's token, a key, and the template's text.
const SECRET = new RegExp(`[0-9a-f]{64}|eyJ[\\w-]{20}|PRIVATE KEY|${CONTENT}`);
const LOOPBACK_IN_PROC = '0100007F';
const LISTENING = '0A';

const filesUnder = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

function listenersOf(pid: number) {
  const held = readdirSync(`/proc/${pid}/fd`).map((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`));
  return ['tcp', 'tcp6']
    .flatMap((table) => readFileSync(`/proc/${pid}/net/${table}`, 'utf8').split('\n'))
    .map((line) => line.trim().split(/\s+/))
    .filter((fields) => fields[3] === LISTENING && held.includes(`socket:[${fields[9]}]`))
    .map((fields) => fields[1]!.split(':'))
    .map(([address, port]) => ({ address, port: Number.parseInt(port!, 16) }));
}

/** What a port tells someone with no credential. */
async function answersOf(port: number, ca: string) {
  const dispatcher = new Agent({ connect: { ca } });
  const ask = async (url: string) => (await request(url, { dispatcher })).statusCode;
  const urls = ['http', 'https'].flatMap((scheme) =>
    ['metrics', 'version', 'health'].map((path) => `${scheme}://127.0.0.1:${port}/${path}`),
  );
  return Promise.all(urls.map((url) => ask(url).catch(() => 'no answer'))).finally(() => dispatcher.destroy());
}

test.skipIf(process.platform !== 'linux')('a run shows its secrets to nobody (needs /proc)', async () => {
  const cli = sandbox();
  const template = join(cli.root, 'the template é.yaml');
  writeFileSync(template, `\ufeffapiVersion: v1\r\nkind: ConfigMap\r\ndata: {text: ${CONTENT}}\r\n`);
  const command = cli.start(['baseline', '--out', cli.out, ...set({ ...TINY, 'objects.template': template })]);
  await whenPrinted(command, 'steady churn');

  // Stopped, the coordinator starts and ends nothing while the rest is looked at.
  command.kill('SIGSTOP');
  try {
    const processes = await cli.processes();
    expect(processes.map(({ args }) => args).join('\n')).not.toMatch(SECRET);
    const [workspace] = readdirSync(cli.temp).map((name) => join(cli.temp, name));
    const files = filesUnder(cli.temp);
    const secretFiles = files.filter((file) => SECRET.test(readFileSync(file, 'latin1')));
    expect(secretFiles.length).toBeGreaterThanOrEqual(3);
    expect([workspace!, ...secretFiles].filter((path) => statSync(path).mode & 0o077)).toEqual([]);

    const pids = [command.pid!, ...processes.map(({ pid }) => pid)];
    for (const pid of pids.slice(1)) process.kill(pid, 'SIGSTOP');
    const listeners = pids.flatMap(listenersOf);
    for (const pid of pids.slice(1)) process.kill(pid, 'SIGCONT');
    // etcd has two; the API server, the writer and the two replicas have one each.
    expect(listeners.map(({ address }) => address)).toEqual(Array(6).fill(LOOPBACK_IN_PROC));
    const ca = readFileSync(
      files.find((file) => file.endsWith('ca.crt'))!,
      'utf8',
    );
    const answers = (await Promise.all(listeners.map(({ port }) => answersOf(port, ca)))).flat();
    // A TLS server answers plain HTTP with 400.
    expect(new Set(answers)).toEqual(new Set([400, 401, 'no answer']));
  } finally {
    command.kill('SIGCONT');
  }

  const { stdout, stderr } = await command;
  expect(JSON.parse(cli.newest('run.json')).trials).toHaveLength(1);
  for (const text of [stdout, stderr, ...filesUnder(cli.out).map((file) => readFileSync(file, 'utf8'))]) {
    expect(text).not.toMatch(SECRET);
  }
});
