import { isDeepStrictEqual } from 'node:util';
import type { ComparisonRun } from '../run/comparison.js';
import { withoutSecrets } from '../scenario/secrets.js';

/**
 * What keeps two runs from being compared, each as "name: one against other". The arms, the limits and the number of
 * trials do not change what a trial measures, and what a run never learned of its cluster is not held against it.
 */
export function differencesBetween(a: ComparisonRun, b: ComparisonRun): string[] {
  const withCluster = a.cluster !== null && b.cluster !== null;
  return differences('', conditions(a, withCluster), conditions(b, withCluster));
}

function conditions({ scenario, cluster, controller, host, tool }: ComparisonRun, withCluster: boolean): object {
  const { baseline, candidate, limits, trials, ...settings } = withoutSecrets(scenario);
  const load = { ...settings, controller: { ...settings.controller, envSource: undefined } };
  // Total memory moves by a few pages between boots.
  const { memoryBytes, ...machine } = host;
  const server = withCluster && { kind: cluster?.kind, name: cluster?.name, version: cluster?.serverVersion };
  return { ...load, server, measured: controller, machine, shardbench: tool.version };
}

function differences(name: string, a: unknown, b: unknown): string[] {
  if (isDeepStrictEqual(a, b)) return [];
  if (!isMapping(a) || !isMapping(b)) return [`${name}: ${show(a)} against ${show(b)}`];
  return Object.keys({ ...a, ...b }).flatMap((key) => differences(name ? `${name}.${key}` : key, a[key], b[key]));
}

function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function show(value: unknown): string {
  const text = value === undefined ? 'not set' : JSON.stringify(value);
  return text.length > 80 ? `${text.slice(0, 77)}...` : text;
}
