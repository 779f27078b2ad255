import { describe, expect, test } from 'vitest';
import { SHARD_KEYS, type ShardKey } from '../../sharding/shard.js';
import { editTable, type EditTable } from './editor.js';
import { byOrdinal, movingAtOnce } from './fixtures/faulty-editors.js';
import { Simulation } from './fixtures/simulation.js';
import { hotNamespaces } from './table.js';

const SEEDS = Array.from({ length: Number(process.env.SHARDBENCH_SEEDS ?? 12) }, (_, index) => (index + 1) * 7919);

function weather(seed: number, key: ShardKey, edit?: EditTable) {
  const world = new Simulation(seed, key, edit);
  try {
    for (let index = 0; index < 3; index++) world.join();
    world.run(2000);
    world.isStormy = true;
    world.run(40_000);
    world.isStormy = false;
    world.join();
    world.run(16_000);
    const calmVersion = world.dataVersion;
    world.run(5000);
    for (const { name, effect } of world.objects) {
      if (effect.version < calmVersion) throw new Error(`${name} is never served again.`);
    }
  } catch (error) {
    throw new Error(`Seed ${seed}, at ${world.nowMs} ms: ${(error as Error).message}`, { cause: error });
  }
  return world;
}

describe('under random crashes, pauses, delays and skewed clocks', () => {
  test.each(SHARD_KEYS)('every object has one server at most, and one again afterwards (%s key)', (key) => {
    const worlds = SEEDS.map((seed) => weather(seed, key));

    // The schedules must have reached every path, or they prove little.
    const tables = worlds.flatMap((world) => world.tables);
    expect(new Set(tables.map(({ cause }) => cause))).toEqual(new Set(['start', 'handoff', 'abort', 'takeover']));
    expect(worlds.some((world) => world.fencedEffects > 0)).toBe(true);
    const losesEditorInHandoff = (table, index) => table.next && tables[index + 1]?.editor !== table.editor;
    expect(tables.some(losesEditorInHandoff)).toBe(true);
    expect(tables.some((table) => hotNamespaces(table).length > 0)).toBe(key === 'namespace');
  });

  test('moving a range at once is caught', () => {
    expect(() => SEEDS.map((seed) => weather(seed, 'uid', movingAtOnce(editTable)))).toThrow(/at once|was at work/);
  });

  test('ownership by ordinal is caught', () => {
    expect(() => SEEDS.map((seed) => weather(seed, 'uid', byOrdinal(editTable)))).toThrow(/never served again/);
  });
});

test('an outage longer than the lease evicts nobody who comes back', () => {
  const world = new Simulation(1, 'uid');
  for (let index = 0; index < 4; index++) world.join();
  world.run(3000);
  for (const [index, replica] of world.replicas.entries()) replica.pausedUntilMs = world.nowMs + 10_000 + index * 200;
  world.run(15_000);
  expect(world.view.members.size).toBe(4);
  expect(world.tables.map(({ cause }) => cause)).not.toContain('takeover');
});

test('a hot namespace loses its ring when it cools', () => {
  const world = new Simulation(1, 'namespace');
  for (let index = 0; index < 4; index++) world.join();
  world.run(10_000);
  expect(
    new Set(
      world.tables
        .at(-1)!
        .ranges.filter((r) => r.namespace)
        .map((r) => r.owner),
    ).size,
  ).toBeGreaterThan(1);
  world.objects.splice(0, Infinity, ...world.objects.filter(({ namespace }) => namespace !== 'hot'));
  world.join();
  world.run(10_000);
  expect(hotNamespaces(world.tables.at(-1)!)).toEqual([]);
});

test("a dead owner's ranges do not go to a newcomer that cannot list", () => {
  const world = new Simulation(1, 'uid');
  for (let index = 0; index < 3; index++) world.join();
  world.run(3000);
  world.join();
  world.replicas[3]!.listlessUntilMs = Infinity;
  world.replicas[0]!.isGone = true;
  world.run(5000);
  expect(world.objects.filter((object) => world.servers(object).length === 0)).toEqual([]);
});

describe('an invalid table', () => {
  function settled(seed: number) {
    const world = new Simulation(seed, 'uid');
    for (let index = 0; index < 3; index++) world.join();
    world.run(8000);
    return world;
  }
  const unserved = (world) => world.objects.filter((object) => world.servers(object).length === 0);

  test('is left alone while every range is served', () => {
    const world = settled(1);
    world.spoilTable();
    world.join();
    world.run(10_000);
    expect([world.view.stored.state, unserved(world)]).toEqual(['invalid', []]);
  });

  test('is replaced when it comes while a handoff has a range paused', () => {
    for (const seed of SEEDS) {
      const world = settled(seed);
      world.replicas[0]!.leave();
      while (unserved(world).length === 0 && world.nowMs < 20_000) world.run(1);
      expect(world.tables.at(-1)!.next).toBeDefined();
      world.spoilTable();
      world.run(8000);
      expect(world.tables.map(({ cause }) => cause)).toContain('restore');
      expect([world.replicas.length, unserved(world)]).toEqual([2, []]);
    }
  });

  test('is replaced when an owner dies under it', () => {
    const world = settled(1);
    world.spoilTable();
    world.run(1000);
    world.replicas[0]!.isGone = true;
    world.run(8000);
    expect([world.view.stored.state, unserved(world)]).toEqual(['valid', []]);
  });
});
