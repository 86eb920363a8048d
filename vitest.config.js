import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

const DIST = join(import.meta.dirname, 'dist');

export default defineConfig({
  // Source that a test imports finds its threads' scripts where the build has put them.
  plugins: [
    {
      name: 'built-threads',
      transform: (code, id) =>
        id.endsWith('/threads.ts') ? code.replace('import.meta.dirname', JSON.stringify(DIST)) : undefined,
    },
  ],
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/build.ts',
    setupFiles: 'test/support/each-file.ts',
    // Nothing is mocked, and loading the same libraries for each file costs more than many files' tests.
    isolate: false,
    tags: [{ name: 'long', description: 'At full size, over all the sample files, or in a browser.' }],
    testTimeout: 60_000,
    // Many tests wait for a clock or a browser, and leave their core free meanwhile.
    maxWorkers: availableParallelism() + 1,
  },
});
