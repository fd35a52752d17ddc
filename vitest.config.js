import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.{ts,js}'],
    // Tests start real processes, which a loaded machine starts slowly.
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
