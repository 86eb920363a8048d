import { describe, expect, test } from 'vitest';
import { planSetup } from '../../src/examples';
import { applyEdit, saveStep, saveVariable, stepRows } from '../../src/model/edits';
import { newWorkbook } from '../../src/xlsx/new-workbook';
import { Desk } from '../support/desk';
import { needsPosix } from '../support/posix';
import { madeBook, STRICT, STYLE } from '../workbooks/support/made-book';
import { all, withParts } from '../workbooks/support/parts';
import { fileWith } from './files';
import { renameStep, renameVariable } from './grids';

const SHEET = 'xl/worksheets/sheet1.xml';
const STEPS = [
  ['job', 'step_name', 'step', 'details.code'],
  ['main', 'a', 'sql', 'select 1'],
  [null, 'b', 'sql', 'from ${step_a}'],
];
const VARIABLES = [
  ['step_name', 'details.var_value'],
  ['x', 1],
];

const draft = (code, columns = {}) => ({ name: 'c', type: 'sql', settings: { code }, columns });
const add = (columns?) => (grids) => saveStep(grids, 'main', undefined, draft('select 2', columns));
const rename = (grids) => renameStep(grids, 'main', 'a', 'first');
const setValue = (text) => (grids) => saveVariable(grids, 'Variables!A2', { 'details.var_value': text });
const steps = (more = {}) => fileWith(madeBook({ Steps: { rows: STEPS, ...more } }));
const starter = async () =>
  fileWith(await newWorkbook(planSetup([], 'book', { kind: 'example', name: 'starter' }).edit.newSheets));

describe('cells', () => {
  test.each([{}, { namespaces: STRICT, prefix: 'x' }])(
    'the file reads as planned, and only one part changes',
    async (kind) => {
      const file = fileWith(madeBook({ Steps: [...STEPS, ['# end']], Variables: VARIABLES }, kind));
      const grids = await file.workbooks.grids();
      expect(file.before.changedIn(await file.save(rename))).toEqual([SHEET]);
      expect(await file.workbooks.grids()).toEqual(applyEdit(grids, rename(grids)));
    },
  );

  test('rows and cells that carry no address keep their places', async () => {
    const rows = STEPS.map((row) => row.map((cell) => cell ?? 'main'));
    const bytes = madeBook({ Steps: [...rows, ['# end']] });
    const file = fileWith(withParts(bytes, { [SHEET]: (xml) => xml.replace(/ r="\w+"/g, '') }));
    expect((await file.save(rename)).cells('Steps')).toMatchObject({
      B2: 'first',
      D3: 'from ${step_first}',
      A4: '# end',
    });
  });

  test('text stays text, and numbers and booleans keep their types', async () => {
    const file = fileWith(madeBook({ Steps: STEPS, Variables: VARIABLES }));
    for (const value of ['=1+1', '007', ' <a> & "b"\n\tc ', '_x0041_\u0001\r', 0.1, true]) {
      expect((await file.save(setValue(String(value)))).cells('Variables').B2).toBe(value);
      await file.save(setValue(''));
    }
    await file.save(setValue('a\n\tb'));
    expect(await file.desk.cells('Variables')).toEqual([VARIABLES[0], ['x', 'a\n\tb']]);
  });

  test('a number does not take the date format of the row above', async () => {
    const file = fileWith(
      madeBook({ Steps: STEPS, Variables: [VARIABLES[0], ['since', { v: 46000, s: STYLE.date }]] }),
    );
    await file.save((grids) => saveVariable(grids, undefined, { step_name: 'n', 'details.var_value': '5' }));
    const variables = (await file.workbooks.grids()).find(({ name }) => name === 'Variables');
    expect(variables.rows.get(3).get(2)).toEqual({ type: 'number', text: '5' });
  });

  test('formulas that depend on a changed cell get fresh values', async () => {
    const Sums = [
      [
        { f: 'Variables!B2*2', v: 2 },
        { f: 'A1+1', v: 3 },
        { f: 'Variables!A2', v: 'x' },
      ],
    ];
    const Variables = [VARIABLES[0], ['x', 1, { f: 'B2', v: 1 }]];
    const after = await fileWith(madeBook({ Steps: STEPS, Variables, Sums })).save(setValue('7'));
    expect(Object.values(after.cells('Sums')).map(({ v }) => v)).toEqual([14, 15, 'x']);
    expect(after.cells('Variables')).toMatchObject({ B2: 7, C2: { f: 'B2', v: 7 } });
    expect(after.text(after.main)).toContain('fullCalcOnLoad="1"');
  });
});

describe('styles', () => {
  test("a changed cell keeps its style and its row grows; a new row takes its columns' styles", async () => {
    const file = await starter();
    const old = (await file.desk.open()).getWorksheet('Steps');
    await file.save((grids) =>
      saveStep(grids, 'sales', 4, { ...stepRows(grids)[2].draft, settings: { code: 'x\n'.repeat(20) } }),
    );
    await file.save((grids) => saveStep(grids, 'sales', undefined, draft('select 1,\n2,\n3')));
    const sheet = (await file.desk.open()).getWorksheet('Steps');
    for (const cell of ['F4', 'F6']) expect(sheet.getCell(cell).style).toEqual(old.getCell('F4').style);
    expect(sheet.getRow(4).height).toBeGreaterThan(2 * old.getRow(4).height);
    expect(sheet.getRow(6).height).toBeGreaterThan(40);
  });

  test('where the column has no style, a new row takes that of the row above, but never that of the header', async () => {
    const styled = (row) => row.map((v) => ({ v: v ?? 'main', s: STYLE.percent }));
    const lastStyle = async (rows) => (await steps({ rows }).save(add())).cellList('Steps').at(-1).style;
    expect(await lastStyle([STEPS[0], styled(STEPS[1])])).toBe(STYLE.percent);
    expect(await lastStyle([styled(STEPS[0])])).toBe(0);
  });

  test('a new column has a header like the others, and is formatted as Text', async () => {
    const file = await starter();
    await file.save((grids) => saveStep(grids, 'sales', undefined, draft('select 2', { timeout: '5m' })));
    const sheet = (await file.desk.open()).getWorksheet('Steps');
    expect(sheet.getCell('J1')).toMatchObject({ value: 'timeout', style: sheet.getCell('I1').style });
    expect([sheet.getCell('J6').numFmt, sheet.getColumn('J').numFmt]).toEqual(['@', '@']);
  });
});

