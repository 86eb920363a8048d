import { existsSync, renameSync, statSync } from 'node:fs';
import * as http from 'node:http';
import * as https from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { version } from '../../package.json';
import { Computer } from '../setup/support/computer';
import { serve } from '../support/companion';
import { deskWith, sql } from '../support/desk';
import { write } from '../support/steps';
import { routes } from './support';

const STEPS = [sql('one', 'select 1 as n'), write('save', 'one', 'out.csv')];

/** Unlike fetch, it sends the Host that it is given. */
const ask = (url, options, client = http) =>
  new Promise((resolve, reject) =>
    client
      .request(url, options, async (reply) => resolve({ status: reply.statusCode, body: await text(reply) }))
      .on('error', reject)
      .end(),
  );

test('every call wants the token, and a foreign Origin or Host is refused even with it', async () => {
  const desk = await deskWith(STEPS);
  const { address, port, token, output } = await serve(desk, 'book.xlsx');
  const right = { authorization: `Bearer ${token}` };
  const refusals = [
    [401, {}],
    [401, { authorization: 'Bearer ' }],
    [401, { authorization: `Bearer ${token}x` }],
    [403, { ...right, origin: 'https://other.example' }],
    [403, { ...right, origin: 'null' }],
    [403, { ...right, origin: `http://localhost:${Number(port) + 1}` }],
    [403, { ...right, host: `other.example:${port}` }],
    [403, { ...right, host: `localhost.other.example:${port}` }],
  ];
  for (const [method, route] of [...routes(), ['GET', '/unknown']]) {
    const url = `${address}/api${route.replace(':workbook', 'book.xlsx')}?token=${token}`;
    for (const [status, headers] of refusals)
      expect((await ask(url, { method, headers })).status, `${method} ${route}`).toBe(status);
  }
  expect(existsSync(desk.path('out.csv'))).toBe(false);
  expect((await ask(address, { headers: { host: 'other.example' } })).status).toBe(403);
  expect(await ask(`${address}/api/status`, { headers: { ...right, origin: address } })).toEqual({
    status: 200,
    body: JSON.stringify({ version }),
  });

  const page = await ask(address, {});
  expect(page).toEqual({ status: 200, body: expect.stringContaining('<div id="pane">') });
  expect(page.body + output.stdout).not.toContain(token);
  if (process.platform !== 'win32') expect(statSync(join(desk.home, 'token')).mode & 0o077).toBe(0);
});

test("a pane's workbook runs only from a path that is known and trusted", async () => {
  const desk = await deskWith(STEPS);
  const { send } = await serve(desk);
  const standingAt = async (location) => (await (await send('workbooks/pane', { location }, 'PUT')).json()).standing;
  const draft = { job: 'main', draft: { name: 'x', type: 'sql', settings: { code: 'select 1' }, columns: {} } };
  for (const [location, standing, reason] of [
    ['', 'unsaved', /Save it first/],
    ['https://contoso.example/Documents/book.xlsx', 'unlinked', /which file on this computer/],
    [desk.path(), 'untrusted', /not trusted yet/],
  ]) {
    expect(await standingAt(location)).toBe(standing);
    for (const reply of [await send('workbooks/pane/runs', {}), await send('workbooks/pane/drafts/run', draft)])
      expect([reply.status, (await reply.json()).problems[0].message]).toEqual([403, expect.stringMatching(reason)]);
  }

  await desk.command('check', 'book.xlsx');
  expect(await standingAt(desk.path())).toBe('untrusted');
  await desk.succeed();
  expect(await standingAt(desk.path())).toBe('ready');

  // The history follows a file that looks the same, and that is too little to trust it by.
  renameSync(desk.path(), desk.path('returned.xlsx'));
  expect(await standingAt(desk.path('returned.xlsx'))).toBe('untrusted');
  expect((await (await send('workbooks/pane/runs')).json()).runs).toHaveLength(1);
  await send('workbooks/pane/trust', {});
  expect(await standingAt(desk.path('returned.xlsx'))).toBe('ready');
});

test('after install it speaks HTTPS with that certificate, and doctor finds it sound', async () => {
  const computer = new Computer('linux');
  await computer.install();
  const { address, port, token, stop } = await serve(computer);
  const options = { ca: computer.read('certificate/ca.crt'), headers: { authorization: `Bearer ${token}` } };
  expect((await ask(`${address}/api/status`, options, https)).status).toBe(200);

  await computer.install('--port', port);
  const { document } = await computer.json('doctor');
  expect(document.checks.filter(({ status }) => status === 'fault')).toEqual([]);
  const second = await computer.command('serve');
  expect([second.code, second.stderr]).toEqual([2, expect.stringContaining(`port ${port} is taken`)]);
  expect((await stop()).code).toBe(0);
});
