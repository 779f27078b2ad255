// A cost model small enough to check by hand. Each cost is one difference between two measurements, over another.
import type { Calibration, Point } from '../../run/capacity.js';
import type { Load } from '../../scenario/capacity.js';
import type { Unit } from '../../scenario/metrics.js';

export const KINDS = ['unsharded', 'sharded'] as const;
export type Kind = (typeof KINDS)[number];

export const COSTS = {
  idleCores: ['API server CPU that does not grow with the load', 'cores'],
  secondsPerWrite: ['API server CPU per write', 'seconds'],
  secondsPerDelivery: ['API server CPU per delivery', 'seconds'],
  eventsPerWrite: ['Events per write', 'ratio'],
  unshardedDeliveryBytes: ['Bytes per delivery, unsharded', 'bytes'],
  shardedDeliveryBytes: ['Bytes per delivery, sharded', 'bytes'],
  secondsPerList: ['API server CPU per list, with its connection and watch', 'seconds'],
  secondsPerObjectSent: ['API server CPU per object that a list sends', 'seconds'],
  secondsPerObjectScanned: ['API server CPU per object that a list looks at', 'seconds'],
  unshardedListedBytes: ['Bytes per object listed, unsharded', 'bytes'],
  shardedListedBytes: ['Bytes per object listed, sharded', 'bytes'],
  baseMemoryBytes: ['Settled memory of an empty replica', 'bytes'],
  memoryBytesPerObject: ['Settled memory per object held', 'bytes'],
} as const satisfies Record<string, [string, Unit]>;
export type Model = Record<keyof typeof COSTS, number>;

export const FORECAST_METRICS = [
  'apiserver.cpu.steady',
  'network.bytes.steady',
  'apiserver.cpu.storm',
  'network.bytes.storm',
  'informer.memory.settled',
] as const;
export type ForecastMetric = (typeof FORECAST_METRICS)[number];
type Figures = Record<ForecastMetric, number>;

/** The point to be checked is kept from it. A cost whose measurement is missing is NaN. */
export function fit({ empty, slow, fast, wide, memory }: Omit<Calibration, 'check'>): Model {
  const { unsharded, sharded } = wide;
  const slope = (one: Point, other: Point, y: (point: Point) => number, x: (point: Point) => number): number =>
    (y(one) - y(other)) / (x(one) - x(other));
  const secondsPerDelivery = slope(unsharded, sharded, coresOf, deliveriesOf);
  const coresForWrites = (point: Point): number => coresOf(point) - secondsPerDelivery * deliveriesOf(point);
  const secondsPerWrite = slope(fast, slow, coresForWrites, rateOf);
  const secondsPerObjectSent = slope(unsharded, sharded, relistCpuOf, ({ relist }) => relist.objectsSent);
  const { objects, replicas } = sharded.load;
  const emptyCpuSeconds = empty.cpuSeconds ?? NaN;
  const scanningCpuSeconds = relistCpuOf(sharded) - emptyCpuSeconds - secondsPerObjectSent * objects;
  const memoryBytesPerObject =
    (memory.fast.settledBytes - memory.slow.settledBytes) / (memory.fast.objects - memory.slow.objects);
  return {
    idleCores: coresForWrites(fast) - secondsPerWrite * rateOf(fast),
    secondsPerWrite,
    secondsPerDelivery,
    eventsPerWrite: deliveriesOf(sharded) / rateOf(sharded),
    unshardedDeliveryBytes: bytesOf(unsharded) / deliveriesOf(unsharded),
    shardedDeliveryBytes: bytesOf(sharded) / deliveriesOf(sharded),
    secondsPerObjectSent,
    secondsPerList: emptyCpuSeconds / replicas,
    // It is a small remainder, which noise can take below zero.
    secondsPerObjectScanned: Math.max(0, scanningCpuSeconds) / (objects * replicas),
    unshardedListedBytes: unsharded.relist.bytes / unsharded.relist.objectsSent,
    shardedListedBytes: sharded.relist.bytes / sharded.relist.objectsSent,
    baseMemoryBytes: memory.fast.settledBytes - memoryBytesPerObject * memory.fast.objects,
    memoryBytesPerObject,
  };
}

/** For one API server that takes every write and serves every replica. Memory is one replica's. */
export function project(model: Model, { objects, rate, replicas }: Load, kind: Kind): Figures {
  const copies = kind === 'sharded' ? 1 : replicas;
  const deliveries = model.eventsPerWrite * rate * copies;
  return {
    'apiserver.cpu.steady': model.idleCores + model.secondsPerWrite * rate + model.secondsPerDelivery * deliveries,
    'network.bytes.steady': model[`${kind}DeliveryBytes`] * deliveries,
    'apiserver.cpu.storm':
      (model.secondsPerList + model.secondsPerObjectScanned * objects) * replicas +
      model.secondsPerObjectSent * objects * copies,
    'network.bytes.storm': model[`${kind}ListedBytes`] * objects * copies,
    'informer.memory.settled': model.baseMemoryBytes + (model.memoryBytesPerObject * objects) / replicas,
  };
}

/** What the model says of the point that was left out, beside what was measured there. */
export function checkAgainst(
  model: Model,
  { check, memory }: Calibration,
  kind: Kind,
): Record<'predicted' | 'measured', Figures> {
  const point = check[kind];
  const lone = project(model, { ...point.load, objects: memory.check.objects, replicas: 1 }, kind);
  return {
    predicted: { ...project(model, point.load, kind), 'informer.memory.settled': lone['informer.memory.settled'] },
    measured: {
      'apiserver.cpu.steady': coresOf(point),
      'network.bytes.steady': bytesOf(point),
      'apiserver.cpu.storm': relistCpuOf(point),
      'network.bytes.storm': point.relist.bytes,
      'informer.memory.settled': memory.check.settledBytes,
    },
  };
}

const coresOf = ({ values }: Point): number => values['apiserver.cpu.steady'] ?? NaN;
const bytesOf = ({ values }: Point): number => values['network.bytes.steady'] ?? NaN;
const rateOf = ({ steady }: Point): number => steady.achievedRate;
const deliveriesOf = ({ deliveriesPerSecond }: Point): number => deliveriesPerSecond;
const relistCpuOf = ({ relist }: Point): number => relist.cpuSeconds ?? NaN;
