import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { sql, step } from '../support/desk';
import { expectRefusals, read, rowsRead, runJob, sales, saved, write } from './support/jobs';
import { madeBook, STYLE, salesSheet } from './support/made-book';
import { Parts, unescaped } from './support/parts';

/** SQL for any text, spelled so that the Steps sheet cannot alter it. */
const text = (value) => `decode(unhex('${Buffer.from(value).toString('hex')}'))`;

async function roundTrip(query, env = {}) {
  const { desk, errors } = await runJob([write('out', query, 'Data'), read('back', 'Data')], {}, env);
  expect(errors).toEqual({});
  return { desk, cells: saved(desk).cells('Data'), rows: rowsRead(desk, 'back') };
}

test('text stays text, whatever it looks like', async () => {
  const texts = [
    ...['=1+1', '=AVERAGE(A:B)', '+81 3 1234', '1-2', '00123', '12345678901234567890', "'quoted", '#N/A', 'TRUE'],
    ...[' padded ', 'a\nb', 'a\r\nb', 'a\tb', '\0\x01\x1f\x7f\x85\u2028\uffff', '<b>&amp;</b>]]>', '日本語😀'],
    ...['_x0041_', '_x005F_', '_x0041_x0042_x0043_x0044_', '_x0041\x01', 'x'.repeat(32_767)],
  ];
  const listed = texts.map((each) => (each.length > 99 ? `repeat('x', ${each.length})` : text(each)));
  const { cells, rows } = await roundTrip(`select unnest([${listed}]) as said`);
  expect(rows.map(({ said }) => said)).toEqual(texts);
  expect(Object.values(cells).slice(1)).toEqual(texts);
});

test('any column name heads its column, rowid too', async () => {
  const names = [
    'rowid',
    'row',
    'number',
    'position',
    'c0',
    'a "b" & <c>',
    'two\nlines',
    "it's [#1]",
    '_x0041_',
    '2026',
    `${'y'.repeat(253)}\nz`,
  ];
  const columns = names.map(
    (name, at) => `${at + 100} - n as "${name.replaceAll('"', '""').replace('_x', '_x005F_x')}"`,
  );
  const { cells } = await roundTrip(`select ${columns} from range(2) t(n)`);
  expect(Object.values(cells)).toEqual([...names, ...names.map((_, at) => at + 100), ...names.map((_, at) => at + 99)]);
});

test('numbers are numbers, and ids too long for Excel are text', async () => {
  const { cells, rows } = await roundTrip(
    `select 999999999999999 as fits, 1000000000000001 as id, 12345678901234567890123::hugeint as huge, 0.1 + 0.2 as exact,
     1 / 3 as third, -1e-300 as tiny, 0.1::float as single, false as flag, null::integer as nothing, [1, 2] as list`,
  );
  const values = [999999999999999, '1000000000000001', '12345678901234567890123', 0.3, 1 / 3, -1e-300, 0.1, false];
  expect(Object.values(cells).slice(10)).toEqual([...values, '[1,2]']);
  expect(Object.values(rows[0])).toEqual([...values, null, '[1,2]']);
});

test('a decimal whose whole part is too long for Excel is text', async () => {
  const { cells, rows } = await roundTrip('select 1234567890123456789.25 as amount');
  expect(cells.A2).toBe('1234567890123456789.25');
  expect(rows).toEqual([{ amount: '1234567890123456789.25' }]);
});

test('dates keep their day in any zone, times are cut to the millisecond, and an instant is local time', async () => {
  const { cells, rows } = await roundTrip(
    `select date '2021-08-23' as day, timestamp '2026-12-31 23:59:59.999999' as last, time '08:30:00.25' as at,
     timestamptz '2026-01-01 20:00:00+00' as instant`,
    { TZ: 'Asia/Shanghai' },
  );
  expect(cells.A2).toBe(44431);
  expect(rows).toEqual([
    { day: '2021-08-23', last: '2026-12-31T23:59:59.999', at: '08:30:00.25', instant: '2026-01-02T04:00:00' },
  ]);
});

