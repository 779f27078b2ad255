import { defineConfig } from 'vitest/config';

// These fill the machine on purpose, and would keep other tests' servers from holding their write rates.
const ALONE = ['harness/cli/comparison.test.ts', 'harness/cli/capacity.test.ts'];

const project = (test: object) => ({
  // Node 20 has no `await using`.
  oxc: { target: 'es2023' },
  test: { testTimeout: 180_000, hookTimeout: 180_000, ...test },
});

export default defineConfig({
  oxc: { target: 'es2023' },
  test: {
    globalSetup: 'harness/cluster/fixtures/global-setup.ts',
    projects: [
      project({ name: 'paired', include: ['harness/**/*.test.ts'], exclude: ALONE, maxWorkers: 2 }),
      project({ name: 'alone', include: ALONE, maxWorkers: 1, sequence: { groupOrder: 1 } }),
    ],
  },
});
