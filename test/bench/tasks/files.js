import { rmSync, statSync } from 'node:fs';
import { PRINT_TOTAL, saveCsv, saveJob } from '../data.js';
import { at, compare, counted, measureOurs, ours, prints, pythonPeer, report, scaled } from '../timing.js';
import { holds } from './sheets.js';

export async function group() {
  const rows = scaled(4_000_000);
  const [, cents] = (await saveCsv(rows)).split(',');
  const code = `select region, product, count(*) as orders, sum(cents) as cents, max(ordered_on) as latest
    from \${step_orders} group by all order by all`;
  await saveJob([
    ['orders', 'read_file', { from: 'orders.csv' }],
    ['totals', 'sql', { code }],
    ['sheet', 'write_sheet', { from: '${step_totals}', to: 'Orders', details: 'workbook: out.xlsx' }],
  ]);
  compare(
    `Group ${counted(rows)} × 10 values from CSV into a sheet`,
    { ...ours('jobs.xlsx'), ...pythonPeer('pandas', 'pandas, xlsxwriter', 'group', 'orders.csv', 'out.xlsx') },
    holds(`4000,${cents}`),
    () => rmSync(at('out.xlsx'), { force: true }),
  );
}

export async function hugeCsv() {
  const answer = await saveCsv(scaled(57_000_000));
  await saveJob([['orders', 'read_file', { from: 'orders.csv' }], ...PRINT_TOTAL]);
  console.log(`\nA CSV file of ${(statSync(at('orders.csv')).size / 1e9).toFixed(1)} GB, run once`);
  const { seconds, megabytes, printed } = measureOurs('jobs.xlsx');
  prints(answer)(printed);
  report('read it and sum a column', seconds, megabytes);
}
