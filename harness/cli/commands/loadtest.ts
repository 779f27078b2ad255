import type { LoadTest } from '../../scenario/load-tests.js';
import type { Scenario } from '../../scenario/schema.js';
import type { Outcome } from '../exit-codes.js';
import type { ClusterFlags, OutputFlags, ScenarioFlags } from '../flags.js';
import type { Invocation } from '../invocation.js';
import { loadLightScenario, ownedClusterOptions } from '../heavy-load.js';

export type LoadtestFlags = OutputFlags & ScenarioFlags & ClusterFlags;

const WHY_OWNED = {
  'list-latency': 'list-latency sends thousands of whole lists',
  throughput: 'throughput saturates the server, and autocannon does not verify TLS',
};
// Both watch everything, so the gate is all that differs.
const GATE_ALONE: Pick<Scenario, 'baseline' | 'candidate'> = { baseline: 'client-side', candidate: 'gate-only' };

export async function loadtestCommand(
  test: LoadTest,
  source: string | undefined,
  flags: LoadtestFlags,
  invocation: Invocation,
): Promise<Outcome> {
  const { set = [], out, json, dryRun, ...clusterFlags } = flags;
  const clusterOptions = ownedClusterOptions(clusterFlags, WHY_OWNED[test]);
  const given = await loadLightScenario('loadtest', source, set);
  const scenario = test === 'throughput' ? { ...given, ...GATE_ALONE } : given;

  const { estimateLoadtest, runLoadtest } = await import('../../experiment/loadtest/loadtest.js');
  const request = { test, scenario, clusterOptions };
  if (dryRun) return (await import('../dry-run.js')).printDryRun(scenario, estimateLoadtest(request), flags);
  const { runAndPublish } = await import('../publish.js');
  return runAndPublish(flags, invocation, (context) => runLoadtest(request, context));
}
