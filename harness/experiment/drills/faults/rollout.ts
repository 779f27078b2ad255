import { judgeCanary, type CanaryVerdict } from '../../../report/preflight/canary-verdict.js';
import { runCanary } from '../../preflight/canary.js';
import type { Stage } from '../stage.js';
import { DrillFailure, type Drill } from '../subject.js';

const WAVES: [servers: number[], gate: boolean][] = [
  [[0], true],
  [[1, 2], true],
  [[0], false],
  [[1, 2], false],
];

export const rollout: Drill = {
  gates: [false, false, false],
  balanced: true,
  async fault(stage, subject) {
    await checkCanary(stage);
    for (const [servers, gate] of WAVES) {
      await stage.restartServers(servers, gate);
      await subject.recover();
      await checkCanary(stage);
    }
  },
};

async function checkCanary(stage: Stage): Promise<void> {
  const { front: endpoint, rig, ground, signal } = stage;
  const target = { endpoint, resource: rig.workload.resource, serverCount: ground.gates.length };
  let verdict: CanaryVerdict = { outcome: 'inconclusive', reasons: [] };
  // Churn can delete the object that the canary judges by, and then an operator would run it again.
  await stage.until(async () => (verdict = judgeCanary(await runCanary(target, signal))).outcome !== 'inconclusive');
  const state = `the gate on at ${ground.gates.filter(Boolean).length} of ${ground.gates.length} servers`;
  stage.step(`Canary with ${state}: ${verdict.outcome}`);
  if (verdict.outcome !== (stage.filtering === 'all' ? 'pass' : 'fail')) {
    throw new DrillFailure(
      'wrong-canary',
      `With ${state}, the canary said ${verdict.outcome}. ${verdict.reasons.join(' ')}`,
    );
  }
}
