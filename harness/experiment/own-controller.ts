// Puts the user's own controller in place of the built-in one.
import { basename } from 'node:path';
import { createCertificates } from '../cluster/local/secrets.js';
import type { Side } from '../cluster/provider.js';
import type { Launch, Supervision } from '../fleet/launcher.js';
import { OutsideGroup, type GroupRules } from '../fleet/outside/group.js';
import type { ReplicaPlan } from '../fleet/outside/replica.js';
import { KubeClient } from '../kube/client.js';
import { qualifiedName } from '../kube/discovery.js';
import type { ComparisonRun } from '../run/comparison.js';
import { ARMS, replicaCount, type ArmName } from '../scenario/arms.js';
import type { Scenario } from '../scenario/schema.js';
import { formatSelector } from '../sharding/selector.js';
import { equalShard } from '../sharding/shard.js';
import type { Rig } from './rig.js';
import { alsoSharded } from './setup/also-sharded.js';
import { controllerIdentity } from './setup/rights.js';

interface Casting {
  arm: ArmName;
  side: Pick<Side, 'admin' | 'replica'>;
  isTwin: boolean;
  launch: Launch;
  supervision: Supervision;
}

const DEFAULT_SYNC_SECONDS = 60;
const INTERPRETER = /^(node|python[\d.]*|java|ruby|bash|sh|env)$/;

/** Undefined if the scenario has no command. */
export function describeOwnController({ controller }: Scenario): ComparisonRun['controller'] | undefined {
  const [program, ...args] = controller.command?.map(String) ?? [];
  if (program === undefined) return undefined;
  const script = INTERPRETER.test(basename(program)) ? args.find((arg) => /^[\w./][\w./-]*$/.test(arg)) : undefined;
  return {
    name: basename(script ?? program),
    builtIn: false,
    runtime: 'its own runtime, behind a recording proxy',
    mode: controller.selector === 'own' ? 'sends the selector itself' : 'the proxy adds the selector',
  };
}

/** The proxies of one arm, with no controller started yet. */
export async function openOwnGroup(
  rig: Rig,
  { arm, side, isTwin, launch, supervision }: Casting,
): Promise<OutsideGroup> {
  const { scenario, workload, workspace, provider } = rig;
  const { controller, key } = scenario;
  const { signal } = supervision;
  const isSharded = ARMS[arm].filtering === 'server';
  const { endpoint: upstream, namespace } = provider.disposable
    ? await controllerIdentity(side.admin, scenario, signal)
    : { endpoint: side.replica, namespace: workload.namespaces[0] as string };
  await using admin = new KubeClient(side.admin);
  const resource = qualifiedName(workload.resource);
  const resources = [resource, ...(await alsoSharded(admin, scenario, signal))];
  const command = {
    words: ((isSharded ? undefined : controller.baselineCommand) ?? controller.command ?? []).map(String),
    env: Object.fromEntries(Object.entries(controller.env ?? {}).map(([name, value]) => [name, String(value)])),
    directory: controller.directory,
  };

  const count = replicaCount(arm, scenario.replicas);
  const plans = Array.from({ length: count }, (_, index): ReplicaPlan => {
    const selector = isSharded ? formatSelector(equalShard(key, index, count)) : '';
    const injection = isSharded && controller.selector !== 'own' ? { selector, resources } : undefined;
    return {
      name: `replica ${index} of ${arm}`,
      command,
      place: { index, count, selector },
      proxy: { upstream, resource, injection, confinedTo: provider.disposable ? undefined : workload.namespaces },
      namespace,
      syncSeconds: controller.syncSeconds ?? DEFAULT_SYNC_SECONDS,
    };
  });
  const rules: GroupRules = { selectors: isSharded ? 'required' : ARMS[arm].gate ? 'none' : 'any', isTwin };
  const certificates = { proxy: await createCertificates(), serving: await createCertificates() };
  return await OutsideGroup.create(plans, rules, { workspace, launch, supervision, certificates });
}
