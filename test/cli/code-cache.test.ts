import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { deskWith, sql } from '../support/desk';

test('compiled code is kept for the next start, and a cache that is damaged or cannot be written does no harm', async () => {
  const desk = await deskWith([sql('one', 'select 1 as n')], {
    'cache/run-workbook-code/older-build/code': 'old',
    file: '',
  });
  desk.env = { NODE_COMPILE_CACHE: desk.path('cache') };
  await desk.succeed();
  const builds = readdirSync(desk.path('cache/run-workbook-code'));
  expect(builds).toEqual([expect.stringMatching(/^[\da-f]+$/)]);
  const folder = desk.path(`cache/run-workbook-code/${builds[0]}`);
  const files = readdirSync(folder);
  expect(files.length).toBeGreaterThan(0);
  for (const file of files) writeFileSync(join(folder, file), 'damaged');
  await desk.succeed();
  expect(desk.bytes(`cache/run-workbook-code/${builds[0]}/${files[0]}`).length).toBeGreaterThan(100);
  desk.env = { NODE_COMPILE_CACHE: desk.path('file') };
  await desk.succeed();
});
