import { basename } from 'node:path';
import { distance } from 'fastest-levenshtein';
import { ownControllerSettings, PLACEHOLDER, PLACEHOLDERS } from './controller-schema.js';
import { problem, type Problem } from './problems.js';
import type { Scenario } from './schema.js';

const CONTAINER_LAUNCHER = /^(docker|docker-compose|podman|nerdctl|finch|ctr|crictl|kubectl|oc)(\.exe)?$/;
const WRAPPER = /^(sudo|doas|env|nice|time|timeout|nohup|exec|(ba|da|z)?sh)$/;
const ALWAYS_SET = ['KUBECONFIG', 'SHARD_SELECTOR', 'SHARD_INDEX', 'SHARD_COUNT'];

export function* controllerProblems({ controller, key }: Scenario): Iterable<Problem> {
  if (!controller.command) {
    for (const setting of Object.keys(ownControllerSettings) as (keyof typeof ownControllerSettings)[]) {
      if (controller[setting] !== undefined) yield problem(['controller', setting], 'needs controller.command.');
    }
    return;
  }
  for (const setting of ['command', 'baselineCommand'] as const) {
    const words = controller[setting]?.map(String) ?? [];
    const launcher = programOf(words);
    if (CONTAINER_LAUNCHER.test(launcher)) {
      yield problem(
        ['controller', setting],
        `runs ${launcher}, a container launcher, whose CPU and memory are not the controller's. Name the controller's own program.`,
      );
    }
    for (const [index, word] of words.entries()) yield* placeholderProblems(['controller', setting, index], word);
  }
  for (const [name, value] of Object.entries(controller.env ?? {})) {
    const path = ['controller', 'env', name];
    if (ALWAYS_SET.includes(name)) yield problem(path, 'is set by shardbench for each replica. Remove it.');
    yield* placeholderProblems(path, String(value));
  }
  if (controller.alsoShard && (key !== 'namespace' || controller.selector === 'own')) {
    yield problem(
      ['controller', 'alsoShard'],
      'needs key: namespace and selector: inject. By UID, related objects would fall in different shards.',
    );
  }
}

/** Looks past such wrappers as `sudo -E` and `sh -c`. */
function programOf([first = '', ...rest]: string[]): string {
  if (!WRAPPER.test(basename(first))) return basename(first);
  const words = rest.flatMap((word) => word.trim().split(/\s+/));
  return basename(words.find((word) => !WRAPPER.test(basename(word)) && !/^(-|\d|\w+=)/.test(word)) ?? '');
}

/** Other text in braces may be the controller's own, so only a near miss is refused. */
function* placeholderProblems(path: Problem['path'], text: string): Iterable<Problem> {
  for (const [written, name = ''] of text.matchAll(PLACEHOLDER)) {
    const meant = PLACEHOLDERS.find((known) => distance(name.toLowerCase(), known.toLowerCase()) <= 1);
    if (meant && meant !== name)
      yield problem(path, `has ${written}, which is no placeholder. Did you mean {${meant}}?`);
  }
}
