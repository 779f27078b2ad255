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