test('a date that Excel cannot number goes in as text, and reads back as the same day', async () => {
  const days = ['1899-12-31', '1900-01-01', '1900-02-28', '1900-03-01', '9999-12-31', '1066-10-14'];
  const { cells, rows } = await roundTrip(`select unnest([${days.map((day) => `date '${day}'`)}]) as day`);
  expect(Object.values(cells).slice(1)).toEqual(['1899-12-31', 1, 59, 61, 2958465, '1066-10-14']);
  expect(rows.map(({ day }) => day)).toEqual(days);
});

test.each(['1', 'true'])(
  'with date1904="%s", the serial 42004 is 2019-01-01 on reading and on writing',
  async (flag) => {
    const workbook = 'mac.xlsx';
    const { desk, errors } = await runJob(
      [
        read('old', 'Old', { workbook }),
        write('out', "select unnest([date '2019-01-01', date '1903-12-31']) as day", 'New', { workbook }),
      ],
      {
        [workbook]: madeBook(
          { Old: [['day'], [{ v: 42004, s: STYLE.date }]] },
          { head: `<workbookPr date1904="${flag}"/>` },
        ),
      },
    );
    expect(errors).toEqual({});
    expect(rowsRead(desk, 'old')).toEqual([{ day: '2019-01-01' }]);
    expect(saved(desk, workbook).cells('New')).toEqual({ A1: 'day', A2: 42004, A3: '1903-12-31' });
  },
);

test('what a sheet cannot hold is an error, never a cut', () => {
  const bytes = madeBook({ Report: salesSheet() });
  return expectRefusals({
    long: [
      bytes,
      'row 2 of column "said" is longer than the 32,767',
      "select unnest(['a', repeat('x', 32768)]) as said",
    ],
    emoji: [bytes, 'row 1 of column "said" is longer than the 32,767', "select repeat('😀', 16384) as said"],
    many: [bytes, 'the result has 1,048,576 rows', 'from range(1048576)'],
    infinite: [bytes, 'row 2 of column "x" is infinite', "select unnest([1, 'inf'::double]) as x"],
    name: [bytes, 'is longer than a table allows', `select 1 as ${'x'.repeat(256)}`],
    twins: [bytes, '"é" and "É" have the same name', 'select 1 as "é", 2 as "É"'],
  });
});

test('a sheet is filled to its last row', async () => {
  const { desk, errors } = await runJob([
    write('full', 'select n from range(1048575) t(n)', 'Data', { workbook: 'out.xlsx' }),
    read('last', 'Data!A1048575:A1048576', { workbook: 'out.xlsx', header: 'no' }),
  ]);
  expect(errors).toEqual({});
  expect(rowsRead(desk, 'last')).toEqual([{ A: 1048573 }, { A: 1048574 }]);
});

test('a table of several slices and chunks is refreshed whole and in order, between the cells beside it', {
  tags: 'long',
}, async () => {
  const workbook = 'out.xlsx';
  const beside = Array.from({ length: 30_000 }, (_, at) => [null, null, null, null, null, null, at]);
  const query = (count) => sales(count, "region, amount, 'é<' || n as note, 5 - n as rowid, n");
  const { desk, errors } = await runJob(
    [
      write('first', query(110_000), 'Report', { workbook }),
      write('second', query(60_000), 'Report', { workbook }),
      step('back', 'read_sheet', { from: 'Report!A:E', 'details.workbook': workbook }),
      step('side', 'read_sheet', { from: 'Report!G4:G', 'details.workbook': workbook, 'details.header': 'no' }),
      sql(
        'compared',
        `select count(*) as rows, count(*) filter (a is distinct from b) as different,
           (select count(*) from (select G, row_number() over () as n from \${step_side}) where G = n - 1) as beside
         from \${step_back} a positional join \${step_second_rows} b`,
      ),
    ],
    { [workbook]: madeBook({ Report: salesSheet({ below: beside }) }) },
  );
  expect(errors).toEqual({});
  expect(await desk.rows('compared')).toEqual([{ rows: 60_000, different: 0, beside: 30_000 }]);
  expect(new Parts(desk.bytes(workbook)).text('xl/worksheets/sheet1.xml')).not.toContain('\n\n');
});

