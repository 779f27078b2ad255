import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { InputError } from '../../process/errors.js';
import { loadScenario } from '../load.js';
import { readTemplate } from './template.js';

const folder = mkdtempSync(join(tmpdir(), 'templates '));
afterAll(() => rmSync(folder, { recursive: true }));

async function load(content: string | Buffer, objects = {}, rest = {}) {
  writeFileSync(join(folder, 'template.yaml'), content);
  const file = join(folder, 'scenario.yaml');
  writeFileSync(file, stringify({ objects: { template: 'template.yaml', ...objects }, ...rest }));
  return (await readTemplate(await loadScenario(file, [])))!;
}

const clean =
  'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  labels: {app: café}\ndata: {since: 2024-01-02, at: 12:30}\n';
const object = parse(clean);
const stored = {
  ...object,
  metadata: {
    ...object.metadata,
    ...{ name: 'one', generateName: 'on', namespace: 'prod', uid: 'u', resourceVersion: '7', creationTimestamp: null },
    ...{ finalizers: ['example.com/keep'], ownerReferences: [{ uid: 'o' }], managedFields: [{ manager: 'm' }] },
  },
  status: { phase: 'Ready' },
};
const secret = 'apiVersion: v1\nkind: Secret\n';
const definition = (scope = 'Namespaced') =>
  stringify({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    spec: {
      group: 'example.com',
      scope,
      names: { kind: 'Mouse', plural: 'mice' },
      versions: [{ name: 'v1', served: true }],
    },
  });
const mouse = 'apiVersion: example.com/v1\nkind: Mouse\n';

test.each([
  ['kubectl get -o yaml', stringify(stored, { defaultStringType: 'QUOTE_DOUBLE' })],
  ['kubectl get -o json', JSON.stringify(stored, null, 4)],
  ['a List', JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [stored] })],
  [
    'a typed list',
    JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMapList', items: [{ ...stored, kind: undefined }] }),
  ],
  ['comments and empty documents', `---\n# Source: chart\n---\n${clean}---\n`],
  ["PowerShell's UTF-16 with CRLF", Buffer.from(`\ufeff${clean.replaceAll('\n', '\r\n')}`, 'utf16le')],
])('%s gives the same template as a clean manifest', async (_, content) => {
  const { objects, resource } = await load(content);
  expect(objects).toEqual([{ ...object, data: { since: '2024-01-02', at: '12:30' } }]);
  expect(resource).toEqual({ apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps', namespaced: true });
});

test('octal modes and yes are read as kubectl reads them', async () => {
  expect((await load(`${secret}mode: 0644\nimmutable: yes\n`)).objects[0]).toMatchObject({
    mode: 420,
    immutable: true,
  });
});

test('objects.kind or a definition settles which kind is meant', async () => {
  expect((await load(`${clean}---\n${secret}`, { kind: 'secret' })).resource.plural).toBe('secrets');
  expect((await load(`${clean}---\n${definition()}---\n${mouse}`)).resource.plural).toBe('mice');
});

test('a definition is also found in a folder of setup.manifests', async () => {
  mkdirSync(join(folder, 'crds'));
  writeFileSync(join(folder, 'crds', 'mice.yml'), definition('Cluster'));
  writeFileSync(join(folder, 'crds', 'kustomization.yaml'), 'resources: [mice.yml]');
  expect((await load(mouse, {}, { setup: { manifests: ['crds'] } })).resource.namespaced).toBe(false);
});

test.each([
  [`${clean}---\n${secret}`, {}, 'more than one kind: ConfigMap (v1), Secret (v1). Choose one with objects.kind'],
  ['apiVersion: v1\nkind: List\nitems: []\n', {}, 'holds no object to copy'],
  [definition(), {}, 'belongs in objects.crd'],
  [mouse, {}, 'template.yaml:1: Mouse (example.com/v1) is a custom resource'],
  [`${definition()}---\n${mouse.replace('v1', 'v2')}`, {}, 'serves example.com/v1'],
  [`${definition('Cluster')}---\n${mouse}`, { key: 'namespace' }, 'a Mouse is cluster-scoped'],
  ['apiVersion: v1\nkind: Namespace\n', {}, 'configures the API server itself'],
  [`${secret}metadata: {labels: {tier: 1}}`, {}, 'metadata.labels.tier must be text'],
  [`${clean}kind: Secret\n`, {}, 'template.yaml:6: kind is given twice'],
  [`${secret}data: &a {loop: *a}`, {}, 'an alias contains itself'],
  [`${secret}data: ${'['.repeat(201)}${']'.repeat(201)}`, {}, 'nested more than 200 deep'],
  [`${secret}a: &a 1\nb: [${Array(101).fill('*a')}]`, {}, 'too many aliases'],
  [Buffer.from(clean, 'latin1'), {}, 'template.yaml:4: this value is not valid UTF-8'],
  [clean.replace('kind: ', 'kind:\u00a0'), {}, 'no-break spaces'],
  ['NAME READY\nweb 1/1\n', {}, 'not a Kubernetes object'],
])('bad template %# is refused with its cause', async (content, rest, message) => {
  const error = await load(content, {}, rest).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(message);
});
