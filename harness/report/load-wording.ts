import type { Role } from '../scenario/arms.js';
import type { Axis } from '../scenario/capacity-schema.js';
import type { Load } from '../scenario/capacity.js';
import type { Scenario } from '../scenario/schema.js';
import { countOf, listOf } from './format.js';

export const AXIS_LABELS: Record<Axis, string> = { objects: 'Objects', rate: 'Writes a second', replicas: 'Replicas' };

export function describeSize(axis: Axis, value: number): string {
  return axis === 'rate' ? `${countOf(value, 'write')} a second` : countOf(value, axis.slice(0, -1));
}

export function describeLoad(load: Load, without?: Axis): string {
  const axes = (Object.keys(AXIS_LABELS) as Axis[]).filter((axis) => axis !== without);
  return listOf(axes.map((axis) => describeSize(axis, load[axis])));
}

/** The arm's name, and its role too where both ran the same arm. */
export function armLabel(scenario: Scenario, role: Role): string {
  return scenario.baseline === scenario.candidate ? `${scenario[role]} (${role})` : scenario[role];
}

export function describeWire({ wire, controller }: Scenario): string {
  return `${wire.list} lists, ${controller.encoding ?? 'json'}, ${wire.gzip ? 'gzip accepted' : 'no gzip'}, HTTP/1.1`;
}
