import type { ClusterOptions } from '../../cluster/open.js';
import type { OwnedCluster } from '../../cluster/owned.js';
import { sum } from '../../measure/samples.js';
import type { DrillResult, DrillRun } from '../../run/drills.js';
import type { DrillName } from '../../scenario/drills.js';
import type { Scenario } from '../../scenario/schema.js';
import { estimate, type Estimate } from '../estimate.js';
import { describeOwnController } from '../own-controller.js';
import { recordRun, type Recorded, type RunContext } from '../record.js';
import { buildRig, type Rig } from '../rig.js';
import { requireRoom } from '../room.js';
import { OWN_DRILLS } from './own-drills.js';
import { OwnSubject } from './own-subject.js';
import { performDrill } from './perform.js';
import { REFERENCE_DRILLS } from './reference/drills.js';
import { ReferenceSubject } from './reference/subject.js';
import type { Ground, Timing } from './stage.js';
import type { Subject } from './subject.js';

interface DrillRequest {
  names: DrillName[];
  scenario: Scenario;
  timing: Timing;
  /** Of a cluster that the harness starts, since drills kill its servers. */
  clusterOptions: ClusterOptions;
}

/** Rough. A drill's time goes on starting processes and waiting out leases. */
export function estimateDrills({ names, scenario, timing, clusterOptions }: DrillRequest): Estimate {
  const servers = names.map((name) => REFERENCE_DRILLS[name].gates?.length ?? 1);
  const arms = Array.from({ length: Math.max(...servers) }, () => 'server-side' as const);
  const rough = estimate(scenario, arms, clusterOptions.cluster);
  const drillSeconds = 7 + timing.leaseSeconds + 0.6 * scenario.replicas + scenario.objects.count / 1000;
  const totalSeconds = rough.setUpSeconds + sum(servers.map((count) => drillSeconds + 4 * (count - 1) ** 3));
  return { ...rough, totalSeconds };
}

export async function runDrills(request: DrillRequest, context: RunContext): Promise<Recorded<DrillRun>> {
  const { names, scenario, timing, clusterOptions } = request;
  const { progress, signal } = context;
  const expected = estimateDrills(request);
  await requireRoom(expected);
  progress.expect(expected.totalSeconds);
  const { leaseSeconds } = timing;
  return recordRun<DrillRun>(
    'drill',
    context,
    (envelope) => ({
      ...envelope,
      kind: 'drill',
      scenario,
      controller: describeOwnController(scenario)?.name ?? ReferenceSubject.title,
      leaseSeconds,
      planned: names,
      drills: [],
    }),
    async (run, save) => {
      await using rig = await buildRig({ scenario, clusterOptions, gates: [true], progress, signal });
      run.cluster = rig.cluster;
      await using driller = new Driller(rig);
      for (const [index, name] of names.entries()) {
        progress.expect(estimateDrills({ ...request, names: names.slice(index) }).totalSeconds - expected.setUpSeconds);
        progress.step(`Drill ${index + 1} of ${names.length}: ${name}`);
        run.drills.push(await driller.perform(name, timing));
        await save();
      }
    },
  );
}

/** Keeps a control plane from one drill to the next for as long as it has the servers that the next one needs. */
export class Driller implements AsyncDisposable {
  readonly #rig: Rig;
  #ground: Ground | undefined;

  constructor(rig: Rig) {
    this.#rig = rig;
  }

  async perform(name: DrillName, timing: Timing): Promise<DrillResult> {
    const rig = this.#rig;
    const drill = REFERENCE_DRILLS[name];
    const gates = [...(drill.gates ?? [true])];
    if (this.#ground?.gates.join() !== gates.join()) {
      await this[Symbol.asyncDispose]();
      const specs = gates.map((gate) => ({ gate }));
      this.#ground = { gates, plane: await (rig.provider as OwnedCluster).startServers(specs, rig.signal) };
    }
    const scene = { name, rig, timing, ground: this.#ground };
    const ownDrill = rig.scenario.controller.command && OWN_DRILLS[name];
    if (ownDrill) return performDrill<Subject>({ ...scene, drill: ownDrill, createSubject: OwnSubject.create });
    return performDrill({ ...scene, drill, createSubject: ReferenceSubject.create });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#ground?.plane[Symbol.asyncDispose]();
    this.#ground = undefined;
  }
}
