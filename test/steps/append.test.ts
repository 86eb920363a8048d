import { gunzipSync, gzipSync } from 'node:zlib';
import { DuckDBInstance } from '@duckdb/node-api';
import { expect, test } from 'vitest';
import { deskWith, sql, step } from '../support/desk';
import { append, errorsOf, goingOn, logsOf, script, write } from '../support/steps';

const ROW = sql('row', "select 'é' as name, 1.234 as amount");
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
const latin1 = (text) => Buffer.from(text, 'latin1');
const nameOf = (file) => file.replace(/\W/g, '_');

/** Each case is what the file holds, what is expected, and any settings. */
async function appendTo(cases: Record<string, [string | Buffer, unknown, string?]>) {
  const entries = Object.entries(cases);
  const desk = await deskWith(
    goingOn([ROW, ...entries.map(([file, [, , settings]]) => append(nameOf(file), 'row', file, settings))]),
    Object.fromEntries(entries.map(([file, [before]]) => [file, before])),
  );
  return { desk, ended: await desk.run() };
}

test('rows are added as the file writes its own, and its bytes stay', async () => {
  const cases: Record<string, [string | Buffer, string | Buffer, string?]> = {
    'plain.csv': ['name,amount\na,1\n', 'é,1.234\n'],
    'tabs.tsv': ['name\tamount\n', 'é\t1.234\n'],
    'unended.csv': ['name,amount\r\na,1', '\r\né,1.234\r\n'],
    'old_mac.csv': ['name,amount\ra,1\r', 'é,1.234\r'],
    'wrapped.csv': ['name,amount,"two\nlines"\r\n', 'é,1.234,\r\n'],
    'reordered.csv': ['\ufeff" Amount ",note,NAME,name\n', '1.234,,é,\n'],
    'semicolons.csv': ['name;amount\na;1\n', 'é;1.234\n'],
    'commas.csv': ['name;amount\na;1,5\n', 'é;1,234\n'],
    'named.csv': ['sep=|\nname|amount\n', 'é|1.234\n'],
    'titled.csv': ['Sales report\n\nname,amount\na,1\n', 'é,1.234\n'],
    'empty.csv': ['', 'name,amount\né,1.234\n'],
    'marked.csv': ['\ufeff', 'name,amount\né,1.234\n'],
    'mark_once.csv': ['\ufeffname,amount\n', 'é,1.234\n', 'encoding: utf-8-bom'],
    'mark_wins.csv': ['\ufeffname,amount\n', 'é,1.234\n', 'encoding: windows-1252'],
    'western.csv': [latin1('name,amount\nü,1\n'), latin1('é,1.234\n'), 'encoding: windows-1252'],
    'little.csv': [utf16('name,amount\n'), utf16('é,1.234\n').subarray(2)],
    'big.csv': [utf16('name,amount\n').swap16(), utf16('é,1.234\n').swap16().subarray(2), 'encoding: utf-16'],
    'lines.jsonl': ['{"id":12345678901234567890}', '\n{"name":"é","amount":1.234}\n'],
  };
  const { desk, ended } = await appendTo(cases);
  expect(errorsOf(ended)).toEqual({});
  for (const [file, [before, added]] of Object.entries(cases)) {
    const expected = Buffer.concat([Buffer.from(before), Buffer.from(added)]);
    expect([file, desk.bytes(file).toString('latin1')]).toEqual([file, expected.toString('latin1')]);
  }
});

test('a JSON array and a compressed file take rows, and a closing total gets a warning', async () => {
  const added = '\n{"name":"é","amount":1.234}\n]\n';
  const { desk, ended } = await appendTo({
    'some.json': ['\ufeff[ {"id": 12345678901234567890} ]\n', undefined],
    'none.json': ['[ ]', undefined],
    'small.csv.gz': [gzipSync('amount,name\n1,a'), undefined],
    'total.csv': ['name,amount\na,1\nTotal,1\n', undefined],
  });
  expect(desk.text('some.json')).toBe(`\ufeff[ {"id": 12345678901234567890},${added}`);
  expect(desk.text('none.json')).toBe(`[${added}`);
  expect(gunzipSync(desk.bytes('small.csv.gz')).toString()).toBe('amount,name\n1,a\n1.234,é\n');
  expect(logsOf(ended).total_csv[0]).toContain('ends with a total or a note');
});

