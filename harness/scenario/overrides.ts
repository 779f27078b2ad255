import { InputError } from '../process/errors.js';
import type { Path } from './json-schema.js';
import { METRIC_NAMES } from './metrics.js';
import { parseYaml } from './yaml-source.js';

interface Override {
  /** As the user typed it: `--set churn.rate=500`. */
  place: string;
  path: readonly string[];
  value: unknown;
}

export function parseOverride(argument: string): Override {
  const place = `--set ${argument}`;
  const [, key, text] = /^([^=]+)=(.*\S.*)$/s.exec(argument) ?? [];
  if (!key || !text) throw new InputError(`${place}: expected key=value, such as --set churn.rate=500.`);
  return { place, path: splitKey(key.trim()), value: parseYaml(text, () => place).value };
}

/**
 * A copy of `target` with `value` at `path`. A mapping that `target` lacks starts from `defaults`, so that setting one
 * weight of the mix keeps the others.
 */
export function withValue(target: unknown, path: Path, value: unknown, defaults?: unknown): unknown {
  const [key, ...rest] = path;
  if (key === undefined) return value;
  const fallback = valueAt(defaults, [key]);
  const child = withValue(valueAt(target, [key]) ?? fallback, rest, value, fallback);
  if (Array.isArray(target) && typeof key === 'number') return target.with(key, child);
  return { ...(typeof target === 'object' && !Array.isArray(target) ? target : {}), [key]: child };
}

export function valueAt(target: unknown, path: Path): unknown {
  return path.reduce<unknown>(
    (parent, key) =>
      typeof parent === 'object' && parent !== null && Object.hasOwn(parent, key)
        ? Reflect.get(parent, key)
        : undefined,
    target,
  );
}

/** Dots part the keys, except after a backslash and inside a metric's name. */
function splitKey(key: string): string[] {
  const parts = key.split(/(?<!\\)\./).map((part) => part.replaceAll('\\.', '.'));
  if (parts[0] !== 'limits' || parts.length === 1) return parts;
  const rest = parts.slice(1).join('.');
  const metric =
    METRIC_NAMES.find((name) => `${rest}.`.startsWith(`${name}.`)) ?? rest.replace(/\.(maxRatio|max|min)$/, '');
  return ['limits', metric, ...rest.slice(metric.length).split('.').slice(1)];
}
