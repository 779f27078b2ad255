import semver from 'semver';
import { CannotRunError } from '../../process/errors.js';
import type { Workspace } from '../../process/workspace.js';

/** kind, and the container engine under it, both known to work. */
export interface Tools {
  workspace: Workspace;
  /** The engine's command. */
  engine: string;
  /** Holds kind to that engine, even when `clean` runs it later from another shell. */
  env: Record<string, string | undefined>;
}

const MINIMUM_KIND = '0.32.0';
// In kind's own order of preference.
const ENGINES = ['docker', 'nerdctl', 'finch', 'podman'];
const ENGINE_VARIABLES = ['PATH', 'DOCKER_HOST', 'DOCKER_CONTEXT', 'CONTAINER_HOST'];
const ANSWER_DEADLINE_MS = 30_000;
const INSTALL = `kind ${MINIMUM_KIND} or later (https://kind.sigs.k8s.io), or use --cluster local.`;

export async function findTools(workspace: Workspace, signal: AbortSignal): Promise<Tools> {
  async function ask(command: string, question: string): Promise<string | undefined> {
    const answer = await workspace
      .run(command, command, [question], { signal, deadlineMs: ANSWER_DEADLINE_MS })
      .catch(() => undefined);
    signal.throwIfAborted();
    return answer;
  }

  const version = semver.coerce(await ask('kind', 'version'));
  if (!version) throw new CannotRunError(`kind is not on PATH. Install ${INSTALL}`);
  if (semver.lt(version, MINIMUM_KIND))
    throw new CannotRunError(`kind ${version.version} is too old. Install ${INSTALL}`);

  const chosen = process.env.KIND_EXPERIMENTAL_PROVIDER;
  const candidates = chosen ? [chosen] : ENGINES;
  for (const engine of candidates) {
    if ((await ask(engine, 'info')) === undefined) continue;
    const inherited = Object.fromEntries(ENGINE_VARIABLES.map((name) => [name, process.env[name]]));
    return { workspace, engine, env: { ...inherited, KIND_EXPERIMENTAL_PROVIDER: engine } };
  }
  throw new CannotRunError(
    `kind needs a container engine, and none answers (tried ${candidates.join(', ')}). Start one, or use --cluster local.`,
  );
}
