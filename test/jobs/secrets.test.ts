import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { deskWith, sql, step, variable } from '../support/desk';
import { call, deskOf, needs, outcomes, said, say, supply } from './support';

const SECRETS = /Zq7given|Zq7file|Zq7url|Zq7passed/;

function storedText(desk) {
  const files = readdirSync(desk.home, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
  return files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1')).join();
}

test('a secret from --var, .env or run_job is in no output and no stored file, all down a chain', async () => {
  const desk = await deskOf(
    {
      first: [
        say('${password} ${copy} ${url} {!env.API_TOKEN}'),
        step('last', 'set_variable', { code: "'Bearer ' || ${password}" }),
        call('child', { details: 'var.note: with {!env.API_TOKEN}\nvar.key: {!env.PLAIN}' }),
      ],
      child: [say('${note} ${key}'), sql('cast', "select '${key} ${note} ${password}'::int")],
      alert: { after: 'AFTER_FAIL(first)', steps: [say('{!system.UPSTREAM_ERROR} ${copy}')] },
    },
    [
      variable('password', null),
      variable('copy', 'a', { keep: 'always' }),
      variable('url', 'a', { keep: 'always' }),
      variable('last', 'a', { keep: 'always', job: 'first' }),
      variable('note', 'a', { keep: 'always', job: 'child' }),
      variable('key', null, { type: 'secret', job: 'child' }),
    ],
    { '.env': 'API_TOKEN=Zq7file\nPLAIN=Zq7passed' },
  );
  const given = ['copy=Zq7given', 'password=Zq7given', 'url=postgres://me:Zq7url@db/x'].flatMap((each) => [
    '--var',
    each,
  ]);
  const ended = await desk.run(...given);
  expect(outcomes(ended)).toEqual(['alert success', 'child failed', 'first failed']);
  expect(said(ended, 'child')).toBe('with ******** ********');
  const outputs = [ended, await desk.json('history', 'book.xlsx'), await desk.json('vars', 'book.xlsx')];
  expect(outputs.map(({ stdout, stderr }) => stdout + stderr).join()).not.toMatch(SECRETS);
  expect(storedText(desk).match(SECRETS)?.[0]).toBeUndefined();
});

test('a plain override that feeds a secret in a later job is not stored', async () => {
  const desk = await deskOf({ a: [say('${word}')], b: { after: 'AFTER_SUCCESS(a)', steps: [say('${password}')] } }, [
    variable('word', 'a'),
    variable('password', '${word}', { job: 'b' }),
  ]);
  expect((await desk.succeed('--var', 'word=Zq7given')).stdout).not.toMatch(SECRETS);
  expect(storedText(desk).match(SECRETS)?.[0]).toBeUndefined();
});

test('a password in the cell of a kept variable is not stored with its value', async () => {
  const desk = await deskOf({ main: [say('${url}')] }, [
    variable('url', 'postgres://me:Zq7url@db/x', { keep: 'always' }),
  ]);
  await desk.succeed('--var', 'url=sqlite:x.db');
  expect(said(await desk.succeed(), 'main')).toBe('sqlite:x.db');
  expect(storedText(desk).match(SECRETS)?.[0]).toBeUndefined();
});

test('a called job is resumed only once its secret has been given again', async () => {
  const desk = await deskOf(
    {
      parent: [call('child')],
      child: [needs('in.csv'), sql('size', 'select length(${password}) as n', { depends_on: 'needs' })],
    },
    [variable('password', null, { job: 'child' })],
  );
  await desk.run('--var', 'password=Zq7given');
  supply(desk, 'in.csv');
  expect((await desk.run('--resume')).stderr).toContain('Give it again: --var password=');
  await desk.succeed('--resume', '--var', 'password=Zq7given');
  expect(await desk.rows('size', 'child')).toEqual([{ n: 8 }]);
});

test('a long environment value that is named a key is masked, and an offset is no time zone', async () => {
  const desk = await deskWith([step('say', 'log', { code: '{!env.STRIPE_KEY} {!env.SORT_KEY}' })]);
  desk.env = { STRIPE_KEY: 'rk_demo_4eC39HqLyjWDarjt', SORT_KEY: 'order_id' };
  expect((await desk.succeed()).log.at(-1)).toBe('******** order_id');
  desk.env.ETL_TZ = '+09:00';
  expect((await desk.run()).problems.join()).toContain('ETL_TZ is "+09:00", which is no time zone');
});
