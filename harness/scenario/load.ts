import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, resolve as absolute } from 'node:path';
import type { z } from 'zod';
import { InputError } from '../process/errors.js';
import { packagePath } from '../process/package.js';
import { withAbsolutePaths, withFilesChecked } from './files.js';
import type { Path } from './json-schema.js';
import { parseOverride, valueAt, withValue } from './overrides.js';
import { MAX_PROBLEMS_SHOWN, problemsOf, specificIssues, type Problem } from './problems.js';
import { brokenRules } from './rules.js';
import { scenarioSchema, type Scenario } from './schema.js';
import { withSecrets } from './secrets.js';
import { suggest } from './suggest.js';
import { readTextFile } from './text-file.js';
import { parseYaml, type YamlSource } from './yaml-source.js';

const MAX_MEBIBYTES = 1;
const PRESET_FOLDER = packagePath('loadtests', 'scenarios');

/** `source` is a preset's name or a YAML or JSON file. `overrides` are the arguments of `--set`. */
export async function loadScenario(source: string | undefined, overrides: string[]): Promise<Scenario> {
  const name = source ?? 'standard';
  const file = absolute(await scenarioFile(name));
  const yaml = await readYaml(file, name);
  return withFilesChecked(resolve(yaml.value ?? {}, overrides, (path) => `${name}:${yaml.lineOf(path)}`, file));
}

/** A saved run's scenario, ready to be run again. */
export async function resumeScenario(saved: Scenario, overrides: string[]): Promise<Scenario> {
  const readEnvironment = async (file: string): Promise<unknown> =>
    existsSync(file) ? valueAt((await readYaml(file, file)).value, ['controller', 'env']) : undefined;
  const scenario = overrideScenario(saved, overrides);
  return withFilesChecked(await withSecrets(scenario, saved.controller.envSource, readEnvironment));
}

export function overrideScenario(scenario: Scenario, overrides: string[]): Scenario {
  return resolve(scenario, overrides, () => 'the saved scenario', scenario.controller.envSource);
}

async function presetNames(): Promise<string[]> {
  return (await readdir(PRESET_FOLDER)).filter((file) => file.endsWith('.yaml')).map((file) => basename(file, '.yaml'));
}

async function scenarioFile(source: string): Promise<string> {
  const presets = await presetNames();
  if (presets.includes(source)) return `${PRESET_FOLDER}/${source}.yaml`;
  if (existsSync(source)) return source;
  throw new InputError(`${source} is neither a file nor a preset. ${suggest(source, presets)}`);
}

async function readYaml(file: string, name: string): Promise<YamlSource> {
  const text = await readTextFile(file, MAX_MEBIBYTES);
  // More often a failed export than a wish for the defaults.
  if (text.trim() === '') throw new InputError(`${name} is empty. For the defaults, name the preset standard.`);
  return parseYaml(text, (line) => `${name}:${line}`);
}

/** `file` is where `base` came from. Paths are relative to it, except those given with `--set`. */
function resolve(
  base: unknown,
  overrideArguments: string[],
  placeInBase: (path: Path) => string,
  file?: string,
): Scenario {
  const overrides = overrideArguments.map(parseOverride);
  const defaults = scenarioSchema.parse({});
  // Anything but a mapping is left for the schema to refuse.
  const written =
    typeof base === 'object' && !Array.isArray(base)
      ? overrides.reduce<unknown>((target, { path, value }) => withValue(target, path, value, defaults), base)
      : base;
  const input = structuredClone(written);
  for (const issue of specificIssues(scenarioSchema.safeParse(input).error?.issues ?? [])) readAsMeant(input, issue);

  const { data, error } = scenarioSchema.safeParse(input);
  const problems = data ? brokenRules(data) : specificIssues(error.issues);
  if (data && problems.length === 0) {
    const sourceOf = (path: Path): string | undefined =>
      overrides.some((each) => overlap(each.path, path)) ? undefined : file;
    return withOwnDefaults(
      withAbsolutePaths(data, (path) => dirname(sourceOf(path) ?? '.')),
      input,
      sourceOf,
    );
  }

  const line = ({ path, message }: Problem): string => {
    const override = path.length > 0 ? overrides.findLast((each) => overlap(each.path, path)) : undefined;
    return `${override?.place ?? placeInBase(path)}: ${message}`;
  };
  const shown = problems
    .slice(0, MAX_PROBLEMS_SHOWN)
    .flatMap((each) => ('code' in each ? problemsOf(each, input) : each));
  throw new InputError(shown.slice(0, MAX_PROBLEMS_SHOWN).map(line).join('\n'));
}

/** The defaults that differ for the user's own controller. `input` is what the user wrote. */
function withOwnDefaults(scenario: Scenario, input: unknown, sourceOf: (path: Path) => string | undefined): Scenario {
  const { controller, wire } = scenario;
  if (!controller.command) return scenario;
  const { selector = 'inject', baselineCommand, env } = controller;
  const shardsAlready = selector === 'own' || baselineCommand !== undefined;
  return {
    ...scenario,
    // Against unsharded copies that nobody runs, any sharding would look good.
    ...(valueAt(input, ['baseline']) === undefined && !shardsAlready && { baseline: 'single' }),
    // As client-go does by default.
    ...(valueAt(input, ['wire', 'list']) === undefined && { wire: { ...wire, list: 'streaming' } }),
    controller: { ...controller, selector, envSource: env && sourceOf(['controller', 'env']) },
  };
}

/** Reads `"200"` and `"true"` where a number or a boolean belongs, and a heading with nothing under it as absent. */
function readAsMeant(input: unknown, issue: z.core.$ZodIssue): void {
  const key = issue.path.at(-1);
  if (issue.code !== 'invalid_type' || key === undefined) return;
  const { path, expected } = issue;
  const value = valueAt(input, path);
  const replace = (meant: unknown): void => void Reflect.set(valueAt(input, path.slice(0, -1)) as object, key, meant);
  if (value === null && ['object', 'record', 'array'].includes(expected)) replace(undefined);
  if (typeof value !== 'string') return;
  if (expected === 'number' && /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(value.trim())) replace(Number(value));
  if (expected === 'boolean' && /^(true|false)$/i.test(value)) replace(/true/i.test(value));
}

function overlap(a: Path, b: Path): boolean {
  return a.slice(0, b.length).every((key, index) => key === b[index]);
}
