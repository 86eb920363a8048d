import { mkdirSync, writeFileSync } from 'node:fs';
import { inRounds, made, numbers, timeShapes } from '../shapes.js';
import { at } from '../timing.js';

const csv = (name, rows) => writeFileSync(at(name), `${rows.join('\n')}\n`);

const readCsv = ['rows', 'read_file', { from: 'in.csv' }];
const throughSheet = (details = '') => [
  ['sheet', 'write_sheet', { from: '${step_rows}', to: 'Data', details: `workbook: out.xlsx${details}` }],
  ['last', 'read_sheet', { from: 'Data', details: 'workbook: out.xlsx' }],
];
const throughFile = (name, details) => [
  ['file', 'write_file', { from: '${step_rows}', to: name, details }],
  ['last', 'read_file', { from: name, details }],
];

const KINDS = {
  'columns, from CSV through a sheet': [
    100,
    (count) => {
      csv('in.csv', [
        numbers(count).map((n) => `column ${n}`),
        ...numbers(100).map((row) => numbers(count).map((n) => row * n)),
      ]);
      return [[readCsv, ...throughSheet()], 100];
    },
  ],
  'sparse rows through a sheet': [
    20_000,
    (count) => [
      [
        made(['n', ...numbers(30).map((k) => `case when n % 30 = ${k} then n end as c${k}`)].join(), count),
        ...throughSheet(),
      ],
    ],
  ],
  'unique non-Latin texts through a sheet': [
    50_000,
    (count) => [[made(`n, '顧客 ' || md5(n::varchar) || ' Привет 😀' as name`, count), ...throughSheet()]],
  ],
  'rows upserted into a sheet': [
    20_000,
    (count) => [
      [
        ['old', 'sql', { code: `select n * 2 as n, 0 as v from range(${count / 2}) t(n)` }],
        ['first', 'write_sheet', { from: '${step_old}', to: 'Data', details: 'workbook: out.xlsx' }],
        made('n, n as v', count),
        ...throughSheet('\nmode: upsert\nkey: n'),
      ],
    ],
  ],
  'small files, stacked': [
    200,
    (count) => {
      mkdirSync(at('many'), { recursive: true });
      for (const n of numbers(count))
        csv(`many/${n}.csv`, ['id,day,amount', ...numbers(5).map((row) => `${n * 5 + row},2026-01-1${row},${n}.5`)]);
      return [[['last', 'read_file', { from: 'many/*.csv' }]], count * 5];
    },
  ],
  'rows through JSON': [
    50_000,
    (count) => [[made(`n, n / 8 as part, 'x' || n as name`, count), ...throughFile('out.json')]],
  ],
  'records inside one JSON object': [
    50_000,
    (count) => {
      const data = numbers(count).map((n) => ({ n, part: n / 8, name: `x${n}` }));
      writeFileSync(at('in.json'), JSON.stringify({ data }));
      return [[['last', 'read_file', { from: 'in.json', details: 'path: data' }]]];
    },
  ],
  'rows through gzipped CSV': [
    100_000,
    (count) => [[made(`n, n / 8 as part, 'x' || n as name`, count), ...throughFile('out.csv.gz')]],
  ],
  'rows through Shift JIS CSV': [
    100_000,
    (count) => [
      [made(`n, n / 8 as part, '顧客' || n as name`, count), ...throughFile('out.csv', 'encoding: shift_jis')],
    ],
  ],
  'CSV rows, with a subtotal every 100': [
    100_000,
    (count) => {
      const group = (n) => [...numbers(100).map((row) => `Shop ${n},${row}.5`), `Total Shop ${n},5000`];
      csv('in.csv', ['shop,amount', ...numbers(count / 100).flatMap(group)]);
      return [[['last', 'read_file', { from: 'in.csv' }]]];
    },
  ],
  'rows through Parquet': [500_000, (count) => [[made(`n, 'x' || n as name`, count), ...throughFile('out.parquet')]]],
  'rows through JavaScript': [
    20_000,
    (count) => [
      [
        made(`n, 'x' || n as name`, count),
        ['last', 'javascript', { code: 'return ${step_rows}.map((row) => ({ ...row, twice: row.n * 2 }))' }],
      ],
    ],
  ],
  'rows through SQLite': [
    50_000,
    (count) => [
      [
        made(`n, 'x' || n as name`, count),
        [
          'load',
          'write_table',
          { from: '${step_rows}', to: 'data', details: 'mode: replace', connection: 'sqlite:out.db' },
        ],
        ['last', 'sql', { code: 'select * from data', connection: 'sqlite:out.db' }],
      ],
    ],
  ],
  'rows checked': [
    500_000,
    (count) => [
      [
        made(`n, 'x' || n as name`, count),
        ['last', 'check', { from: '${step_rows}', details: 'unique: name\nnot_null: n' }],
      ],
    ],
  ],
  'small files, moved': [
    200,
    (count) => {
      mkdirSync(at('many'));
      for (const n of numbers(count)) csv(`many/${n}.csv`, [n]);
      return [[['last', 'move_file', { from: 'many/*.csv', to: 'made' }]]];
    },
  ],
  'rounds of a query': [1000, (count) => [inRounds(count, ['last', 'sql', { code: 'select {!row.n} as n' }])]],
  'rounds that each write a file': [
    100,
    (count) => [
      inRounds(
        count,
        ['part', 'sql', { code: 'select {!row.n} as n, * from range(20)' }],
        ['last', 'write_file', { from: '${step_part}', to: 'made/{!row.n}.csv' }],
      ),
      count * 20,
    ],
  ],
  'rounds that append to one file': [
    100,
    (count) => [
      inRounds(
        count,
        ['part', 'sql', { code: 'select {!row.n} as n, * from range(20)' }],
        ['last', 'write_file', { from: '${step_part}', to: 'made/all.csv', details: 'mode: append' }],
      ),
      count * 20,
    ],
  ],
  'rounds of while, with a counter': [
    1000,
    (count) => [
      [
        ['last', 'while', { code: `{!job.n} < ${count}`, details: 'max_rounds: 1000000' }],
        ['n', 'set_variable', { code: '{!job.n} + 1', inside: 'last' }],
      ],
      count,
      { n: 0 },
    ],
  ],
  'calls of another job': [
    50,
    (count) => [
      [
        ['one', 'sql', { code: 'select 1 as n', job: 'other' }],
        ...inRounds(
          count,
          ['call', 'run_job', { from: 'other' }],
          ['last', 'read_result', { from: 'other/one', depends_on: 'call' }],
        ).map(([name, type, cells]) => [name, type, { ...cells, job: 'main' }]),
      ],
    ],
  ],
};

export const growth = () => timeShapes('Other shapes of work', KINDS);
