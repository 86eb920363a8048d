import usual from '../../vitest.config.js';

export default { ...usual, test: { ...usual.test, include: ['test/bench/pane.ts'], testTimeout: 600_000 } };
