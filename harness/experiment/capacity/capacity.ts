import { isDeepStrictEqual } from 'node:util';
import type { ClusterOptions } from '../../cluster/open.js';
import type { CapacityRun } from '../../run/capacity.js';
import type { Envelope } from '../../run/envelope.js';
import { listRuns } from '../../run/files.js';
import { ARMS, ROLES } from '../../scenario/arms.js';
import { CAPACITY_PARTS } from '../../scenario/capacity-schema.js';
import { capacityOf, withLoad } from '../../scenario/capacity.js';
import type { Scenario } from '../../scenario/schema.js';
import { recordRun, type Recorded, type RunContext } from '../record.js';
import { buildRig } from '../rig.js';
import { requireRoom } from '../room.js';
import { calibrate } from './calibrate.js';
import { estimateCapacity, loadsOf, partSeconds } from './estimate.js';
import { searchLimits } from './limit.js';
import { runStorms } from './storms.js';
import { sweep } from './sweep.js';

interface CapacityRequest {
  scenario: Scenario;
  clusterOptions: ClusterOptions;
  /** Start again, even if the newest matching run is unfinished. */
  fresh: boolean;
}

const PARTS = { sweep, limit: searchLimits, forecast: calibrate, storms: runStorms };

export async function measureCapacity(request: CapacityRequest, context: RunContext): Promise<Recorded<CapacityRun>> {
  const { scenario, clusterOptions } = request;
  const { progress, signal } = context;
  const parts = CAPACITY_PARTS.filter((part) => capacityOf(scenario).parts.includes(part));
  const expected = estimateCapacity(scenario);
  await requireRoom(expected);
  progress.expect(expected.totalSeconds);

  const begin = (envelope: Envelope): CapacityRun => ({
    ...envelope,
    kind: 'capacity',
    scenario,
    layout: 'turns',
    resumes: null,
    sweep: [],
    probes: [],
    calibrations: [],
    storms: [],
  });
  return recordRun('capacity', context, begin, async (run, save) => {
    // Every control plane starts from the fewest objects, and grows.
    const [smallest] = parts.flatMap((part) => loadsOf(scenario, part)).sort((a, b) => a.objects - b.objects);
    const gates = parts.includes('forecast') ? [false, true] : ROLES.map((role) => ARMS[scenario[role]].gate);
    const seeded = smallest ? withLoad(scenario, smallest) : scenario;
    await using rig = await buildRig({ scenario: seeded, clusterOptions, gates, progress, signal });
    run.cluster = rig.cluster;
    run.layout = rig.provider.supportsTwins ? 'twins' : 'turns';
    if (!request.fresh) await resume(run, context);
    await save();
    for (const [index, part] of parts.entries()) {
      progress.expect(parts.slice(index).reduce((seconds, each) => seconds + partSeconds(scenario, each), 0));
      await PARTS[part]({ rig, run, save });
    }
  });
}

/** Takes over the measurements of the newest run under the same conditions, if that one was cut short. */
async function resume(run: CapacityRun, { out, progress }: RunContext): Promise<void> {
  const conditions = ({ scenario, cluster, tool, host: { memoryBytes, ...machine } }: CapacityRun): unknown =>
    JSON.parse(JSON.stringify({ scenario, cluster, tool, machine }));
  const earlier = (await listRuns(out))
    .flatMap(({ run: saved }) => (saved.kind === 'capacity' && saved.id !== run.id ? [saved] : []))
    .findLast((saved) => isDeepStrictEqual(conditions(saved), conditions(run)));
  if (!earlier || ['completed', 'invalid'].includes(earlier.ending.state)) return;
  const { id, sweep, probes, calibrations, storms } = earlier;
  Object.assign(run, { resumes: id, sweep, probes, calibrations, storms });
  progress.notify(`Resuming ${id}, which did not finish. To start again, add --fresh.`);
}
