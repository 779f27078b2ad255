// States that only a real kubelet makes. The others are tested through the CLI.
import { expect, test } from 'vitest';
import { endOf, obstacleOf } from './pod-status.js';

const podWith = (status: object, state?: object) => ({
  metadata: { uid: 'u', name: 'p', resourceVersion: '1' },
  spec: {},
  status: { ...status, ...(state && { containerStatuses: [{ name: 'worker', state }] }) },
});

test("a node's reason for an end comes before the exit code that it caused", () => {
  const killed = { terminated: { exitCode: 137, reason: 'Error' } };
  const pressure = { phase: 'Failed', reason: 'Evicted', message: 'The node was low on resource: memory. ' };
  expect(endOf(podWith(pressure, killed))).toBe('was evicted (Evicted): The node was low on resource: memory.');
  expect(endOf(podWith({ phase: 'Failed', reason: 'OutOfcpu' }))).toBe('was turned away by its node (OutOfcpu).');
});

test("a crash is quoted from the end of the container's output", () => {
  const terminated = { exitCode: 1, reason: 'Error', message: `${'noise\n'.repeat(1000)}last words\n` };
  expect(endOf(podWith({ phase: 'Failed' }, { terminated }))).toMatch(/^exited with code 1 [^]{0,850}last words$/);
});

test("a full heap is named, though all that is left of Node's output is its native stack", () => {
  const terminated = { exitCode: 134, reason: 'Error', message: '17: 0x195e376  [node]\n' };
  expect(endOf(podWith({ phase: 'Failed' }, { terminated }))).toMatch(/out of memory.*workers\.resources/);
});

test('a first pull of the image is no obstacle, and a failed one is', () => {
  const waiting = (reason: string) => podWith({ phase: 'Pending' }, { waiting: { reason } });
  expect([endOf(waiting('ContainerCreating')), obstacleOf(waiting('ContainerCreating'))]).toEqual([
    undefined,
    undefined,
  ]);
  expect(obstacleOf(waiting('ImagePullBackOff'))).toBe('cannot pull its image (ImagePullBackOff).');
  expect(obstacleOf(waiting('CreateContainerConfigError'))).toBe('cannot start (CreateContainerConfigError).');
});
