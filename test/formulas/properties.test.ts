import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { sales, write } from '../workbooks/support/jobs';
import { Parts } from '../workbooks/support/parts';
import { deskWithBook, runOnMonday } from './support';

const seed = Number(process.env.SEED ?? 1);

/** What a write stores for these formulas, a row of them for each item. */
async function calculated(rows, sheets) {
  const Cases = [...rows, [{ f: 'INDIRECT("Out!A1")' }]];
  const desk = deskWithBook([write('out', sales(1), 'Out')], { ...sheets, Cases });
  expect(await runOnMonday(desk)).toEqual({});
  const stored = Map.groupBy(new Parts(desk.bytes('book.xlsx')).cellList('Cases'), ({ row }) => row);
  return rows.map((_, at) => stored.get(at + 1).map(({ value }) => value));
}

test('totals, ranks and lookups through an index equal a plain count, over ranges that start and end anywhere', async () => {
  const key = fc.constantFrom('a', 'A', 'b', 'é', 1, 2, 2.5);
  const Data = await fc.sample(fc.tuple(key, fc.integer({ min: -9, max: 9 })), { seed, numRuns: 200 });
  const queries = await fc.sample(
    fc.record({
      sought: key,
      top: fc.constantFrom(1, 2, 50),
      bottom: fc.integer({ min: 50, max: 300 }),
      least: fc.nat(5),
    }),
    { seed, numRuns: 300 },
  );
  const formulas = queries.map(({ sought, top, bottom, least }) => {
    const [keys, amounts, text] = [`Data!A${top}:A${bottom}`, `Data!B${top}:B${bottom}`, JSON.stringify(sought)];
    return [
      `SUMIFS(${amounts},${keys},${text},${amounts},">=${least}")`,
      `SUM(${amounts})`,
      `IFERROR(RANK(${least},${amounts}),0)`,
      `COUNTIF(${keys},${text})`,
      `SUMPRODUCT((${keys}<>${text})*1)`,
      `IFERROR(MATCH(${text},${keys},0),0)`,
      `IFERROR(_xlfn.XMATCH(${text},${keys},0,-1),0)`,
    ].map((f) => ({ f }));
  });
  const expected = queries.map(({ sought, top, bottom, least }) => {
    const rows = Data.slice(top - 1, bottom);
    const isFound = ([value]) => String(value).toLowerCase() === String(sought).toLowerCase();
    const found = rows.filter(isFound);
    const sum = found.reduce((total, [, amount]) => total + (amount >= least ? amount : 0), 0);
    const amounts = rows.map(([, amount]) => amount);
    const rank = amounts.includes(least) ? amounts.filter((amount) => amount > least).length + 1 : 0;
    return [
      sum,
      amounts.reduce((a, b) => a + b),
      rank,
      found.length,
      bottom - top + 1 - found.length,
      rows.findIndex(isFound) + 1,
      rows.findLastIndex(isFound) + 1,
    ];
  });
  expect(await calculated(formulas, { Data })).toEqual(expected);
});

test('a mutated formula gives a value or none, and never stops the others or the write', async () => {
  const sound = readFileSync(join(import.meta.dirname, 'cases.txt'), 'utf8').match(/(?<=^\{?)[^#{\n].*(?= ⇒)/gm);
  const pieces = fc.constantFrom(
    ...sound.flatMap((formula) => formula.split(/([(),])/)),
    '',
    '-1',
    '1E308',
    '{1,2;3,4}',
    '""',
  );
  const mutation = fc.tuple(fc.constantFrom(...sound), fc.nat(), pieces, fc.boolean());
  const mutants = (
    await fc.sample(mutation, { seed, numRuns: Number(process.env.MUTANTS ?? 1000), unbiased: true })
  ).map(([formula, at, piece, isArray], row) => {
    const parts = formula.split(/([(),])/);
    const f = parts.with(at % parts.length, piece).join('') || '0';
    return [{ f, with: isArray ? `t="array" ref="A${row + 1}"` : '' }];
  });
  const Data = {
    rows: [
      ['region', 'amount', 'day', 'units'],
      ['North', 10, 46391, 1],
      ['South', 2.5, 46418],
    ],
    tables: [{ name: 'Sales', ref: 'A1:D3' }],
  };
  const values = await calculated([...mutants, [{ f: '6*7' }]], { Data });
  expect(values.at(-1)).toEqual([42]);
});
