import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readAll } from './read';

const RECORDS = [
  { id: 1, day: '2026-01-15', name: 'Müller, "A"', net: 1200.5, tags: ['x', { y: null }] },
  { id: 2, day: '2026-02-13', name: 'Li', net: -3e-2, tags: [] },
];
const SAMPLES = [
  [
    'in.csv',
    'Sales\r\n\r\nid,day,name,net\r\n1,13/01/2026,"Li, ""B""","1,200.50"\r\n2,14/01/2026,Al,(3.00)\r\nTotal,,,"1,197.50"\r\n',
  ],
  ['in.csv', 'sep=;\nk;Q1;;Q2;\n;a;b;a;b\nx;1,5;2 €;3%;4\ny;2,5;3 €;4%;5\nSubtotal;4,0;5 €;;9\nz;1;1 €;1%;1\n'],
  ['in.tsv', 'n\tm\n1\t9:30:00\n2.5\t1:05 PM\n3\t\n6.5\t\n'],
  ['in.json', JSON.stringify(RECORDS, null, 1)],
  ['in.jsonl', RECORDS.map((record) => JSON.stringify(record)).join('\n')],
];
const PIECES = [
  ...'",;\t\r\n\\{}[]:-.(*\' \0\ufeff',
  '',
  '1e999',
  '9'.repeat(40),
  'Total',
  '#N/A',
  '\\ud800',
  '\\u0000',
  'null',
];

const edit = fc.record({
  at: fc.nat(),
  cut: fc.nat(6),
  piece: fc.constantFrom(...PIECES),
  times: fc.constantFrom(1, 1, 1, 2, 90),
});

const mutant = fc
  .tuple(fc.constantFrom(...SAMPLES), fc.array(edit, { minLength: 1, maxLength: 4 }))
  .map(([[name, text], edits]) => ({
    name,
    content: edits.reduce((content, { at, cut, piece, times }) => {
      const start = at % (content.length + 1);
      return content.slice(0, start) + piece.repeat(times) + content.slice(start + cut);
    }, text),
    query: 'select count(*) from rows',
  }));

const { MUTANTS = 40, SEED = 1 } = process.env;

test('a damaged text file is read, or refused in one line that names it', {
  timeout: 60_000 + 200 * Number(MUTANTS),
}, async () => {
  const mutants = await fc.sample(mutant, { seed: Number(SEED), numRuns: Number(MUTANTS), unbiased: true });
  const results = await readAll(mutants);
  for (const [at, { error, rows }] of results.entries()) {
    const about = JSON.stringify(mutants[at].content);
    if (error) expect.soft(error, about).toMatch(new RegExp(`^(?!.*run-workbook-).*\\b${at}/${mutants[at].name}.*$`));
    else expect.soft(Number(rows[0][0]), about).toBeLessThanOrEqual(mutants[at].content.split(/[\r\n,]/).length);
  }
  expect(new Set(results.map(({ error }) => error === undefined)).size).toBe(2);
});
