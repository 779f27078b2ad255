import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Node 20 has no `await using`.
  oxc: { target: 'es2023' },
  test: {
    include: ['{harness,scripts}/**/*.test.ts'],
    globalSetup: 'harness/cluster/fixtures/global-setup.ts',
    // Tests start real servers and hold them to a write rate, so they must not compete for cores.
    fileParallelism: false,
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
