// npm run bench [-- ROWS]: times the built command and its peers in turn, as whole processes, and checks their answers.
import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import ExcelJS from 'exceljs';
import { csvLine, HEADER, orders } from './data.js';
import { at, COMMAND, compare, measure, PEERS, report, withFolder } from './timing.js';

const ROWS = Number(process.argv[2] ?? 200_000);

async function prepare() {
  const workbook = new ExcelJS.stream.xlsx.WorkbookWriter({
    filename: at('orders.xlsx'),
    useStyles: true,
    useSharedStrings: true,
  });
  const sheet = workbook.addWorksheet('Orders');
  const lines = [HEADER.join()];
  let cents = 0;
  sheet.addRow(HEADER).commit();
  for (const row of orders(ROWS)) {
    sheet.addRow(row).commit();
    lines.push(csvLine(row));
    cents += row[HEADER.indexOf('cents')];
  }
  await workbook.commit();
  writeFileSync(at('orders.csv'), `${lines.join('\n')}\n`);

  const jobs = new ExcelJS.Workbook();
  jobs.addWorksheet('Steps').addRows([
    ['job', 'step_name', 'step', 'details.from', 'details.to', 'details.code', 'details', 'inside'],
    ['read', 'orders', 'read_sheet', 'Orders', null, null, 'workbook: orders.xlsx'],
    [null, 'total', 'sql', null, null, 'select count(*) as n, sum(cents) as cents from ${step_orders}'],
    [null, 'print', 'log', null, null, 'answer ${step_total.n},${step_total.cents}'],
    ['write', 'orders', 'read_file', 'orders.csv'],
    [null, 'sheet', 'write_sheet', '${step_orders}', 'Orders', null, 'workbook: out.xlsx'],
    ['loop', 'rows', 'sql', null, null, 'from range(${rounds}) t(n)'],
    [null, 'each', 'for_each', '${step_rows}'],
    [null, 'add', 'javascript', null, null, 'etl.globals.total += {!row.n}; return { n: {!row.n} }', null, 'each'],
    [null, 'print', 'log', null, null, 'answer ${total}'],
  ]);
  jobs.addWorksheet('Variables').addRows([
    ['job', 'step_name', 'details.var_value'],
    ['loop', 'rounds', 0],
    ['loop', 'total', 0],
  ]);
  await jobs.xlsx.writeFile(at('jobs.xlsx'));
  return `${ROWS},${cents}`;
}

await withFolder(async () => {
  const answer = await prepare();
  const peer = (name, ...files) => ({ [name]: [PEERS, name, ...files] });
  const ours = (job) => ({ 'run-workbook': [COMMAND, 'jobs.xlsx', '--job', job] });
  const size = `${ROWS.toLocaleString('en-US')} × ${HEADER.length} cells`;
  compare(
    `Read ${size} and sum a column`,
    { ...ours('read'), ...peer('read-excel-file', 'orders.xlsx'), ...peer('ExcelJS, streaming reader', 'orders.xlsx') },
    (printed) => assert.equal(/(?:answer |^)(\d+,\d+)$/m.exec(printed)?.[1], answer),
  );
  compare(
    `Write ${size}, from CSV`,
    { ...ours('write'), ...peer('ExcelJS, streaming writer', 'orders.csv', 'out.xlsx') },
    () => assert.equal(measure(PEERS, 'read-excel-file', 'out.xlsx').printed, answer),
    () => rmSync(at('out.xlsx'), { force: true }),
  );
  console.log('\nA loop with one script inside, run once');
  for (const rounds of [10_000, 100_000]) {
    const { seconds, megabytes, printed } = measure(...ours('loop')['run-workbook'], '--var', `rounds=${rounds}`);
    assert.ok(printed.includes(`answer ${(rounds * (rounds - 1)) / 2}\n`));
    report(`${rounds} rounds`, seconds, megabytes);
  }
});
