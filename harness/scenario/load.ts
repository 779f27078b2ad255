import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename } from 'node:path';
import type { z } from 'zod';
import { InputError } from '../process/errors.js';
import { packagePath } from '../process/package.js';
import type { Path } from './json-schema.js';
import { parseOverride, valueAt, withValue } from './overrides.js';
import { problemsOf, specificIssues, type Problem } from './problems.js';
import { brokenRules } from './rules.js';
import { scenarioSchema, type Scenario } from './schema.js';
import { suggest } from './suggest.js';
import { readTextFile } from './text-file.js';
import { parseYaml } from './yaml-source.js';

const MAX_MEBIBYTES = 1;
const MAX_PROBLEMS_SHOWN = 10;
const PRESET_FOLDER = packagePath('loadtests', 'scenarios');

/** `source` is a preset's name or a YAML or JSON file. `overrides` are the arguments of `--set`. */
export async function loadScenario(source: string | undefined, overrides: string[]): Promise<Scenario> {
  const name = source ?? 'standard';
  const text = await readTextFile(await scenarioFile(name), MAX_MEBIBYTES);
  const yaml = parseYaml(text, (line) => `${name}:${line}`);
  return resolve(yaml.value ?? {}, overrides, (path) => `${name}:${yaml.lineOf(path)}`);
}

export function overrideScenario(scenario: Scenario, overrides: string[]): Scenario {
  return resolve(scenario, overrides, () => 'the saved scenario');
}

export async function presetNames(): Promise<string[]> {
  return (await readdir(PRESET_FOLDER)).filter((file) => file.endsWith('.yaml')).map((file) => basename(file, '.yaml'));
}

async function scenarioFile(source: string): Promise<string> {
  const presets = await presetNames();
  if (presets.includes(source)) return `${PRESET_FOLDER}/${source}.yaml`;
  if (existsSync(source)) return source;
  throw new InputError(`${source} is neither a file nor a preset. ${suggest(source, presets)}`);
}

function resolve(base: unknown, overrideArguments: string[], placeInBase: (path: Path) => string): Scenario {
  const overrides = overrideArguments.map(parseOverride);
  const defaults = scenarioSchema.parse({});
  // Anything but a mapping is left for the schema to refuse.
  const written =
    typeof base === 'object' && !Array.isArray(base)
      ? overrides.reduce<unknown>((target, { path, value }) => withValue(target, path, value, defaults), base)
      : base;
  const input = specificIssues(scenarioSchema.safeParse(written).error?.issues ?? []).reduce(asMeant, written);

  const { data, error } = scenarioSchema.safeParse(input);
  const problems = data ? brokenRules(data) : specificIssues(error.issues);
  if (data && problems.length === 0) return data;

  const line = ({ path, message }: Problem): string => {
    const override = path.length > 0 ? overrides.findLast((each) => overlap(each.path, path)) : undefined;
    return `${override?.place ?? placeInBase(path)}: ${message}`;
  };
  const shown = problems
    .slice(0, MAX_PROBLEMS_SHOWN)
    .flatMap((each) => ('code' in each ? problemsOf(each, input) : each));
  throw new InputError(shown.slice(0, MAX_PROBLEMS_SHOWN).map(line).join('\n'));
}

/** Reads `"200"` and `"true"` where a number or a boolean belongs, and a heading with nothing under it as absent. */
function asMeant(input: unknown, issue: z.core.$ZodIssue): unknown {
  if (issue.code !== 'invalid_type') return input;
  const { path, expected } = issue;
  const value = valueAt(input, path);
  if (value === null && ['object', 'record', 'array'].includes(expected)) return withValue(input, path, undefined);
  if (typeof value !== 'string') return input;
  if (expected === 'number' && /^\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*$/i.test(value)) {
    return withValue(input, path, Number(value));
  }
  if (expected === 'boolean' && /^(true|false)$/i.test(value)) return withValue(input, path, /true/i.test(value));
  return input;
}

function overlap(a: Path, b: Path): boolean {
  return a.slice(0, b.length).every((key, index) => key === b[index]);
}
