import { readdirSync, readFileSync } from 'node:fs';
import ExcelJS from 'exceljs';
import { expect } from 'vitest';
import { sharedData, testWithSharedData } from '../support/shared-data';
import { readAll } from './read';

testWithSharedData("every sample CSV gives the text that Python's csv module reads", async () => {
  const samples = readdirSync(sharedData('csv'))
    .filter((name) => !name.endsWith('.json'))
    .map((name) => ({ name, ...JSON.parse(readFileSync(sharedData('csv', `${name}.json`), 'utf8')) }));
  const results = await readAll(
    samples.map(({ name, encoding, rows: [header] }) => ({
      from: sharedData('csv', name),
      details: `types: ${header.map((column) => `${column} text`)}${encoding === 'latin-1' ? '\nencoding: latin-1' : ''}`,
    })),
  );
  expect(samples.length).toBeGreaterThan(10);
  samples.forEach(({ name, rows: [names, ...body] }, index) => {
    const rows = body.map((row) => names.map((_, column) => row[column] || null));
    expect.soft(results[index], name).toMatchObject({ names, rows });
  });
});

testWithSharedData("every sample JSON gives the values of csvkit's conversion", async () => {
  // csvkit writes 4:14:00, and "" for a missing number, so both sides are told these types.
  const details = 'types: float decimal, boolean boolean, time time, integer integer';
  const [json, csv, lines, linesAsCsv] = await readAll([
    { from: sharedData('json', 'csvkit__testjson.json'), details },
    { from: sharedData('json', 'csvkit__testjson_converted.csv'), details },
    { from: sharedData('json', 'csvkit__testjson_multiline.json') },
    { from: sharedData('json', 'csvkit__testjson_multiline_converted.csv') },
  ]);
  expect(json.types).toEqual(['VARCHAR', 'DECIMAL(20,2)', 'TIMESTAMP', 'BOOLEAN', 'TIME', 'DATE', 'BIGINT']);
  expect(json).toEqual(csv);
  expect(lines.rows).toHaveLength(2);
  expect(lines).toEqual(linesAsCsv);
});

testWithSharedData('every table of the Chinook store gives the values that ExcelJS parses from it', async () => {
  const names = readdirSync(sharedData('chinook')).filter((name) => name.endsWith('.csv'));
  const results = await readAll(names.map((name) => ({ from: sharedData('chinook', name) })));
  for (const [at, name] of names.entries()) {
    const sheet = await new ExcelJS.Workbook().csv.readFile(sharedData('chinook', name), { map: (text) => text });
    const [header, ...body] = sheet
      .getSheetValues()
      .slice(1)
      .map((row) => row.slice(1));
    const rows = body.map((row) => header.map((_, column) => row[column] || null));
    expect.soft(results[at], name).toMatchObject({ names: header, rows });
    expect
      .soft(
        results[at].log.filter((line) => line.startsWith('warning')),
        name,
      )
      .toEqual([]);
  }
  expect(results.flatMap(({ rows }) => rows)).toHaveLength(15_607);
});

testWithSharedData('the sample workbooks on which other programs differ are empty, or invent no date', async () => {
  const all = readdirSync(sharedData('xlsx'));
  const names = all.filter((name) => /^(?!.*_pass).*\.xls[xm]$/.test(name) && !all.includes(`${name}.json`));
  const results = await readAll(names.map((name) => ({ from: sharedData('xlsx', name), details: 'header: no' })));
  const empty = expect.stringContaining('has no sheet with data');
  const found = results.map(({ error, rows }, at) => [names[at], error ?? rows.map(([first]) => first)]);
  expect(Object.fromEntries(found)).toEqual({
    // The last is a duration of 255 hours, in days.
    'calamine__date_1904.xlsx': ['2021-01-01', '2021-01-02', '10.6320601851852'],
    'exceljs__test-issue-1842.xlsx': empty,
    'oxdata__charts.xlsx': empty,
    'oxdata__macro2.xlsm': empty,
    'poi__WithDrawing.xlsx': empty,
    // Excel's 29 February 1900 never was, so it stays a number.
    'readxl__dates-leap-year-1900-xlsx.xlsx': [
      'dttm',
      ...['1900-01-01', '1900-01-02', '1900-02-28'].map((day) => `${day} 08:00:00`),
      '60.333333333333336',
      ...['1900-03-01', '1903-12-31', '1904-01-01'].map((day) => `${day} 08:00:00`),
    ],
  });
});
