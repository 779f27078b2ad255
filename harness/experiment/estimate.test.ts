import { expect, test } from 'vitest';
import { scenarioSchema } from '../scenario/schema.js';
import { estimate } from './estimate.js';

test('on kind, counts a cluster for each state of the gate and a restart for each arm', () => {
  const scenario = scenarioSchema.parse({});
  const one = estimate(scenario, ['gate-only', 'server-side'], 'kind');
  const two = estimate(scenario, ['client-side', 'server-side'], 'kind');
  const local = estimate(scenario, ['client-side', 'server-side'], 'local');
  expect(two.setUpSeconds).toBe(2 * one.setUpSeconds);
  expect(one.setUpSeconds).toBeGreaterThan(local.setUpSeconds);
  expect(two.trialSeconds - local.trialSeconds).toBeGreaterThan(2 * scenario.steadySeconds);
});

const locally = (settings) => estimate(scenarioSchema.parse(settings), ['single', 'server-side'], 'local');

test("allows for the user's controller writing, and so for its arms taking turns", () => {
  expect(locally({ controller: { command: ['mine'] } }).trialSeconds).toBeGreaterThan(2 * locally({}).trialSeconds);
});

test('an hour needs no more memory than ten minutes', () => {
  expect(locally({ steadySeconds: 3600 }).memoryBytes).toBe(locally({ steadySeconds: 600 }).memoryBytes);
});
