// The files that a scenario names. It keeps their paths and never their contents, since it is saved with each run.
import { resolve } from 'node:path';
import { InputError } from '../process/errors.js';
import type { Path } from './json-schema.js';
import { accountOf } from './manifests/account.js';
import { readSetup } from './manifests/setup.js';
import { readTemplate } from './manifests/template.js';
import { valueAt, withValue } from './overrides.js';
import type { Scenario } from './schema.js';

const MAX_PAGE_MEGABYTES = 400;
const MIN_SIZE = 1000;
const MAX_SIZE = 1_000_000;

/** `folderOf` gives the folder that the setting at a path is relative to. */
export function withAbsolutePaths(scenario: Scenario, folderOf: (path: Path) => string): Scenario {
  const settings: Path[] = [
    ['objects', 'template'],
    ['objects', 'crd'],
    ...(scenario.setup?.manifests ?? []).map((_, index) => ['setup', 'manifests', index]),
  ];
  const resolved = settings.reduce<unknown>((target, path) => {
    const file = valueAt(target, path);
    return typeof file === 'string' ? withValue(target, path, resolve(folderOf(path), file)) : target;
  }, scenario) as Scenario;
  const { command, directory = '.' } = resolved.controller;
  if (!command) return resolved;
  const anchor = ['controller', resolved.controller.directory === undefined ? 'command' : 'directory'];
  return { ...resolved, controller: { ...resolved.controller, directory: resolve(folderOf(anchor), directory) } };
}

/** Reads the files, so that a fault in one shows before anything starts, and notes the template's kind and size. */
export async function withFilesChecked(scenario: Scenario): Promise<Scenario> {
  const setup = await readSetup(scenario);
  if (scenario.controller.command) accountOf(scenario, setup);
  const template = await readTemplate(scenario);
  if (!template) return withPagesChecked(scenario);

  const { resource, objects } = template;
  if (scenario.key === 'namespace' && !resource.namespaced) {
    throw new InputError(
      `key is namespace, but a ${resource.kind} is cluster-scoped. All such objects have the empty namespace, so one ` +
        'replica would get them all. Use key: uid.',
    );
  }
  const size = Math.round(Buffer.byteLength(JSON.stringify(objects)) / objects.length);
  if (size > MAX_SIZE) {
    throw new InputError(`The objects in ${String(scenario.objects.template)} are over the limit of 1 MB each.`);
  }
  return withPagesChecked({
    ...scenario,
    objects: { ...scenario.objects, kind: resource.kind, size: Math.max(MIN_SIZE, size) },
  });
}

// A page is parsed as one string, and V8's longest is 512 MiB.
function withPagesChecked(scenario: Scenario): Scenario {
  const { objects, wire, controller } = scenario;
  const mostObjects = Math.floor((MAX_PAGE_MEGABYTES * 1e6) / objects.size);
  if (controller.command || wire.list !== 'paged' || Math.min(objects.count, wire.pageSize) <= mostObjects)
    return scenario;
  throw new InputError(
    `wire.pageSize is ${wire.pageSize}, so a page of these objects would be over the limit of ${MAX_PAGE_MEGABYTES} MB. ` +
      `Lower it to ${mostObjects}, or set wire.list to streaming.`,
  );
}
