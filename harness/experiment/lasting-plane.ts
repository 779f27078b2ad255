// A control plane costs seconds to start, so one serves many loads, each with new replicas and a new writer.
import type { ControlPlane, Side } from '../cluster/provider.js';
import { ARMS, type ArmName } from '../scenario/arms.js';
import { withLoad, type Load } from '../scenario/capacity.js';
import type { Rig } from './rig.js';
import { onPlane, restock, type Stage } from './trial/stage.js';

/** Stages the plane's arms, or only those at these positions, which then take every write. */
export type AtLoad = <Result>(
  load: Load,
  perform: (stage: Stage) => Promise<Result>,
  options?: { only?: number[]; controller?: Rig['scenario']['controller'] },
) => Promise<Result>;

export async function onLastingPlane<Result>(
  rig: Rig,
  arms: readonly ArmName[],
  use: (atLoad: AtLoad) => Promise<Result>,
): Promise<Result> {
  const gates = arms.map((arm) => ARMS[arm].gate);
  await using plane = await rig.provider.start(gates, rig.signal);
  return await use((load, perform, { only = [...arms.keys()], controller = rig.scenario.controller } = {}) => {
    const scenario = { ...withLoad(rig.scenario, load), controller };
    const part: ControlPlane = { ...plane, sides: only.map((position) => plane.sides[position] as Side) };
    const staged = only.map((position) => arms[position] as ArmName);
    return onPlane({ ...rig, scenario }, part, staged, async (stage) => {
      await restock(stage);
      return perform(stage);
    });
  });
}

/** The groups that share a control plane in a trial: all as twins, or one each. Their order swaps every trial. */
export function groupsOf<Member>({ provider }: Rig, members: readonly Member[], trialIndex: number): Member[][] {
  const ordered = trialIndex % 2 === 0 ? [...members] : members.toReversed();
  return provider.supportsTwins ? [ordered] : ordered.map((member) => [member]);
}
