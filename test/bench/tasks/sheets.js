import assert from 'node:assert/strict';
import { copyFileSync, rmSync, statSync } from 'node:fs';
import { PRINT_TOTAL, saveCsv, saveJob, saveWorkbook } from '../data.js';
import {
  at,
  compare,
  counted,
  measure,
  measureOurs,
  nodePeer,
  ours,
  prints,
  pythonPeer,
  report,
  scaled,
} from '../timing.js';

const ROWS = scaled(300_000);

const removeOutput = () => rmSync(at('out.xlsx'), { force: true });

/** As read-excel-file finds it in out.xlsx. */
export const holds =
  (answer, sheet = 'Orders') =>
  () =>
    assert.equal(measure(...nodePeer('read-excel-file', 'out.xlsx', sheet)['read-excel-file']).printed, answer);

export async function read() {
  const answer = await saveWorkbook('orders.xlsx', ROWS);
  await saveJob([['orders', 'read_sheet', { from: 'Orders', details: 'workbook: orders.xlsx' }], ...PRINT_TOTAL]);
  compare(
    `Read a sheet of ${counted(ROWS)} × 10 cells, and sum a column`,
    {
      ...ours('jobs.xlsx'),
      ...nodePeer('read-excel-file', 'orders.xlsx', 'Orders'),
      ...pythonPeer('pandas', 'pandas, openpyxl', 'read', 'orders.xlsx'),
    },
    prints(answer),
  );
}

export async function write() {
  const answer = await saveCsv(ROWS);
  await saveJob([
    ['orders', 'read_file', { from: 'orders.csv' }],
    ['sheet', 'write_sheet', { from: '${step_orders}', to: 'Orders', details: 'workbook: out.xlsx' }],
  ]);
  compare(
    `Write ${counted(ROWS)} × 10 cells, from CSV`,
    {
      ...ours('jobs.xlsx'),
      ...nodePeer('SheetJS', 'orders.csv', 'out.xlsx'),
      ...pythonPeer('pandas with XlsxWriter', 'pandas, xlsxwriter', 'write', 'orders.csv', 'out.xlsx'),
    },
    holds(answer),
    removeOutput,
  );
}

export async function refresh() {
  await saveWorkbook('large.xlsx', scaled(650_000));
  await saveJob([
    ['orders', 'read_file', { from: 'orders.csv' }],
    ['sheet', 'write_sheet', { from: '${step_orders}', to: 'Latest', details: 'workbook: out.xlsx' }],
  ]);
  // The table is there already, with other rows.
  await saveCsv(5);
  copyFileSync(at('large.xlsx'), at('out.xlsx'));
  measureOurs('jobs.xlsx');
  copyFileSync(at('out.xlsx'), at('large.xlsx'));
  const answer = await saveCsv(20);
  compare(
    `Refresh 20 rows in a workbook of ${(statSync(at('large.xlsx')).size / 1e6).toFixed(0)} MB`,
    { ...ours('jobs.xlsx'), ...nodePeer('ExcelJS, load and save', 'orders.csv', 'out.xlsx') },
    holds(answer, 'Latest'),
    () => copyFileSync(at('large.xlsx'), at('out.xlsx')),
  );
}

export async function fullSheet() {
  const rows = Math.min(1_048_575, scaled(1_048_575));
  const answer = await saveCsv(rows);
  const jobs = {
    out: [
      ['orders', 'read_file', { from: 'orders.csv' }],
      ['wide', 'sql', { code: "select *, columns(*) as '\\0_again' from ${step_orders}" }],
      ['sheet', 'write_sheet', { from: '${step_wide}', to: 'Orders', details: 'workbook: out.xlsx' }],
      ...PRINT_TOTAL,
    ],
    'in again': [['orders', 'read_sheet', { from: 'Orders', details: 'workbook: out.xlsx' }], ...PRINT_TOTAL],
  };
  console.log(`\nA sheet of ${counted(rows)} × 20 cells, run once`);
  removeOutput();
  for (const [name, steps] of Object.entries(jobs)) {
    await saveJob(steps);
    const { seconds, megabytes, printed } = measureOurs('jobs.xlsx');
    prints(answer)(printed);
    report(name, seconds, megabytes);
  }
}
