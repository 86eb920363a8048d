import assert from 'node:assert/strict';
import { HEADER, PRINT_TOTAL, saveCsv, saveJob } from '../data.js';
import { compare, counted, measure, nodePeer, ours, prints, scaled, succeeds } from '../timing.js';

const TABLE = 'run_workbook_bench';
const TYPES = ['bigint', 'date', 'text', 'text', 'text', 'bigint', 'numeric(10,2)', 'bigint', 'boolean', 'text'];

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

function emptyTable(constraint) {
  const columns = HEADER.map((name, index) => `${name} ${TYPES[index]}`);
  run(`drop table if exists ${TABLE}; create table ${TABLE} (${columns}${constraint})`);
  run('checkpoint');
}

/** Loads and extracts the table run_workbook_bench, and drops it. */
export async function postgres() {
  if (!process.env.DB_URL || !succeeds('psql', '--version'))
    return console.log('\npsql and pg are skipped: install psql, and set DB_URL to a database that may be written to.');
  const rows = scaled(2_000_000);
  const answer = await saveCsv(rows);
  const connection = '{!env.DB_URL}';
  await saveJob([
    ['orders', 'read_file', { from: 'orders.csv' }],
    ['load', 'write_table', { from: '${step_orders}', to: TABLE, details: 'mode: append', connection }],
  ]);
  for (const [kind, constraint] of Object.entries({ 'no index': '', 'a primary key': ', primary key (id)' }))
    compare(
      `Load ${counted(rows)} × 10 values from CSV into PostgreSQL, with ${kind}`,
      { ...ours('jobs.xlsx'), 'psql \\copy': psql(`\\copy ${TABLE} from orders.csv csv header`) },
      () => assert.equal(run(`select count(*), sum(cents) from ${TABLE}`), answer),
      () => emptyTable(constraint),
    );
  await saveJob([['orders', 'sql', { code: `select * from ${TABLE}`, connection }], ...PRINT_TOTAL]);
  compare(
    'Extract them and sum a column',
    { ...ours('jobs.xlsx'), ...nodePeer('pg, row objects', TABLE) },
    prints(answer),
  );
  run(`drop table ${TABLE}`);
}
