import { gzipSync } from 'node:zlib';
import ExcelJS from 'exceljs';
import { test } from 'vitest';
import { expectReads, rows } from './read';

const names = (count) => Array.from({ length: count }, (_, at) => `c${at}`);
const json = (content, more = {}) => ({ name: 'in.json', content, ...more });
const lines = (content) => ({ name: 'in.jsonl', content });
const nested = (depth) => `[{"a":${'['.repeat(depth - 2)}"]\\"["${']'.repeat(depth - 2)}}]`;
const counted = { query: 'select count(*) from rows' };
const MEGA = 2 ** 20;

test('a file beyond a limit is refused by that limit, and one within it is read', () =>
  expectReads([
    [json(nested(100), counted), { rows: rows('1') }],
    [json(`\n${nested(101)}`), { error: /line 2 of .* nested over 100 levels/ }],
    [lines(`{"a":1}\n${'['.repeat(100_000)}`), { error: /line 2 of .* nested over 100 levels/ }],
    [`${names(5001)}\n`, { error: /over 5,000 columns/ }],
    [
      lines(
        names(5001)
          .map((name) => `{"${name}":1}`)
          .join('\n'),
      ),
      { error: /over 5,000 columns.*keys are ids/ },
    ],
    [`${names(1000)}\n${'1\n'.repeat(30_000)}`, { error: /rows or more of 1,000 columns, nearly all empty/ }],
    [`a,b\n1,${'x'.repeat(2_000_001)}\n`, { error: /row 2 of .* over 2 MB long/ }],
    [`a,b\n1,"x\n${'2,y\n'.repeat(600_000)}`, { error: /row 2 of .* never closed/ }],
    [{ content: `n\r\n${'1\r\n'.repeat(60)}n/a\r\n5\r\n`, ...counted }, { rows: rows('62') }],
  ]));

test('the limits on size hold', { tags: 'long' }, async () => {
  const book = new ExcelJS.Workbook();
  const sheet = book.addWorksheet('Data');
  for (const cell of ['XFD1', 'A1048576']) sheet.getCell(cell).value = 1;
  const bomb = Buffer.concat(Array(200).fill(gzipSync('1,2\n'.repeat(10 * MEGA))));
  const records = '{"a":1.5,"b":"some words"},\n'.repeat(200_000);
  await expectReads([
    ...['csv', 'jsonl', 'parquet'].map((format) => [
      { name: `in.${format}.gz`, content: bomb },
      { error: /unpacks to over 500 times its size/ },
    ]),
    [json(`["${'x'.repeat(17 * MEGA)}"]`), { error: /line 1 of .* text of over 16 MB/ }],
    [lines(`[${'1,'.repeat(33 * MEGA)}1]`), { error: /line 1 of .* over 64 MB long/ }],
    [`k,n\n${'a,1\nb,2\nSubtotal,3\n'.repeat(100_001)}`, { error: /100,000 subtotals or more/ }],
    ['\n'.repeat(3_000_000), { error: /over 2,000,000 blank rows/ }],
    [
      { name: 'in.xlsx', content: Buffer.from(await book.xlsx.writeBuffer()), details: 'header: no' },
      { error: /1,048,576 rows or more of 16,384 columns/ },
    ],
    [{ content: `a,b\n1,${' '.repeat(1_900_000)}x\n2,${'é'.repeat(1_900_000)}\n`, ...counted }, { rows: rows('2') }],
    [
      json(`[${records}null,{"a":2}]`, { query: 'select count(*), sum(a) from rows' }),
      { rows: rows('200002|300002.0') },
    ],
    [json(`[${records}`), { error: /is cut short/ }],
    [json(`[${records}{"a":}]`), { error: /line 200001 of .* is not valid JSON/ }],
  ]);
});
