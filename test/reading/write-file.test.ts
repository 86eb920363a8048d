import { chmodSync, existsSync, readdirSync, statSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { deskWith, sql, step } from '../support/desk';
import { needsPosix } from '../support/posix';
import { inspect, resultOf } from './read';

const write = (name, from, to, details?) =>
  step(name, 'write_file', { from: `\${step_${from}}`, to, details, on_error: 'continue' });

/** Writes the result of the step `source` to each file, and expects to read the same back. */
async function expectRoundTrips(source, targets, files = {}) {
  const trips = targets.flatMap((to, index) => [
    write(`w${index}`, 'source', to),
    step(`r${index}`, 'read_file', { from: to }),
    ...inspect(`r${index}`),
  ]);
  const desk = await deskWith([...[source].flat(), ...inspect('source'), ...trips], files);
  desk.env = { TZ: 'Asia/Tokyo' };
  const ended = await desk.succeed();
  const { names, rows } = resultOf(desk, ended, 'source');
  targets.forEach((to, index) => {
    expect.soft(resultOf(desk, ended, `r${index}`), to).toMatchObject({ names, rows });
  });
  return rows;
}

const EXACT_FORMATS = ['o.csv', 'o.tsv', 'o.json', 'o.jsonl', 'o.parquet'];

test('every format gives back the values that were written', async () => {
  const common = `'00123' zip, '12345678901234567890' id, 'Zoë, "Z"' || chr(10) || '①' "full name", -0.10 amount,
    date '1975-05-11' as day, true paid, null::varchar nothing`;
  const exact = `1909198862420847982 big, 0.1::double + 0.2 sum, timestamp '2024-05-09 13:28:27.031153' as at,
    timestamptz '2024-05-09 13:28:27.031153+00' instant, time '01:02:03' as time`;
  await expectRoundTrips(sql('source', `select ${common}, ${exact}`), [
    ...EXACT_FORMATS,
    ...EXACT_FORMATS.map((name) => `new [1]/${name}.gz`),
  ]);
  await expectRoundTrips(sql('source', `select ${common.replace('-0.10', '-0.15')}`), ['o.xlsx']);
});

test('any text, number and moment survives being written and read', async () => {
  const piece = fc.constantFrom(
    '"',
    ',',
    ';',
    '\t',
    '|',
    '\n',
    '\r\n',
    '\r',
    ' ',
    '\\',
    "'",
    '#',
    'é',
    '😀',
    '1',
    'null',
  );
  const record = fc.record({
    text: fc.array(piece).map((pieces) => `t${pieces.join('')}`),
    whole: fc.option(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map(String)),
    money: fc.option(fc.bigInt(-(10n ** 20n), 10n ** 20n).map((whole) => `${whole}.0625`)),
    real: fc.option(fc.double({ noNaN: true, noDefaultInfinity: true }).map(String)),
    micros: fc.option(fc.bigInt(-(2n * 10n ** 15n), 4n * 10n ** 15n).map(String)),
  });
  const records = await fc.sample(record, { seed: 2027, numRuns: 300 });
  const code = `select text, whole::bigint whole, money::decimal(25,4) money, real::double as real,
    make_timestamp(micros::bigint) moment from (select unnest(from_json((select records from \${step_given}), '[{"text":"varchar",
    "whole":"varchar","money":"varchar","real":"varchar","micros":"varchar"}]'), recursive := true))`;
  const source = sql('source', code);
  const given = step('given', 'read_file', { from: 'given.json' });
  const rows = await expectRoundTrips([given, source], EXACT_FORMATS, { 'given.json': JSON.stringify({ records }) });
  expect(rows.map(([text, whole]) => [text, whole])).toEqual(records.map(({ text, whole }) => [text, whole]));
});

test('text files are written plainly, in the delimiter and encoding that are set', async () => {
  const desk = await deskWith([
    sql('a', `select 'é€' t, 1.50 n, {'x': [12345678901234567890.5]} nested`),
    sql('b', `select '①' t`),
    sql('c', 'select (-0.25)::decimal(2,2) part'),
    write('w0', 'c', 'c.jsonl'),
    write('w1', 'a', 'a.csv'),
    write('w2', 'a', 'a.txt', 'delimiter: semicolon\nencoding: windows-1252'),
    write('w3', 'a', 'a.json'),
    write('w4', 'b', 'b.dat.gz', 'format: jsonl'),
    write('w5', 'b', 'bom.csv', 'encoding: utf-8-bom'),
    write('w6', 'b', 'wide.csv', 'encoding: utf-16'),
    write('w7', 'b', 'jis.csv', 'encoding: shift_jis'),
  ]);
  await desk.succeed();
  expect(desk.text('a.csv')).toBe('t,n,nested\né€,1.50,"{""x"":[12345678901234567890.5]}"\n');
  expect(desk.bytes('a.txt').toString('latin1')).toMatch(/^t;n;nested\n\xe9\x80;1.50;/);
  expect(desk.text('a.json')).toBe('[\n{"t":"é€","n":1.50,"nested":{"x":[12345678901234567890.5]}}\n]\n');
  expect(String(gunzipSync(desk.bytes('b.dat.gz')))).toBe('{"t":"①"}\n');
  expect(desk.text('c.jsonl')).toBe('{"part":-0.25}\n');
  expect(desk.text('bom.csv')).toBe('\ufefft\n①\n');
  expect(desk.bytes('wide.csv').toString('utf16le')).toBe('\ufefft\n①\n');
  expect(desk.bytes('jis.csv').toString('latin1')).toBe('t\n\x87\x40\n');
});

test('in CSV alone, text that Excel would run gets an apostrophe; negative numbers do not', async () => {
  const desk = await deskWith([
    sql('a', `select unnest(['=1+1', '+81 3', '-x', '@a', '-5.5', '1-2']) "=t", -1 n`),
    write('w1', 'a', 'a.csv'),
    write('w2', 'a', 'a.json'),
  ]);
  await desk.succeed();
  expect(desk.text('a.csv')).toBe("'=t,n\n'=1+1,-1\n'+81 3,-1\n'-x,-1\n'@a,-1\n-5.5,-1\n1-2,-1\n");
  expect(JSON.parse(desk.text('a.json'))[0]).toEqual({ '=t': '=1+1', n: -1 });
});

test('an empty result wipes no rows unless if_empty says so', async () => {
  const old = 'a\n1\n';
  const desk = await deskWith(
    [
      sql('none', 'select 1 b where false'),
      write('unset', 'none', 'unset.csv'),
      write('keep', 'none', 'keep.csv', 'if_empty: keep'),
      write('clear', 'none', 'clear.csv', 'if_empty: clear'),
      write('fresh', 'none', 'fresh.json'),
      write('bare', 'none', 'bare.csv'),
      write('fail', 'none', 'fail.csv', 'if_empty: fail'),
    ],
    { 'unset.csv': old, 'keep.csv': old, 'clear.csv': old, 'bare.csv': 'a\n' },
  );
  const { run, steps } = await desk.run();
  expect(run.steps.filter(({ status }) => status !== 'success').map(({ name }) => name)).toEqual(['unset', 'fail']);
  expect(steps.unset.error).toMatch(/the result is empty, so unset.csv was left as it is.*if_empty/);
  expect(['unset.csv', 'keep.csv', 'clear.csv', 'bare.csv'].map((name) => desk.text(name))).toEqual([
    old,
    old,
    'b\n',
    'b\n',
  ]);
  expect(JSON.parse(desk.text('fresh.json'))).toEqual([]);
  expect(existsSync(desk.path('fail.csv'))).toBe(false);
});

test('a write that fails leaves the old file whole, and nothing beside it', async () => {
  const desk = await deskWith(
    [
      sql('a', `select if(i = 200000, 'é①', 'plain text') t from range(1, 200001) r(i)`),
      write('late', 'a', 'old.csv', 'encoding: windows-1252'),
      write('packed', 'a', 'new/deep/new.csv.gz', 'encoding: windows-1252'),
      write('ascii', 'a', 'ascii.csv', 'encoding: ascii'),
      write('folder', 'a', 'taken.csv'),
      write('own', 'a', 'book.xlsx'),
      write('zipped', 'a', 'out.xlsx.gz'),
    ],
    { 'old.csv': 'old\n', 'taken.csv/inner': '' },
  );
  const { steps } = await desk.run();
  expect(steps.late.error).toMatch(/^Steps!\w+3: step "late": row 200000 of the result holds "①"/);
  expect(steps.packed.error).toMatch(/row 200000 of the result holds "①"/);
  expect(steps.ascii.error).toMatch(/holds "é", which ascii does not have/);
  expect(steps.folder.error).toMatch(/taken.csv: it is a folder/);
  expect(steps.own.error).toMatch(/the very workbook/);
  expect(steps.zipped.error).toMatch(/compressed already/);
  expect(desk.text('old.csv')).toBe('old\n');
  expect(readdirSync(desk.folder).sort()).toEqual(['book.xlsx', 'old.csv', 'taken.csv']);
});

test('a replaced file keeps its permissions', async () => {
  needsPosix('modes');
  const desk = await deskWith([sql('a', 'select 1 n'), write('w', 'a', 'a.csv')], { 'a.csv': 'old\n' });
  chmodSync(desk.path('a.csv'), 0o640);
  await desk.succeed();
  expect([desk.text('a.csv'), statSync(desk.path('a.csv')).mode & 0o777]).toEqual(['n\n1\n', 0o640]);
});

test('Parquet files of different types are stacked with every value intact', async () => {
  const desk = await deskWith([
    sql('a', `select 1::int n, date '2026-01-15' as at, '007' code, [1, 2] list`),
    sql('b', `select 2.50 n, timestamp '2026-01-16 10:00:00.000001' as at, 8 code, [3] list`),
    write('wa', 'a', 'a.parquet'),
    write('wb', 'b', 'b.parquet'),
    step('both', 'read_file', { from: '*.parquet', depends_on: 'wa, wb' }),
    ...inspect('both'),
  ]);
  expect(resultOf(desk, await desk.succeed(), 'both')).toMatchObject({
    types: ['DECIMAL(19,1)', 'TIMESTAMP', 'VARCHAR', 'JSON'],
    rows: [
      ['1.0', '2026-01-15 00:00:00', '007', '[1,2]'],
      ['2.5', '2026-01-16 10:00:00.000001', '8', '[3]'],
    ],
  });
});

test('a long result keeps its order in every text format', async () => {
  const names = ['rows.csv', 'rows.jsonl', 'rows.json'];
  const desk = await deskWith([
    sql('all', "select 'n' || range as name, range % 5 as kind from range(260000)"),
    sql('rows', 'select name from ${step_all} where kind in (0, 1, 2, 3, 4, 9)'),
    ...names.map((name, at) => step(`write${at}`, 'write_file', { from: '${step_rows}', to: name })),
  ]);
  await desk.succeed();
  const firstOutOfPlace = (name) =>
    desk
      .text(name)
      .match(/n\d+/g)
      .findIndex((text, at) => text !== `n${at}`);
  expect(names.map(firstOutOfPlace)).toEqual([-1, -1, -1]);
});
