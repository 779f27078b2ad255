import { AXIS_LIMITS } from './capacity-schema.js';
import { problem, type Problem } from './problems.js';
import type { Scenario } from './schema.js';

export function* capacityProblems({ capacity, controller, objects }: Scenario): Iterable<Problem> {
  if (controller.mode && controller.command) {
    yield problem(['controller', 'mode'], "is for shardbench's own replicas. Remove it, or controller.command.");
  }
  if (controller.encoding === 'protobuf' && controller.mode !== 'light') {
    yield problem(
      ['controller', 'encoding'],
      'is protobuf, which only light watchers read. Set controller.mode: light.',
    );
  }
  if (controller.encoding === 'protobuf' && objects.crd) {
    yield problem(['controller', 'encoding'], 'is protobuf, in which custom resources are not served. Use json.');
  }
  if (!capacity) return;
  const { over, values = [] } = capacity.sweep;
  for (const [index, value] of values.entries()) {
    if (value <= AXIS_LIMITS[over]) continue;
    yield problem(['capacity', 'sweep', 'values', index], `is ${value}. The most for ${over} is ${AXIS_LIMITS[over]}.`);
  }
}
