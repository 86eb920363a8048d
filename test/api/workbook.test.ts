import { expect, test } from 'vitest';
import { api } from '../../src/server/api';
import { sql, step, variable } from '../support/desk';
import { say } from '../support/steps';
import { MANUAL, refusal, routes, served } from './support';

test('the manual lists every call, and its example runs', async () => {
  const real = api('token', {}).routes.flatMap(({ method, path }) => (method === 'ALL' ? [] : `${method} ${path}`));
  expect(
    routes()
      .map((route) => route.join(' '))
      .sort(),
  ).toEqual(real.sort());

  const { desk, send } = await served({ Sheet1: [] });
  await send('workbooks/book.xlsx/setup', { kind: 'example', name: 'starter' });
  const [, body] = /--data '([^']+)'/.exec(MANUAL);
  expect((await (await send('workbooks/book.xlsx/runs?wait', body)).json()).status).toBe('success');
  expect((await desk.cells('Report'))[1].slice(0, 3)).toEqual(['North', 1, 120.5]);
});

test('no reply holds a secret, wherever it was typed or given', async () => {
  const { call, send, output } = await served(
    {
      Steps: [
        say('tell', '${api_token} ${plain} {!env.DB_PASS} ${site} ${given}'),
        step('fetch', 'read_file', { from: 'sftp://ann:hush-in-step@files.example/a.csv', enabled: 'no' }),
        sql('fail', `select error('{!env.DB_PASS}')`, { depends_on: 'tell' }),
      ],
      Variables: [
        variable('api_token', 'hush-by-name'),
        variable('plain', 'hush-by-type', { type: 'secret' }),
        variable('site', 'https://ann:hush-in-url@files.example'),
        variable('given', '{!env.DB_PASS}', { type: 'secret' }),
        variable('login', 'hush-in-block', { var_key: 'password', variable_scope: 'global' }),
      ],
    },
    { '.env': 'DB_PASS=hush-in-env' },
  );
  const { body: run } = await call('runs?wait', { variables: { given: 'hush-given' } });
  expect([run.status, run.log.some(({ step: name }) => name === 'tell')]).toEqual(['failed', true]);
  const paths = ['', '/variables', '/activity', '/runs', `/runs/${run.id}`, `/runs/${run.id}/events`, '/results/main'];
  for (const path of [...paths, '/results/main/tell', '/results/main/tell/page'])
    expect(await (await send(`workbooks/book.xlsx${path}`)).text(), path).not.toMatch(/hush/);
  expect(output.stdout + output.stderr).not.toMatch(/hush/);
});

test("a form's save keeps hidden secrets, and cells that were changed meanwhile", async () => {
  const from = 'sftp://ann:hush@files.example/a.csv';
  const { desk, call } = await served([step('fetch', 'read_file', { from, description: 'old' })]);
  const [{ row, draft }] = (await call()).body.jobs[0].steps;
  const save = (change) =>
    call('edits', { kind: 'step', job: 'main', was: { row, draft }, draft: { ...draft, ...change } });

  await desk.book({ Steps: [step('fetch', 'read_file', { from, description: 'new' })] });
  expect(refusal(await save({ columns: { description: 'mine' } }))).toMatch(/changed in the sheet too/);
  expect(refusal(await save({ settings: { from: `${draft.settings.from}x` } }))).toMatch(/would be lost/);
  expect((await save({ name: 'get' })).status).toBe(200);
  expect((await desk.cells('Steps'))[1]).toEqual(['get', 'read_file', from, 'new']);
});

test('a kept value can be set and reset, and outlasts a rename in every environment', async () => {
  const { desk, call } = await served(
    {
      Steps: [step('mark', 'set_variable', { code: '${mark} + 1' })],
      Variables: [variable('mark', 0, { keep: 'success' })],
    },
    { '.env.prod': '' },
  );
  const current = async (query = '') => {
    const [{ name, value, source }] = (await call(`variables${query}`)).body.variables;
    return `${name} ${value} ${source}`;
  };
  await call('kept?env=prod', { name: 'mark', value: '50' });
  await call('runs?wait', {});
  expect([await current(), await current('?env=prod')]).toEqual(['mark 1 kept', 'mark 50 kept']);
  expect(refusal(await call('kept', { name: 'mark', value: 'soon' }))).toMatch(/^400 .*soon/);

  const [{ cell }] = (await call('variables')).body.variables;
  await call('edits', { kind: 'variable', was: { cell, name: 'mark' }, fields: { step_name: 'last_id' } });
  expect((await desk.succeed('--env', 'prod')).run.variables).toEqual({ last_id: 50 });
  expect(await current()).toBe('last_id 1 kept');
  await call('kept', { name: 'last_id' });
  expect(await current()).toBe('last_id 0 cell');
});
