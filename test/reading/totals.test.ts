import { test } from 'vitest';
import { expectReads, logged, rows, xlsx } from './read';

const sum = (content, details?) => ({ content, details, query: 'select count(*), sum(n) from rows' });
const gives = (countAndSum, ...log) => ({ rows: rows(countAndSum), log: logged(...log) });
const book = async (...cells) => ({ name: 'in.xlsx', content: await xlsx(...cells) });

const CLOSING = /^info: .*closing "\w+( Total)?" row is left out/;
const SUMS = /^info: .* left out, as the sum of the rows above/;
const UNSURE = /^warning: .* is left out, as the sum .*total_row: drop if this is right/;

test('a row that looks like a total and adds up is left out, and one that only does one of these is not', async () => {
  const groups = Array.from({ length: 3000 }, (_, at) => `a,${at}.25\nb,1\nGroup ${at} Total,${at + 1}.25\n`);
  await expectReads([
    // Excel's Subtotal command, QuickBooks and SAP
    [sum('k,r,n\nE,a,1\nE,b,2\nE Total,,3\nW,c,4\nW Total,,4\nGrand Total,,7'), gives('3|7', CLOSING, SUMS)],
    [
      {
        ...(await book(
          ['Sales by Customer'],
          [],
          [null, 'Type', 'n'],
          ['Al'],
          [null, 'Invoice', 100],
          [null, 'Invoice', 50.5],
          ['Total for Al', null, 150.5],
          ['Bo'],
          [null, 'Invoice', 25],
          ['Total for Bo', null, 25],
          ['TOTAL', null, 175.5],
          ['Friday, Jan 30, 2026 10:00 AM - Accrual Basis'],
        )),
        details: 'fill_down: A',
        query: 'select A, sum(n) from rows group by A order by A',
      },
      { rows: rows('Al|150.5', 'Bo|25.0') },
    ],
    [
      'co\tacct\tn\n1\t40\t10,00\n1\t40\t1.020,00\n*\t40\t1.030,00\n1\t50\t5,00-\n*\t50\t5,00-\n**\t\t1.025,00',
      { types: ['BIGINT', 'BIGINT', 'DECIMAL(20,2)'], rows: rows('1|40|10.00', '1|40|1020.00', '1|50|-5.00') },
    ],
    [
      sum(
        'List\n------------\n|co|n        |\n|----------|\n|1 | 1.200,00-|\n|1 |   300,00 |\n|* |   900,00-|\n------------',
      ),
      { rows: rows('2|-900.00') },
    ],
    [sum('k,n\na,10\nb,20\nSubtotal,30\nVAT,6\nTotal,36'), gives('3|36', CLOSING, SUMS)],
    [sum('k,n\na,10\nb,20\nTotal,30\nAverage,15'), gives('2|30', CLOSING)],
    [sum('n,k\n10,a\n20,b\n30,Total'), gives('2|30', SUMS)],
    [sum('k,n\na,33.33\nb,33.33\nc,33.33\nSubtotal,100.00\nd,1'), gives('4|100.99', SUMS)],
    [sum(`k,n\n${groups.join('')}`), gives('6000|4502250.00', /"Group 0 Total" \(row 4 .*like 2,999 more rows/)],
    [sum('k,n\na,1\nb,2\nc,4\nTotal sales,7'), gives('3|7', UNSURE)],
    [sum('id,n\n1,10\n2,20\n,30'), gives('3|60', /^warning: the row with no label .*read as data/)],
    [sum('k,n\na,1\nb,2\nc,4\n,7'), gives('3|7', UNSURE)],
    [sum('k,n\na,1\nb,2\nc,4\n,7', 'total_row: drop'), gives('3|7', SUMS)],
    [sum('k,n\na,1\nb,2\nSubtotal,3\nc,4', 'total_row: keep'), gives('4|10')],
    [{ content: 'k,n\n1,1\n1,2\nSubtotal,3\nx,4', details: 'types: k integer' }, { error: /row 5 of .* holds "x"/ }],

    [sum('id,k,n\n1,Shell,10\n2,BP,25\n3,Total Energies,40'), gives('3|75')],
    [sum('k,n\nShop,1\nShop,1\nTotal Wine,2\nTotal Wine,9\nShop,5\nTotal Wine,8'), gives('6|26')],
    [{ content: 'rowid,n\n9,1\n8,2\nSubtotal,3\n1,4', details: 'fill_down: n' }, { rows: rows('9|1', '8|2', '1|4') }],
    [
      sum('k,n\nSales,1000\nOther,50\nTotal Income,1050\nProfit,650\nRent,100\nTotal Costs,100'),
      gives('6|2950', /^warning: "Total Income" .*read as data/),
    ],
    [sum('rowid,n\n5,1\n6,1\n7,1\n8,3'), gives('4|6')],
    [sum('k,n\nShell,10\nBP,20\nTotal Energies,30\nEni,5'), gives('4|65', /^warning: .*read as data.*total_row: drop/)],
    [sum('k,n\nShell,50\nTotal,50\nEni,5'), gives('3|105', /^warning: "Total" \(row 3 .*read as data/)],
    [sum('k,n\na,100\nb,200\nc,400\nAll shops,700'), gives('4|1400', /^warning: "All shops" .*total_row: drop/)],
    [sum('k,n\na,100\nb,200\nc,400\nAll shops,700', 'total_row: drop'), gives('3|700', SUMS)],
    [sum('k,n\na,1\nb,2\nSubtotal,9\nc,4'), gives('4|16', /^warning: "Subtotal" .*do not add up to it/)],
    [sum('k,n\na,10\nb,20\nTotal,45'), gives('2|30', CLOSING, /^warning: .*do not add up to the closing "Total"/)],
  ]);
});

test('an error value is named wherever it stands, and is never a number', async () => {
  const NA = { error: '#N/A' };
  const faulty = await book(['k', 'n'], ['a', 1], ['b', NA]);
  const named = /^warning: .*Data!B3 .* shows #N\/A/;
  await expectReads([
    [faulty, { rows: rows('a|1', 'b|#N/A'), log: logged(named) }],
    [{ ...faulty, details: 'header: no' }, { log: logged(named) }],
    [{ ...faulty, details: 'types: n text' }, { log: logged(named) }],
    [{ ...faulty, details: 'types: n decimal' }, { error: /Data!B3 .* holds "#N\/A".*empty_values: #N\/A/ }],
    [
      { ...faulty, details: 'empty_values: #N/A' },
      { types: ['VARCHAR', 'BIGINT'], rows: rows('a|1', 'b|∅'), log: [] },
    ],
    [
      { ...faulty, details: 'empty_values: n/a\nfill_down: n' },
      { rows: rows('a|1', 'b|#N/A'), log: logged(named) },
    ],
    [
      { files: { 'a.xlsx': await xlsx(['k', 'n'], ['c', 1.5]), 'b.xlsx': faulty.content } },
      { rows: rows('c|1.5', 'a|1', 'b|#N/A'), log: logged(named) },
    ],
    [await book(['k', 'n'], ['a', 1], ['Total', NA]), { log: logged(CLOSING, /^warning: row 3 .* holds #N\/A/) }],
    [await book(['k', 'n'], ['a', 1], ['Total', 1], [null, NA]), { log: logged(CLOSING, /^warning: row 4 .*#N\/A/) }],
    [await book([NA], ['k', 'n'], ['a', 1]), { log: logged(/header is row 2/, /^warning: .*above the header.*#N\/A/) }],
    [await book(['k', NA], ['a', 1]), { log: logged(/^warning: .*in the header, shows #N\/A/) }],
    ['k,n,m\na,1,3\nb,2,4\nSubtotal,3,#REF!\nc,4,5', { log: logged(SUMS, /^warning: .*row 4 .*#REF!/) }],
    ['k;n\na;1\nb;#NV\nc;#WERT!', { log: logged(/^warning: .*row 3 .* holds "#NV"/) }],
    ['k,n\na,1\nb,#######', { log: logged(/^warning: .*row 3 .* holds "#+"/) }],
    ['k,n\na,1\nTotal,1\n,500', { log: logged(CLOSING, /^warning: .*left out holds 500/) }],
  ]);
});
