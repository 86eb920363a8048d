import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';

const folder = join(import.meta.dirname, '../../../shared/data');

export const hasSharedData = existsSync(folder);

export const sharedData = (...path) => join(folder, ...path);

/** A test of the public sample files, which are kept beside the repository rather than in it. */
export const testWithSharedData = (name, body, timeout?) =>
  test(name, { tags: 'long', ...(timeout && { timeout }) }, (context) => {
    if (!hasSharedData) context.skip('needs the public sample files in ../shared/data');
    return body(context);
  });