test('a file that the rows would spoil is left as it is', async () => {
  const cases: Record<string, [string | Buffer, string, string?]> = {
    'narrow.csv': ['name\na\n', 'the header of narrow.csv has no column "amount"'],
    'unclosed.csv': ['name,amount\n"a,1\n', 'row 2 of unclosed.csv has a quote'],
    'western.csv': [latin1('name,amount\nü,1\n'), 'line 2 of western.csv is not utf-8'],
    'lacking.csv': ['name,amount\n', 'row 1 of the result holds "é"', 'encoding: shift_jis'],
    'object.json': ['{"rows":[]}', 'not a JSON array of objects'],
    'two.json': ['[{}]\n[{}]', 'not a JSON array of objects'],
    'cut.jsonl': ['{"a":1}\n{"a":', 'the last line of cut.jsonl is not a whole JSON object'],
    'cut.csv.gz': [gzipSync('name,amount\n').subarray(0, 20), 'cut.csv.gz: it is cut short'],
    'text.parquet': ['name,amount\n', 'text.parquet is not a Parquet file'],
  };
  const { desk, ended } = await appendTo(cases);
  for (const [file, [before, error]] of Object.entries(cases))
    expect([errorsOf(ended)[nameOf(file)], desk.bytes(file)]).toEqual([
      expect.stringContaining(error),
      Buffer.from(before),
    ]);
});

test('a Parquet column keeps its type, unless the new values need another', async () => {
  const desk = await deskWith([
    sql(
      'old',
      "select 1::integer id, 2::bigint spare, {'a': 1} nested, 1.5 price, 12345 zip, date '2027-01-04' as day",
    ),
    script('new', "return { ID: 2, spare: null, nested: { a: 2 }, price: 0.125, zip: '00123', note: 'x' }"),
    write('start', 'old', 'all.parquet'),
    append('more', 'new', 'all.parquet'),
    append('fresh', 'old', 'fresh.parquet.gz'),
    append('again', 'old', 'fresh.parquet.gz'),
    step('back', 'read_file', { from: 'fresh.parquet.gz' }),
  ]);
  const ended = await desk.succeed();
  const connection = await (await DuckDBInstance.create()).connect();
  const file = await connection.runAndReadAll('from read_parquet($1)', [desk.path('all.parquet')]);
  expect(file.columnTypes().join(' ')).toBe('INTEGER BIGINT STRUCT("a" INTEGER) DECIMAL(21,3) VARCHAR DATE VARCHAR');
  expect(file.getRowsJson()).toEqual([
    [1, '2', { a: 1 }, '1.500', '12345', '2027-01-04', null],
    [2, null, { a: 2 }, '0.125', '00123', null, 'x'],
  ]);
  expect(logsOf(ended).more).toEqual([
    expect.stringContaining('"zip" of all.parquet changes from INTEGER to VARCHAR'),
    expect.stringContaining('gains the column "note"'),
    'added 1 row to all.parquet.',
  ]);
  expect(ended.steps.back.rows).toBe(2);
});

test('parallel rounds of two processes lose no row', async () => {
  const job = (name, start) =>
    [
      sql('numbers', `from range(${start}, ${start + 20})`),
      step('each', 'for_each', { from: '${step_numbers}', details: 'parallel: 4' }),
      sql('row', 'select {!row.range} as n', { inside: 'each' }),
      append('add', 'row', 'new/all.csv', '', { inside: 'each' }),
    ].map((each) => ({ job: name, ...each }));
  const desk = await deskWith([...job('one', 0), ...job('two', 20)]);
  await Promise.all([desk.succeed('--job', 'one'), desk.succeed('--job', 'two')]);
  const [header, ...lines] = desk.text('new/all.csv').trim().split('\n');
  expect([header, lines.map(Number).sort((a, b) => a - b)]).toEqual(['n', [...Array(40).keys()]]);
});
