import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import ExcelJS from 'exceljs';
import { at } from './timing.js';

const REGIONS = ['North', 'South', 'East', 'West', 'Central'];
const STATES = ['open', 'paid', 'shipped', 'returned'];

export const HEADER = [
  'id',
  'ordered_on',
  'region',
  'customer',
  'product',
  'quantity',
  'price',
  'cents',
  'is_paid',
  'note',
];

/** The same order rows on every call: numbers, dates, yes/no, repeated text and unique text. */
function* orders(count) {
  let state = 20_270_104;
  const random = (below) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % below;
  };
  for (let id = 1; id <= count; id++) {
    const [quantity, price] = [1 + random(40), 99 + random(50_000)];
    yield [
      id,
      new Date(Date.UTC(2024, 0, 1 + random(1000))),
      REGIONS[random(5)],
      `Customer ${random(5000)}`,
      `SKU-${random(800)}`,
      quantity,
      price / 100,
      quantity * price,
      random(3) > 0,
      `${STATES[random(4)]} ref ${random(2_000_000_000).toString(36)}`,
    ];
  }
}

const CENTS = HEADER.indexOf('cents');

const csvLine = (row) => row.map((value) => (value instanceof Date ? value.toISOString().slice(0, 10) : value)).join();

/** Saves orders.csv. Gives the count of its rows and the sum of their cents. */
export async function saveCsv(count) {
  let cents = 0;
  function* pieces() {
    let piece = `${HEADER}\n`;
    for (const row of orders(count)) {
      cents += row[CENTS];
      piece += `${csvLine(row)}\n`;
      if (piece.length < 1 << 16) continue;
      yield piece;
      piece = '';
    }
    yield piece;
  }
  await pipeline(pieces, createWriteStream(at('orders.csv')));
  return `${count},${cents}`;
}

/** The same for a workbook with the sheet Orders, whose texts are shared as Excel has them. */
export async function saveWorkbook(name, count) {
  const workbook = new ExcelJS.stream.xlsx.WorkbookWriter({
    filename: at(name),
    useStyles: true,
    useSharedStrings: true,
  });
  const sheet = workbook.addWorksheet('Orders');
  let cents = 0;
  sheet.addRow(HEADER).commit();
  for (const row of orders(count)) {
    sheet.addRow(row).commit();
    cents += row[CENTS];
  }
  await workbook.commit();
  return `${count},${cents}`;
}

/** Saves jobs.xlsx. A step is its name, its type and its other cells by their columns. */
export function saveJob(steps, variables = {}) {
  const workbook = new ExcelJS.Workbook();
  const columns = [...new Set(steps.flatMap(([, , cells]) => Object.keys(cells)))];
  const header = columns.map((name) => (/^(details|inside|job|depends_on)$/.test(name) ? name : `details.${name}`));
  workbook
    .addWorksheet('Steps')
    .addRows([
      ['step_name', 'step', ...header],
      ...steps.map(([name, type, cells]) => [name, type, ...columns.map((each) => cells[each])]),
    ]);
  workbook.addWorksheet('Variables').addRows([['step_name', 'details.var_value'], ...Object.entries(variables)]);
  return workbook.xlsx.writeFile(at('jobs.xlsx'));
}

/** The steps that print the count of the rows in `orders`, and the sum of their cents. */
export const PRINT_TOTAL = [
  ['total', 'sql', { code: 'select count(*) as n, sum(cents) as cents from ${step_orders}' }],
  ['print', 'log', { code: '${step_total.n},${step_total.cents}' }],
];
