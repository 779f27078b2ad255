import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { afterAll, describe, expect, test } from 'vitest';
import { InputError } from '../process/errors.js';
import { packagePath } from '../process/package.js';
import { scenarioJsonSchema } from './json-schema.js';
import { effectiveLimits } from './limits.js';
import { loadScenario, overrideScenario } from './load.js';
import { scenarioSchema } from './schema.js';

const folder = mkdtempSync(join(tmpdir(), 'scénario files '));
const file = join(folder, 'load.yaml');
afterAll(() => rmSync(folder, { recursive: true }));

function load(content: string | Buffer, ...overrides: string[]) {
  writeFileSync(file, content);
  return loadScenario(file, overrides);
}

async function refusal(content: string, ...overrides: string[]) {
  const error = await load(content, ...overrides).then(
    () => undefined,
    (thrown: Error) => thrown,
  );
  expect(error).toBeInstanceOf(InputError);
  return error!.message.replaceAll(file, 'load.yaml');
}

describe('files as people save them', () => {
  const clean =
    '# Größe\nobjects:\n  count: 100\n  namespaces: 3\nchurn:\n  rate: 2.5\n  patch: {note: café}\nwire: {gzip: false}\n';
  const wide = Buffer.from(`\ufeff${clean}`, 'utf16le');

  test.each([
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['CR', clean.replaceAll('\n', '\r')],
    ['a byte-order mark', `\ufeff${clean}`],
    ['UTF-16LE', wide],
    ['UTF-16BE', Buffer.from(wide).swap16()],

    ['quoted numbers and booleans', clean.replace(/: ([\d.]+|false)/g, ': "$1"')],
    ['document markers', `---\n${clean}---\n`],
    ['a heading with nothing under it', `${clean}limits:\n  # none yet\n`],
    [
      'JSON indented with tabs',
      JSON.stringify(
        {
          objects: { count: 100, namespaces: 3 },
          churn: { rate: 2.5, patch: { note: 'café' } },
          wire: { gzip: false },
        },
        null,
        '\t',
      ),
    ],
  ])('%s gives the same scenario as a clean file', async (_, content) => {
    const expected = await load(clean);
    expect(expected).toMatchObject({ objects: { count: 100 }, churn: { rate: 2.5, patch: { note: 'café' } } });
    expect(await load(content)).toEqual(expected);
  });
});

