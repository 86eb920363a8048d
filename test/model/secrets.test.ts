import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { isSecretName } from '../../src/model/secrets';
import { deskWith, sql, step, variable } from '../support/desk';
import { say } from '../support/steps';

describe('secrets', () => {
  const everythingIn = (folder) =>
    readdirSync(folder, { recursive: true })
      .map((name) => join(folder, name))
      .filter((path) => statSync(path).isFile())
      .map((path) => readFileSync(path, 'latin1'))
      .join('');

  test('a name marks one by its last word, which a number or a stage may follow', () => {
    const secret = 'PGPASSWORD MYSQL_PWD APIKEY apiKey pass DBPASS DB_PASS_2 DB_PWD2 API_KEY_PROD ENCRYPTION_KEY'.split(
      ' ',
    );
    const open = 'token_url pass_rate pass_2 BYPASS COMPASS SORT_KEY AUTHOR DB_PORT_2'.split(' ');
    expect([...secret, ...open].filter(isSecretName)).toEqual(secret);
  });

  test('they appear in no output, error or stored state, in any spelling', async () => {
    const password = "pa$&w'ord!^ and a tail long enough for a statement to be cut short inside it";
    const desk = await deskWith({
      Steps: [
        say('say', 'with {!env.DB_PASS}, ${pin} and ${url}'),
        step('api_token', 'set_variable', { code: "'made-' || 'in-sql'" }),
        step('copied', 'set_variable', { var_value: 'Bearer ${api_token}' }),
        ...[
          "select '{!env.DB_PASS}'::int",
          "select nope, '{!env.DB_PASS}'",
          "select error(url_encode('{!env.DB_PASS}') || to_base64(encode('ann:s3cr@t')))",
          'select error(${api_token})',
        ].map((code, index) => sql(`q${index}`, code, { on_error: 'continue' })),
        step('file', 'read_file', { from: '{!env.DB_PASS}.csv', on_error: 'continue' }),
      ],
      Variables: [variable('pin', '{!env.P}', { type: 'secret' }), variable('url', '{!env.DB_URL}')],
    });
    desk.env = { DB_PASS: password, P: 'zebra42', DB_URL: 'postgres://ann:s3cr%40t@db/x' };
    const { stdout, stderr, run, log: lines } = await desk.run();
    expect(run.steps.filter(({ status }) => status === 'failed')).toHaveLength(5);
    expect(lines).toContain('with ********, ******** and postgres://ann:********@db/x');
    const shown = [
      await desk.show('say', 'csv'),
      await desk.show('api_token', 'csv'),
      await desk.show('copied', 'csv'),
    ];
    const all = [
      stdout,
      stderr,
      (await desk.command('history', 'book.xlsx', run.id)).stdout,
      ...shown,
      everythingIn(desk.home),
    ].join();
    for (const piece of [
      'pa$&w',
      'pa%24',
      'long enough',
      'zebra42',
      's3cr',
      btoa('ann:s3cr@t').slice(0, 12),
      'made-in-sql',
    ]) {
      expect(all).not.toContain(piece);
    }
  });

  test('an empty password masks nothing, other values are left alone, and data is never altered', async () => {
    const desk = await deskWith([
      say('say', '[{!env.PGPASSWORD}] {!env.DB_PORT} {!env.TOKEN_URL}'),
      sql('q', "select '{!env.APIKEY}' as k"),
    ]);
    desk.env = { PGPASSWORD: '', DB_PORT: '5432', TOKEN_URL: 'https://id.example', APIKEY: 'k-123456' };
    expect((await desk.succeed()).log).toContain('[] 5432 https://id.example');
    expect(await desk.rows('q')).toEqual([{ k: 'k-123456' }]);
  });

  test('one typed into a cell gets a warning', async () => {
    const desk = await deskWith({
      Steps: [sql('q', 'select 1')],
      Variables: [
        variable('SF_TOKEN', 'abc123'),
        variable('db', 'mysql://u:hunter2@h/d'),
        variable('ok', 'mysql://u:${SF_TOKEN}@h/d'),
      ],
    });
    const { document, stdout } = await desk.succeed();
    expect(document.problems.map(({ cell, severity }) => [cell, severity])).toEqual([
      ['Variables!C2', 'warning'],
      ['Variables!C3', 'warning'],
    ]);
    expect(stdout).not.toMatch(/abc123|hunter2/);
  });
});
