// DB_URL=postgres://… npm run bench:postgres [-- ROWS]: loads and extracts the table run_workbook_bench, and drops it.
import assert from 'node:assert/strict';
import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import ExcelJS from 'exceljs';
import { csvLine, HEADER, orders } from './data.js';
import { at, COMMAND, compare, measure, PEERS, report, withFolder } from './timing.js';

const ROWS = Number(process.argv[2] ?? 2_000_000);
const TABLE = 'run_workbook_bench';
const TYPES = ['bigint', 'date', 'text', 'text', 'text', 'bigint', 'numeric(10,2)', 'bigint', 'boolean', 'text'];
assert.ok(process.env.DB_URL, 'Set DB_URL to a PostgreSQL database that may be written to.');

const psql = (command) => [
  'psql',
  '-qAt',
  '-F,',
  process.env.DB_URL,
  '-c',
  'set client_min_messages = error',
  '-c',
  command,
];
const run = (command) => measure(...psql(command)).printed;
const ours = (job) => [COMMAND, 'jobs.xlsx', '--job', job];

function emptyTable(constraint = '') {
  run(
    `drop table if exists ${TABLE}; create table ${TABLE} (${HEADER.map((name, index) => `${name} ${TYPES[index]}`)}${constraint})`,
  );
  run('checkpoint');
}

/** Gives the count of its rows and the sum of their cents. */
async function saveOrders(rows) {
  let cents = 0;
  function* lines() {
    yield `${HEADER}\n`;
    for (const row of orders(rows)) {
      cents += row[HEADER.indexOf('cents')];
      yield `${csvLine(row)}\n`;
    }
  }
  await pipeline(lines, createWriteStream(at('orders.csv')));
  return `${rows},${cents}`;
}

await withFolder(async () => {
  const jobs = new ExcelJS.Workbook();
  jobs.addWorksheet('Steps').addRows([
    ['job', 'step_name', 'step', 'details.from', 'details.to', 'details.code', 'details', 'details.connection'],
    ['load', 'orders', 'read_file', 'orders.csv'],
    [null, 'load', 'write_table', '${step_orders}', TABLE, null, 'mode: append', '{!env.DB_URL}'],
    ['extract', 'orders', 'sql', null, null, `select * from ${TABLE}`, null, '{!env.DB_URL}'],
    [null, 'total', 'sql', null, null, 'select count(*) as n, sum(cents) as cents from ${step_orders}'],
    [null, 'print', 'log', null, null, 'answer ${step_total.n},${step_total.cents}'],
    ['dump', 'orders', 'sql', null, null, `select * from ${TABLE}`, null, '{!env.DB_URL}'],
  ]);
  await jobs.xlsx.writeFile(at('jobs.xlsx'));
  const size = (rows) => `${rows.toLocaleString('en-US')} × ${HEADER.length} values`;
  const isLoaded = (answer) => assert.equal(run(`select count(*), sum(cents) from ${TABLE}`), answer);

  const answer = await saveOrders(ROWS);
  const loaders = { 'run-workbook': ours('load'), 'psql \\copy': psql(`\\copy ${TABLE} from orders.csv csv header`) };
  for (const [kind, constraint] of Object.entries({ 'no index': '', 'a primary key': ', primary key (id)' }))
    compare(
      `Load ${size(ROWS)} from CSV, with ${kind}`,
      loaders,
      () => isLoaded(answer),
      () => emptyTable(constraint),
    );
  compare(
    'Extract them and sum a column',
    { 'run-workbook': ours('extract'), 'pg, row objects': [PEERS, 'pg', TABLE] },
    (printed) => assert.equal(/(?:answer |^)(\d+,\d+)$/m.exec(printed)?.[1], answer),
  );

  console.log(`\n${size(5 * ROWS)}, run once`);
  const large = await saveOrders(5 * ROWS);
  emptyTable();
  for (const job of ['load', 'dump']) {
    const { seconds, megabytes, printed } = measure(...ours(job));
    isLoaded(large);
    assert.ok(printed.includes(`${(5 * ROWS).toLocaleString('en-US')} rows`));
    report(job, seconds, megabytes);
  }
  run(`drop table ${TABLE}`);
});