const iso = (date) => date.toISOString().replace(/\.?0*Z$/, '');
const moments = fc.date({ min: new Date('1900-03-01Z'), max: new Date('9999-12-31Z'), noInvalidDate: true });
const pieces = fc.oneof(
  fc.string({ unit: 'binary', minLength: 1, maxLength: 3 }),
  fc.constantFrom('_x000A_', '_x', '<', '&', ' ', '\n', '=', '0'),
);

/** For each type: its values, their SQL, and how we read them back. */
const TYPES = {
  varchar: [fc.array(pieces, { minLength: 1, maxLength: 5 }).map((each) => each.join('')), text],
  bigint: [fc.integer({ min: 1 - 1e15, max: 1e15 - 1 }), String],
  double: [fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0), (value) => `'${value}'`],
  'decimal(15,2)': [fc.integer({ min: -1e14, max: 1e14 }).map((cents) => cents / 100), (value) => `'${value}'`],
  boolean: [fc.boolean(), String],
  date: [
    moments.map((date) => new Date(date.toISOString().slice(0, 10))),
    (date) => `'${iso(date).slice(0, 10)}'`,
    (date) => iso(date).slice(0, 10),
  ],
  timestamp: [moments, (date) => `'${iso(date)}'`, iso],
};

const tables = fc.array(fc.constantFrom(...Object.keys(TYPES)), { minLength: 1, maxLength: 6 }).chain((types) =>
  fc.record({
    types: fc.constant(types),
    rows: fc.array(fc.tuple(...types.map((type) => fc.option(TYPES[type][0]))), { minLength: 1, maxLength: 10 }),
  }),
);

function queryOf({ types, rows }) {
  const literal = (value, at) => `${value === null ? 'null' : TYPES[types[at]][1](value)}::${types[at]}`;
  return `from (values ${rows.map((row, id) => `(${id}, ${row.map(literal)})`)}) t(id, ${types.map((_, at) => `v${at}`)})`;
}

/** ExcelJS undoes the format's _xHHHH_ escapes in shared strings, but not in inline ones such as ours. */
const valueByExcelJs = ({ value }) => (typeof value === 'string' ? unescaped(value) : value);

test('any table that is written reads back equal, by us and by ExcelJS', () =>
  fc.assert(
    fc.property(fc.array(tables, { minLength: 15, maxLength: 15 }), async (batch) => {
      const workbook = 'out.xlsx';
      const { desk, errors } = await runJob(
        batch.map((table, at) => [
          write(`w${at}`, queryOf(table), `Data${at}`, { workbook }),
          read(`r${at}`, `Data${at}`, { workbook }),
        ]),
      );
      expect(errors).toEqual({});
      saved(desk, workbook);
      const theirs = await desk.open(workbook);
      for (const [at, { types, rows }] of batch.entries()) {
        const ours = rows.map((row, id) => [
          id,
          ...row.map((value, column) => (value instanceof Date ? TYPES[types[column]][2](value) : value)),
        ]);
        expect(rowsRead(desk, `r${at}`).map(Object.values)).toEqual(ours);
        const sheet = theirs.getWorksheet(`Data${at}`);
        expect(
          rows.map((row, id) => row.map((_, column) => valueByExcelJs(sheet.getCell(id + 2, column + 2)))),
        ).toEqual(rows);
      }
    }),
    { seed: 2027, numRuns: 3, endOnFailure: true },
  ));