describe('a table that covers the definitions', () => {
  const tables = [{ name: 'Defs', ref: 'A1:D3' }];

  test('takes in a new row and a new column, with its drop-downs and the formulas that count it', async () => {
    const tail = '<dataValidations count="1"><dataValidation type="list" sqref="C2:C3"/></dataValidations>';
    const file = fileWith(madeBook({ Steps: { rows: STEPS, tables, tail }, Sums: [[{ f: 'ROWS(Defs[])', v: 2 }]] }));
    const after = await file.save(add({ timeout: '5m' }));
    expect(after.tables).toEqual({ Defs: 'A1:E4' });
    expect(all(after.xml(SHEET), 'dataValidation')[0].getAttribute('sqref')).toBe('C2:C4');
    expect(after.cells('Sums').A1.v).toBe(3);
  });

  test("a table of the user's beside them stays as it is", async () => {
    const rows = [[...STEPS[0], 'owner'], [...STEPS[1], 'Ann'], STEPS[2]];
    const after = await steps({ rows, tables: [{ name: 'Owners', ref: 'E1:E3' }] }).save(add({ timeout: '5m' }));
    expect(after.tables).toEqual({ Owners: 'E1:E3' });
  });

  test("has its column renamed with the header, unless a formula uses the column's name", async () => {
    const Schedules = {
      rows: [
        ['job', 'when', 'var.x'],
        ['main', 'daily 02:00', 5],
      ],
      tables: [{ name: 'Times', ref: 'A1:C2' }],
    };
    const book = (Sums) => fileWith(madeBook({ Steps: STEPS, Variables: VARIABLES, Schedules, Sums }));
    const plan = (grids) => renameVariable(grids, { job: undefined, scope: 'job', name: 'x' }, 'y');
    expect((await book([]).save(plan)).text('xl/tables/table1.xml')).toContain('name="var.y"');
    expect(await book([[{ f: 'SUM(Times[var.x])', v: 5 }]]).refusal(plan)).toMatch(/^Schedules!C1 .* Sums!A1 uses/);
  });

  test('is left alone if a query fills it', async () => {
    const file = steps({ tables: [{ ...tables[0], with: 'tableType="queryTable"' }] });
    expect(await file.refusal(rename)).toMatch(/^Steps!B2 .* Power Query/);
  });
});

describe('refusals', () => {
  test('a protected sheet takes changes only in unlocked cells', async () => {
    const desk = new Desk();
    const adjust = (workbook) => {
      workbook.getWorksheet('Variables').getCell('B2').protection = { locked: false };
      workbook.eachSheet((sheet) => void sheet.protect());
    };
    await desk.book({ Steps: STEPS, Variables: VARIABLES }, { adjust });
    const file = fileWith(desk.bytes(), { desk });
    expect(await file.refusal(rename)).toMatch(/^Steps!B2 .* is protected/);
    expect((await file.save(setValue('2'))).cells('Variables').B2).toBe(2);
  });

  test('a formula that shows nothing, and a cell hidden by a merge, are not written to', async () => {
    const withBlank = steps({ rows: [...STEPS, [null, null, null, { f: '""', v: '' }]] });
    expect(await withBlank.refusal(add())).toMatch(/^Steps!D4 holds a formula/);
    const merged = steps({ tail: '<mergeCells><mergeCell ref="A2:A9"/></mergeCells>' });
    expect(await merged.refusal(add())).toMatch(/^Steps!A4 is hidden in the merged cells A2:A9/);
  });
});

describe('saving', () => {
  const savedMeanwhile = (sheets) =>
    fileWith(madeBook({ Steps: STEPS }), { whileSaving: (desk) => desk.write('book.xlsx', madeBook(sheets)) });

  test('each save keeps the version before it, and an empty edit saves nothing', async () => {
    const file = steps();
    const versions = [];
    for (const plan of [rename, add()]) {
      versions.push(file.desk.bytes());
      await file.save(plan);
    }
    await file.save(() => ({ newSheets: [], cells: [] }));
    expect(file.kept).toEqual(versions);
  });

  test('it is refused while Excel has the file open', async () => {
    needsPosix('owner files');
    const file = steps();
    file.desk.write('~$book.xlsx', '');
    expect(await file.refusal(rename)).toMatch(/^book.xlsx is open/);
  });

  test('what someone saves meanwhile is kept, and stops the edit if it is in the same cell', async () => {
    const after = await savedMeanwhile({ Steps: STEPS, Notes: [['mine']] }).save(rename);
    expect([after.cells('Steps').B2, after.cells('Notes')]).toEqual(['first', { A1: 'mine' }]);
    const file = savedMeanwhile({ Steps: [STEPS[0], ['main', 'theirs', 'sql']] });
    await expect(file.save(rename)).rejects.toThrow('Steps!B2 has changed meanwhile');
    expect((await file.desk.cells('Steps'))[1][1]).toBe('theirs');
  });
});