describe('bad input', () => {
  test.each([
    ['replicas: 2\nchurn:\n\n  rte: 5', 'load.yaml:4: churn.rte is not a setting. Did you mean churn.rate?'],
    ['churn:\n  rate: fast', 'load.yaml:2: churn.rate is "fast", but must be a number. Writes per second.'],
    ['churn.rate: 5', 'indent rate under churn'],
    ['replicas: 0', 'load.yaml:1: replicas is 0, but must be at least 1.'],
    ['\n', 'load.yaml is empty'],
    ['churn:\n  rate:\u00a05\n  mix: {update: 1}', 'no-break spaces'],
    ['replicas: 2.5', 'must be a whole number'],
    ['replicas:', 'replicas is null, but must be a number'],
    ['trials: .inf', 'trials is Infinity'],
    ['objects: {namespaces: 0}', 'objects.namespaces is 0, but must be at least 1.'],
    ['candidate: serverside', 'Did you mean server-side?'],
    ['key: label', 'Choose from: uid, namespace.'],
    [
      'objects:\n  namespaces:\n    - a\n    - Team_B',
      'load.yaml:4: objects.namespaces[1] is "Team_B", which is not a namespace name.',
    ],
    ['objects: {namespaces: [a, 7]}', 'objects.namespaces[1] is 7, but must be text'],
    ['objects: {namespaces: [a, b, a]}', 'objects.namespaces[2] repeats "a"'],
    ['objects: {size: 1000}', 'objects.size is 1000, but the built-in Pod cannot be smaller than 3000 bytes'],
    ['churn: {writers: 4, hot: {objects: 3, share: 0.5}}', 'each writer needs one of the 3 hot objects'],
    ['objects: {size: 1000000}', 'would be over the limit of 400 MB. Lower it to 400'],
    ['churn: {mix: {update: 0}}', 'churn.mix sums to zero'],
    ['{objects: {count: 600}, churn: {mix: {update: 1, delete: 1}}}', 'would leave no object after 6 s'],
    [
      'limits:\n  apiserver.cpu.stedy: {max: 1}',
      'load.yaml:2: limits.apiserver.cpu.stedy is not a metric. Did you mean limits.apiserver.cpu.steady?',
    ],
    ['limits:\n  coverage:\n    minimum: 1', 'load.yaml:3: limits.coverage.minimum is not a setting.'],
    ['limits: {event.lag.p99: {}}', 'limits.event.lag.p99 is empty'],
    ['limits: {duplicates: {maxRatio: 1}}', 'not compared by ratio'],
    ['limits: {duplicates: {min: 2, max: 1}}', 'has min above max'],
    ['cluster: {apiServerFlags: ["--feature-gates=ShardedListAndWatch=true"]}', 'The arms decide that'],
    ['cluster: {apiServerFlags: ["--bind-address=0.0.0.0"]}', 'must set itself'],
    ['cluster: {apiServerFlags: ["--etcd_servers=https://127.0.0.1:2379"]}', 'must set itself'],
    ['cluster: {apiServerFlags: ["--anonymous-auth"]}', 'must set itself'],
    ['cluster: {apiServerFlags: ["--watch-cache false"]}', '--name=value'],
    ['replicas: 2\nreplicas: 3', 'load.yaml:2: replicas is given twice'],
    ['replicas: 2\n\tkey: uid', 'not valid YAML or JSON'],
    ['replicas: 2\n---\nreplicas: 3', 'load.yaml:2: a second document'],
    ['- replicas: 2', 'the scenario is [{"replicas":2}], but must be a mapping'],
  ])('%j is refused with its place and remedy', async (content, message) => {
    expect(await refusal(content)).toContain(message);
  });

  test('refuses a value in another encoding, and lets a comment be', async () => {
    await expect(load(Buffer.from('# Größe\nchurn: {patch: {note: café}}', 'latin1'))).rejects.toThrow(
      /:2: .*Save the file as UTF-8/,
    );
  });

  test('shows ten problems of a file that has thousands', async () => {
    const keys = Array.from({ length: 20_000 }, (_, index) => `key${index}: 1`);
    expect((await refusal(keys.join('\n'))).split('\n')).toHaveLength(10);
  });

  test('stops at the limits on size, nesting and aliases', async () => {
    const laughs = [...'bcdefghij'].map((name, index) => `${name}: &${name} [${`*${'abcdefghi'[index]},`.repeat(9)}]`);
    expect(await refusal('#'.repeat(2 ** 20 + 1))).toContain('limit of 1 MiB');
    expect(await refusal(`churn: {patch: {a: ${'['.repeat(40)}${']'.repeat(40)}}}`)).toContain('more than 32 deep');
    expect(await refusal('['.repeat(20_000))).toMatch(/load.yaml:1: /);
    expect(await refusal('churn: &loop {patch: *loop}')).toContain('an alias contains itself');
    expect(await refusal(['a: &a [x]', ...laughs].join('\n'))).toContain('at most 100');
  });

  test('blames the argument where that is the source, and the file otherwise', async () => {
    expect(await refusal('trials: 0', 'churn.rte=5')).toBe(
      '--set churn.rte=5: churn.rte is not a setting. Did you mean churn.rate?\n' +
        'load.yaml:1: trials is 0, but must be at least 1. One trial is one sample. Fewer than five is exploratory.',
    );
    expect(await refusal('{}', 'replicas')).toContain('--set replicas: expected key=value');
    expect(await refusal('{}', 'limits.no.such.maxRatio=1')).toContain('limits.no.such is not a metric');
    expect(await refusal('{}', 'limits.event.lag.p99.maxratio=1')).toContain(
      'Did you mean limits.event.lag.p99.maxRatio?',
    );
  });

  test('a key named __proto__ changes no other object', async () => {
    await load('{}', '__proto__.polluted=1').catch(() => undefined);
    expect('polluted' in {}).toBe(false);
  });

  test('a misspelt preset gets a suggestion', async () => {
    await expect(loadScenario('smok', [])).rejects.toThrow('smok is neither a file nor a preset. Did you mean smoke?');
  });
});

