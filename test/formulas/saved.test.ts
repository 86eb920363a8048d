import ExcelJS from 'exceljs';
import { expect, test } from 'vitest';
import { sales, saved, write } from '../workbooks/support/jobs';
import { part, STYLE, salesSheet } from '../workbooks/support/made-book';
import { Parts } from '../workbooks/support/parts';
import { cells, deskWithBook, MONDAY, runOnMonday, spilling, stored, valuesRead } from './support';

const valuesIn = (parts, sheet) =>
  Object.fromEntries(
    Object.entries(parts.cells(sheet)).map(([cell, value]) => [cell, value?.f === undefined ? value : value.v]),
  );

test('a write stores fresh values on the sheets that it outdates, none where it has none, and leaves other sheets alone', async () => {
  const share = stored('Sales[[#This Row],[amount]]/SUM(Sales[amount])');
  const desk = deskWithBook([write('out', sales(4), 'Report')], {
    Report: salesSheet({
      extra: [['share'], [share], [share]],
      below: [['Total', stored('SUBTOTAL(109,Sales[amount])', 3)]],
      table: { ref: 'A1:C4', with: 'totalsRowCount="1"', formulas: { share: share.f } },
    }),
    Sums: [
      [stored('Sales[[#Totals],[amount]]'), stored('A1>50'), stored('"<&>_x0041_"&A1'), stored('A1/0')],
      [stored('TODAY()'), stored('1+1'), stored('CUBEVALUE(A1)'), stored('C2+1')],
    ],
    Apart: [[stored('TODAY()'), { f: '1+1' }]],
  });
  const before = new Parts(desk.bytes('book.xlsx'));
  expect(await runOnMonday(desk)).toEqual({});
  const after = new Parts(desk.bytes('book.xlsx'));
  expect(valuesIn(after, 'Report')).toMatchObject({ C2: 0.1, C5: 0.4, B6: 100 });
  expect(valuesIn(after, 'Sums')).toEqual({
    ...{ A1: 100, B1: true, C1: '<&>_x005F_x0041_100', D1: '#DIV/0!' },
    ...{ A2: MONDAY, B2: 7, C2: undefined, D2: undefined },
  });
  expect(before.changedIn(after)).not.toContain(after.sheetPart('Apart'));
  expect(after.text(after.main)).toContain('fullCalcOnLoad="1"');
  const byExcelJs = await new ExcelJS.Workbook().xlsx.load(desk.bytes('book.xlsx'));
  expect(byExcelJs.getWorksheet('Sums').getCell('A1').result).toBe(100);
});

test('an array grows and shrinks with the table, and keeps no old value where it cannot be calculated', async () => {
  const Sums = {
    head: '<dimension ref="A1:E2"/>',
    rows: [
      [
        spilling('_xlfn._xlws.SORT(Sales[],2,-1)', 'A1:B2'),
        7,
        null,
        spilling('CUBEVALUE(Sales[amount])', 'D1:D2'),
        'mine',
      ],
      [{ v: 7, s: 2 }, 7, null, 7, 'too'],
    ],
  };
  const afterWriting = async (...counts) => {
    const writes = counts.map((count, at) => write(`out${at}`, sales(count), 'Report'));
    const desk = deskWithBook(writes, { Report: salesSheet(), Sums });
    expect(await runOnMonday(desk)).toEqual({});
    return saved(desk);
  };
  const others = { D1: undefined, E1: 'mine', E2: 'too' };
  const grown = await afterWriting(3);
  expect(valuesIn(grown, 'Sums')).toEqual({ A1: 'r3', B1: 30, A2: 'r2', B2: 20, A3: 'r1', B3: 10, ...others });
  expect(grown.text(grown.sheetPart('Sums'))).toMatch(/<dimension ref="A1:E3".*ref="A1:B3".*<c r="A2" s="2"/s);
  const shrunk = await afterWriting(3, 1);
  expect(valuesIn(shrunk, 'Sums')).toEqual({ A1: 'r1', B1: 10, ...others });
});

test("an array's new cells have their column's format, and it is stored whole or not at all", async () => {
  const Sums = {
    head: `<cols><col min="1" max="1" style="${STYLE.date}"/></cols>`,
    rows: [
      [
        spilling('Sales[amount]', 'A1:A2'),
        spilling('_xlfn.MAP(Sales[amount],_xlfn.LAMBDA(_xlpm.n,_xlfn._xlws.FILTER(1,_xlpm.n<20)))', 'B1'),
        spilling('"a"&CHAR(10)&Sales[region]', 'C1'),
      ],
      [{ ...stored(''), with: 'ca="1"' }],
    ],
  };
  const chain = part('calcChain', 'xl/calcChain.xml', 'calcChain', '<c r="A1" i="3" a="1"/><c r="A2"/>');
  const steps = [write('out', sales(3), 'Report'), cells('last', 'Sums!A3:C3')];
  const desk = deskWithBook(steps, { Report: salesSheet(), Sums }, { parts: [chain] });
  expect(await runOnMonday(desk)).toEqual({});
  expect(valuesRead(desk, 'last')).toEqual([expect.stringMatching(/^1900-01-/), '#CALC!', 'a\nr3']);
  const parts = saved(desk);
  expect(valuesIn(parts, 'Sums')).toMatchObject({ A3: 30, B1: undefined });
  expect(parts.text('[Content_Types].xml')).not.toContain('calcChain');
});

const CHARTS = 'xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart"';
const series = (range) =>
  `<c:numRef><c:f>${range}</c:f><c:numCache><c:formatCode>0%</c:formatCode><c:pt idx="0"><c:v>77</c:v></c:pt></c:numCache></c:numRef>`;

test("a chart loses its own copy of the values that a write outdates, and keeps the others'", async () => {
  const ranges = ['Report!$B$2:$B$3', 'Sums!$A$1', 'Sums!$B$1'];
  const chart = [
    'chart',
    'xl/charts/chart1.xml',
    `<c:chartSpace ${CHARTS}>${ranges.map(series).join('')}</c:chartSpace>`,
  ];
  const desk = deskWithBook([write('out', sales(3), 'Report')], {
    Report: salesSheet(),
    Sums: { rows: [[stored('SUM(Sales[amount])'), 77]], parts: [chart] },
  });
  expect(await runOnMonday(desk)).toEqual({});
  const emptied = (range) => series(range).replace(/<c:pt.*<\/c:pt>/, '');
  expect(new Parts(desk.bytes('book.xlsx')).text('xl/charts/chart1.xml')).toContain(
    emptied('Report!$B$2:$B$4') + emptied('Sums!$A$1') + series('Sums!$B$1'),
  );
});
