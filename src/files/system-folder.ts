import { join } from 'node:path';

/** Where Windows has its own programs. For a bare name, it would run one from the current folder first. */
export const SYSTEM_FOLDER = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32');
