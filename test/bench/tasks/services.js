import { fork } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inRounds, made, timeShapes } from '../shapes.js';
import { at } from '../timing.js';

const orders = (count) => made(`n, 'x' || n as name, n / 8 as part, date '2026-01-01' + (n % 300)::int as day`, count);

const web = (address) => {
  const get = (path, details = 'path: data') => ['last', 'http', { from: `${address}/${path}`, details }];
  return {
    'records in one JSON reply': [50_000, (count) => [[get(`?count=${count}`)]]],
    'rows in one CSV reply': [100_000, (count) => [[get(`all.csv?count=${count}`, '')]]],
    'pages of 100 records': [
      90,
      (count) => [[get(`?count=${count * 100}&limit=100`, 'path: data\nnext: offset offset')], count * 100],
    ],
    'rounds of a GET': [100, (count) => [inRounds(count, get('?round={!row.n}'))]],
    'rows in one POST': [
      50_000,
      (count) => [[orders(count), ['last', 'http', { from: address, body: '${step_rows}', details: 'path: data' }]], 1],
    ],
  };
};

const mail = { to: 'ann@example.com', sender: 'bo@example.com', subject: 'Orders', code: 'Here.', connection: 'made/' };

const LOCAL = {
  'rounds that each draft a mail': [100, (count) => [inRounds(count, ['last', 'email', mail])]],
  'rows attached to a mail': [
    50_000,
    (count) => [
      [
        orders(count),
        ['file', 'write_file', { from: '${step_rows}', to: 'out.csv' }],
        ['last', 'email', { ...mail, from: '${step_rows}', attach: 'out.csv' }],
      ],
      1,
    ],
  ],
  'rows through a program': [
    100_000,
    (count) => {
      writeFileSync(at('copy.cjs'), 'process.stdin.pipe(process.stdout)');
      return [[orders(count), ['last', 'command', { code: 'node copy.cjs', from: '${step_rows}' }]]];
    },
  ],
};

/** They load the table run_workbook_bench, and drop it. */
function database(name, variable) {
  if (!process.env[variable])
    return console.log(`\n${name} is skipped: set ${variable} to a database that may be written to.`);
  const connection = `{!env.${variable}}`;
  const load = (name, details) => [
    name,
    'write_table',
    { from: '${step_rows}', to: 'run_workbook_bench', details, connection },
  ];
  const read = ['last', 'sql', { code: 'select * from run_workbook_bench', connection }];
  const drop = ['drop', 'sql', { code: 'drop table run_workbook_bench', connection }];
  return {
    [`rows through ${name}`]: [50_000, (count) => [[orders(count), load('load', 'mode: replace'), read, drop]]],
    [`rows upserted into ${name}, twice`]: [
      20_000,
      (count) => [[orders(count), ...['new', 'again'].map((step) => load(step, 'mode: upsert\nkey: n')), read, drop]],
    ],
    [`rounds of a query on ${name}`]: [
      100,
      (count) => [inRounds(count, ['last', 'sql', { code: 'select {!row.n} as n', connection }])],
    ],
  };
}

export async function services() {
  const server = fork(join(import.meta.dirname, '../web-server.js'));
  const [port] = await once(server, 'message');
  await timeShapes('Web, mail, programs and databases', {
    ...web(`http://127.0.0.1:${port}`),
    ...LOCAL,
    ...database('PostgreSQL', 'DB_URL'),
    ...database('MySQL', 'MYSQL_URL'),
  }).finally(() => server.kill());
}
