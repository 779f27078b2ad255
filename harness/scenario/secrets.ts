// The values of `controller.env` may be secrets, so they never reach a saved run or the screen.
import { InputError } from '../process/errors.js';
import type { Scenario } from './schema.js';

export const NOT_SAVED = '(not saved)';

type Environment = NonNullable<Scenario['controller']['env']>;

export function withoutSecrets(scenario: Scenario): Scenario {
  const { env } = scenario.controller;
  if (!env) return scenario;
  const names = Object.fromEntries(Object.keys(env).map((name) => [name, NOT_SAVED]));
  return { ...scenario, controller: { ...scenario.controller, env: names } };
}

/** For one command-line argument, such as the one after `--set`. */
export function argumentWithoutSecrets(argument: string): string {
  const [, key] = /^((?:--set=)?\s*controller(?:\.env[^=]*|\s*(?==.*\benv\b)))=/s.exec(argument) ?? [];
  return key === undefined ? argument : `${key}=${NOT_SAVED}`;
}

/** Puts back what `withoutSecrets` took, from the scenario file that held it. */
export async function withSecrets(
  scenario: Scenario,
  envSource: string | undefined,
  readEnvironment: (file: string) => Promise<unknown>,
): Promise<Scenario> {
  const { env = {} } = scenario.controller;
  const missing = Object.keys(env).filter((name) => env[name] === NOT_SAVED);
  if (missing.length === 0) return scenario;
  const source = ((envSource === undefined ? undefined : await readEnvironment(envSource)) ?? {}) as Environment;
  const found = missing.map((name): [string, Environment[string]] => {
    const value = source[name];
    if (value !== undefined && value !== NOT_SAVED) return [name, value];
    throw new InputError(
      `A run does not save the value of controller.env.${name}. Give it again: --set controller.env.${name}=VALUE.`,
    );
  });
  return { ...scenario, controller: { ...scenario.controller, env: { ...env, ...Object.fromEntries(found) } } };
}