describe('--set', () => {
  test('one weight keeps the others, and a whole mix replaces them', async () => {
    expect((await load('{}', 'churn.mix.update=50')).churn.mix).toEqual({ update: 50, create: 10, delete: 10 });
    expect((await load('churn: {mix: {create: 1}}', 'churn.mix.update=5')).churn.mix).toEqual({
      update: 5,
      create: 1,
      delete: 0,
    });
    expect((await load('{}', 'churn.mix={update: 1}')).churn.mix).toEqual({ update: 1, create: 0, delete: 0 });
  });

  test("keeps the dots in a metric's name, and after a backslash", async () => {
    const scenario = await load(
      '{}',
      'limits.apiserver.cpu.steady.maxRatio=1.2',
      'limits.event.lag.p99=null',
      'churn.patch.a\\.b=x=y',
    );
    expect(scenario.limits).toEqual({ 'apiserver.cpu.steady': { maxRatio: 1.2 }, 'event.lag.p99': null });
    expect(scenario.churn.patch).toEqual({ 'a.b': 'x=y' });
  });

  test('the last one wins, and the original is untouched', async () => {
    const original = await load('replicas: 0', 'replicas=2');
    expect(overrideScenario(original, ['replicas=3', 'replicas=5']).replicas).toBe(5);
    expect(original.replicas).toBe(2);
  });
});

describe('limits', () => {
  const limits = async (...overrides: string[]) =>
    effectiveLimits(await load('{}', ...overrides)).map(({ metric, kind, value }) => `${metric} ${kind} ${value}`);
  const always = ['apiserver.cpu.steady maxRatio 1.1', 'event.lag.p99 max 1', 'coverage min 1'];

  test('expect a fall only where the arms predict one', async () => {
    expect(await limits('wire.gzip=false')).toEqual(
      expect.arrayContaining([
        ...always,
        'network.bytes.steady maxRatio 0.275',
        'apiserver.cpu.storm maxRatio 1',
        'list.latency.p50 maxRatio 1',
      ]),
    );
    for (const level of ['baseline=single', 'baseline=server-side', 'candidate=gate-only', 'replicas=1']) {
      expect(await limits(level)).toEqual(always);
    }
  });

  test('are merged over the defaults, bound by bound, and null removes one', async () => {
    const own = [
      'limits.event.lag.p99={maxRatio: 2, max: null}',
      'limits.apiserver.cpu.steady.max=3',
      'limits.coverage=null',
    ];
    expect(await limits('baseline=single', ...own)).toEqual([
      always[0],
      'apiserver.cpu.steady max 3',
      'event.lag.p99 maxRatio 2',
    ]);
  });
});

test.each(['smoke', 'operator', 'write-heavy', 'approval', 'envelope'])(
  'the preset %s loads, and is not the standard',
  async (name) => {
    expect(await loadScenario(name, [])).not.toEqual(await loadScenario(undefined, []));
  },
);

test('the standard preset is the defaults', async () => {
  expect(await loadScenario('standard', [])).toEqual(scenarioSchema.parse({}));
});

test('the shipped JSON Schema is current (vitest run -u harness/scenario rewrites it)', async () => {
  const filepath = packagePath('loadtests', 'scenario.schema.json');
  const text = await format(JSON.stringify(scenarioJsonSchema()), { ...(await resolveConfig(filepath)), filepath });
  await expect(text).toMatchFileSnapshot(filepath);
});
