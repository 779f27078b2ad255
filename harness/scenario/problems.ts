// Turns what the schema refuses into sentences that name the key, the value and the remedy.
import type { z } from 'zod';
import { settingAt, type Path } from './json-schema.js';
import { valueAt } from './overrides.js';
import { suggest } from './suggest.js';

export const MAX_PROBLEMS_SHOWN = 10;

export interface Problem {
  path: Path;
  message: string;
}

type Issue = z.core.$ZodIssue;

const TYPE_NAMES: Record<string, string> = {
  number: 'a number',
  int: 'a whole number',
  string: 'text (put it in quotes)',
  boolean: 'true or false',
  array: 'a list',
  object: 'a mapping of keys to values',
  record: 'a mapping of keys to values',
};

/** A union's complaint is replaced by those of the alternative that has the value's type, if one does. */
export function specificIssues(issues: readonly Issue[]): Issue[] {
  return issues.flatMap((issue) => {
    if (issue.code !== 'invalid_union') return [issue];
    const meant = issue.errors.find(
      (errors) => !errors.some(({ code, path }) => code === 'invalid_type' && !path.length),
    );
    const inner = meant ?? issue.errors[0];
    return inner ? specificIssues(inner.map((each) => ({ ...each, path: [...issue.path, ...each.path] }))) : [issue];
  });
}

export function problemsOf(issue: Issue, input: unknown): Problem[] {
  const { path } = issue;
  if (issue.code === 'unrecognized_keys')
    return issue.keys.slice(0, MAX_PROBLEMS_SHOWN).map((key) => unknownKey(path, key));
  if (issue.code === 'invalid_key') return [unknownKey(path.slice(0, -1), String(path.at(-1)))];

  const value = valueAt(input, path);
  const name = keyName(path) || 'the scenario';
  if (issue.code === 'invalid_value') {
    return [{ path, message: `${name} cannot be ${show(value)}. ${suggest(String(value), issue.values.map(String))}` }];
  }
  const meaning = settingAt(path).description ?? '';
  return [{ path, message: `${name} is ${show(value)}, but ${requirement(issue)}. ${meaning}`.trim() }];
}

/** `complaint` completes a sentence that starts with the key. */
export function problem(path: Path, complaint: string): Problem {
  return { path, message: `${keyName(path)} ${complaint}` };
}

function keyName(path: Path): string {
  return path
    .map((key, index) => (typeof key === 'number' ? `[${key}]` : `${index ? '.' : ''}${String(key)}`))
    .join('');
}

function unknownKey(parent: Path, key: string): Problem {
  const path = [...parent, key];
  const { keys } = settingAt(parent);
  const isMetric = keyName(parent) === 'limits';
  const [outer = '', ...inner] = key.split('.');
  const remedy =
    inner.length > 0 && keys.includes(outer) && !isMetric
      ? `In a file, indent ${inner.join('.')} under ${outer}; dotted keys are for --set.`
      : suggest(key, keys, parent.length ? `${keyName(parent)}.` : '');
  return { path, message: `${keyName(path)} is not a ${isMetric ? 'metric' : 'setting'}. ${remedy}` };
}

function requirement(issue: Issue): string {
  const entries = 'origin' in issue && issue.origin === 'array' ? ' entries long' : '';
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
    case 'too_small':
      return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum.toString()}${entries}`;
    case 'too_big':
      return `must be ${issue.inclusive ? 'at most' : 'less than'} ${issue.maximum.toString()}${entries}`;
    default:
      return `is not allowed: ${issue.message}`;
  }
}

function show(value: unknown): string {
  if (value === undefined) return 'missing';
  const text = typeof value === 'number' ? String(value) : JSON.stringify(value);
  return text.length > 60 ? `${text.slice(0, 57)}...` : text;
}
