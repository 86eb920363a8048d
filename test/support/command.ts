import { join } from 'node:path';

export const COMMAND = join(import.meta.dirname, '../../dist/run-workbook.cjs');

export const NODE_FLAGS = ['--require', join(import.meta.dirname, 'code-cache.cjs')];
