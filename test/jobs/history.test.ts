import { expect, test } from 'vitest';
import { deskWith } from '../support/desk';
import { script } from '../support/steps';
import { deskOf, jobsRun, needs } from './support';

test('history filters by job, status, folder and tag', async () => {
  const desk = await deskOf({
    a: { folder: 'Sales/In', tags: 'daily, EU' },
    b: { folder: 'Sales', tags: 'daily', steps: [needs('in.csv')] },
    c: { folder: 'Salesforce', tags: 'weekly' },
  });
  await desk.run('--all');
  const history = (filters) => desk.json('history', 'book.xlsx', ...filters.split(' '));
  const expected = {
    '--job a --job c': 'a c',
    '--status Failed': 'b',
    '--folder sales/': 'a b',
    '--folder Sales\\In': 'a',
    '--tag eu --tag weekly': 'a c',
    '--tag daily --status success': 'a',
    '--tag weekly --folder Sales': '',
  };
  const found = Object.keys(expected).map(async (filters) => [filters, jobsRun(await history(filters)).join(' ')]);
  expect(Object.fromEntries(await Promise.all(found))).toEqual(expected);
  expect(await history('--tag dayly')).toMatchObject({ code: 2, problems: [expect.stringContaining('"daily"')] });
});

test('the history has the whole of a message with a NUL in it', async () => {
  const desk = await deskWith([script('say', "console.log('a\\0b')")]);
  const { run } = await desk.succeed();
  expect((await desk.json('history', 'book.xlsx', run.id)).log).toContain('a\0b');
});
