// What a scenario of the right shape must also meet before a run may start.
import { capacityProblems } from './capacity-rules.js';
import { controllerProblems } from './controller-rules.js';
import { METRIC_NAMES, METRICS } from './metrics.js';
import { problem, type Problem } from './problems.js';
import type { Scenario } from './schema.js';

const DNS_LABEL = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;
// With these a scenario could open a server to the network, or point it at storage that is not the run's.
const RESERVED_FLAGS = new Set([
  ...['advertise-address', 'bind-address', 'secure-port', 'cert-dir', 'tls-cert-file', 'tls-private-key-file'],
  ...['anonymous-auth', 'authorization-mode', 'token-auth-file'],
  ...['etcd-servers', 'etcd-servers-overrides', 'etcd-cafile', 'etcd-certfile', 'etcd-keyfile'],
]);

/** With nothing to spare, the built-in Pod comes back from the server at about this many bytes. */
export const MIN_POD_BYTES = 3000;
// About the least that a trial's warm-up, restart and storm take.
const CHURN_SECONDS_BESIDE_STEADY = 3;

export function brokenRules(scenario: Scenario): Problem[] {
  const rules = [
    namespaceProblems,
    objectProblems,
    writerProblems,
    mixProblems,
    flagProblems,
    limitProblems,
    controllerProblems,
    capacityProblems,
  ];
  return rules.flatMap((rule) => [...rule(scenario)]);
}

function* objectProblems({ objects, churn }: Scenario): Iterable<Problem> {
  for (const setting of ['crd', 'kind'] as const) {
    if (objects[setting] === undefined || objects.template !== undefined) continue;
    yield problem(['objects', setting], 'needs objects.template, a file with an object to copy.');
  }
  if (objects.template === undefined && objects.size < MIN_POD_BYTES) {
    yield problem(
      ['objects', 'size'],
      `is ${objects.size}, but the built-in Pod cannot be smaller than ${MIN_POD_BYTES} bytes. For smaller objects, ` +
        'set objects.template to a file with one, such as a ConfigMap.',
    );
  }
  if (churn.hot && churn.hot.objects >= objects.count) {
    yield problem(['churn', 'hot', 'objects'], `must be fewer than objects.count, which is ${objects.count}.`);
  }
}

function* writerProblems({ objects, churn: { writers, hot } }: Scenario): Iterable<Problem> {
  const groups = hot
    ? { 'hot objects': hot.objects, 'objects that are not hot': objects.count - hot.objects }
    : { objects: objects.count };
  for (const [what, count] of Object.entries(groups)) {
    if (count <= 0 || count >= writers) continue;
    yield problem(['churn', 'writers'], `is ${writers}, but each writer needs one of the ${count} ${what}. Lower it.`);
  }
}

function* namespaceProblems({ objects: { namespaces } }: Scenario): Iterable<Problem> {
  if (typeof namespaces === 'number') return;
  const names = Array.isArray(namespaces) ? namespaces : Object.keys(namespaces);
  if (names.length === 0) yield problem(['objects', 'namespaces'], 'is empty. Name at least one namespace.');
  const seen = new Set<string>();
  for (const [index, name] of names.entries()) {
    const path = ['objects', 'namespaces', Array.isArray(namespaces) ? index : name];
    if (!DNS_LABEL.test(name)) {
      const remedy = 'Use up to 63 lower-case letters, digits and hyphens, with no hyphen at either end.';
      yield problem(path, `is ${JSON.stringify(name)}, which is not a namespace name. ${remedy}`);
    } else if (seen.has(name)) yield problem(path, `repeats "${name}". List each namespace once.`);
    seen.add(name);
  }
}

function* mixProblems({ objects, churn: { mix, rate, hot }, steadySeconds }: Scenario): Iterable<Problem> {
  const totalWeight = mix.update + mix.create + mix.delete;
  if (totalWeight === 0) {
    yield problem(['churn', 'mix'], 'sums to zero. Give update, create or delete a weight above 0.');
  } else if (mix.delete > mix.create) {
    const lastsSeconds = (objects.count - (hot?.objects ?? 0)) / ((rate * (mix.delete - mix.create)) / totalWeight);
    if (lastsSeconds > steadySeconds + CHURN_SECONDS_BESIDE_STEADY) return;
    yield problem(
      ['churn', 'mix'],
      `deletes more than it creates, and would leave no object after ${Number(lastsSeconds.toPrecision(2))} s, before a ` +
        'trial ends. Raise objects.count or churn.mix.create, or lower churn.rate.',
    );
  }
}

function* flagProblems({ cluster }: Scenario): Iterable<Problem> {
  for (const [index, flag] of cluster.apiServerFlags.entries()) {
    const path = ['cluster', 'apiServerFlags', index];
    // The server reads _ in a flag's name as -.
    const name = /^--([a-z][\w-]*)(=|$)/.exec(flag)?.[1]?.replaceAll('_', '-');
    if (/ShardedListAndWatch/i.test(flag)) {
      yield problem(path, 'sets the ShardedListAndWatch gate. The arms decide that: choose baseline and candidate.');
    } else if (name !== undefined && RESERVED_FLAGS.has(name)) {
      yield problem(path, `is ${JSON.stringify(flag)}, a flag that shardbench must set itself. Remove it.`);
    } else if (name === undefined) {
      yield problem(path, `is ${JSON.stringify(flag)}, which is not a flag. Write it as --name=value.`);
    }
  }
}

function* limitProblems({ limits }: Scenario): Iterable<Problem> {
  for (const metric of METRIC_NAMES) {
    const limit = limits[metric];
    if (!limit) continue;
    const path = ['limits', metric];
    if (Object.keys(limit).length === 0) {
      yield problem(path, 'is empty. Give it maxRatio, max or min, or set it to null to remove it.');
    }
    if (limit.maxRatio && METRICS[metric].comparison === 'difference') {
      yield problem([...path, 'maxRatio'], 'cannot be judged: this metric is not compared by ratio. Use max or min.');
    }
    if ((limit.min ?? -Infinity) > (limit.max ?? Infinity)) {
      yield problem(path, 'has min above max, so nothing can meet it. Lower min or raise max.');
    }
  }
}
