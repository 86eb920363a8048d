import { join } from 'node:path';

export const COMMAND = join(import.meta.dirname, '../../dist/run-workbook.cjs');

export const NODE_FLAGS = ['--require', join(import.meta.dirname, 'wasm-tiering.cjs')];

export const CODE_CACHE = join(import.meta.dirname, '../../node_modules/.cache/compiled');

/** For NODE_OPTIONS, where a backslash in quotes is an escape. */
export const preloading = (script: string) => `--require ${JSON.stringify(script)}`;
