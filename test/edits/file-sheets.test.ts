import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { planSetup } from '../../src/examples';
import { applyEdit, saveJob } from '../../src/model/edits';
import { newWorkbook } from '../../src/xlsx/new-workbook';
import { Desk } from '../support/desk';
import { sharedData, testWithSharedData } from '../support/shared-data';
import { needLibreOffice, shownByLibreOffice } from '../workbooks/support/libre-office';
import { madeBook } from '../workbooks/support/made-book';
import { withParts } from '../workbooks/support/parts';
import { fileWith } from './files';
import { renameStep } from './grids';

const example = (name, sheets = []) => planSetup(sheets, 'book', { kind: 'example', name }).edit;
const DATA = { Data: [['a'], [1]] };

/** As ExcelJS reads it, less what only repeats a default. */
function lookOf(sheet) {
  const styleOf = ({ numFmt, font, fill, border, alignment }) => [numFmt, font, fill?.fgColor, border?.top, alignment];
  const { state, xSplit, ySplit } = sheet.views[0];
  return {
    frame: [state, xSplit, ySplit, sheet.properties.tabColor, sheet.pageSetup.orientation, sheet.pageSetup.fitToPage],
    columns: sheet.columns.map(({ width, style }) => [width, styleOf(style)]),
    rows: sheet.getRows(1, sheet.rowCount).map((row) => ({
      height: row.height,
      cells: sheet.columns.map((_, at) => [row.getCell(at + 1).value, styleOf(row.getCell(at + 1).style)]),
    })),
    rules: Object.entries(sheet.dataValidations.model)
      .map(([cell, { prompt, promptTitle, showInputMessage, formulae }]) =>
        [cell, prompt, promptTitle, showInputMessage, formulae].join(),
      )
      .sort(),
  };
}

test('added sheets look as those of a new workbook do', async () => {
  const edit = example('pipeline');
  const file = fileWith(madeBook(DATA));
  await file.save(() => edit);
  file.desk.write('new.xlsx', await newWorkbook(edit.newSheets));
  const [added, made] = [await file.desk.open(), await file.desk.open('new.xlsx')];
  for (const { name } of edit.newSheets)
    expect(lookOf(added.getWorksheet(name))).toEqual(lookOf(made.getWorksheet(name)));
});

test('a workbook with no styles gets them', async () => {
  const drop = (xml) => xml.replace(/<[^<]*styles\.xml[^>]*>/, '');
  const parts = { 'xl/styles.xml': () => undefined, 'xl/_rels/workbook.xml.rels': drop, '[Content_Types].xml': drop };
  const after = await fileWith(withParts(madeBook(DATA), parts)).save(() => example('starter'));
  expect(after.linked(after.main, 'styles')).toHaveLength(1);
});

test('a missing sheet is added with its first row, unless the structure is protected or the name is taken', async () => {
  const Steps = [
    ['step_name', 'step'],
    ['a', 'log'],
  ];
  const plan = (grids) => saveJob(grids, 'main', { folder: 'Sales' });
  const file = fileWith(madeBook({ Steps }));
  const edit = plan(await file.workbooks.grids());
  expect((await file.save(plan)).cells('Jobs')).toMatchObject({ A2: 'main', E2: 'Sales' });
  expect(await file.refusal(() => edit)).toContain('already has a sheet Jobs');
  const locked = fileWith(madeBook({ Steps }, { head: '<workbookProtection lockStructure="1"/>' }));
  expect(await locked.refusal(plan)).toContain("the workbook's structure is protected");
});

test('LibreOffice shows added sheets and changed cells', { tags: 'long' }, async (context) => {
  needLibreOffice(context);
  const file = fileWith(madeBook(DATA));
  await file.save(() => example('starter'));
  await file.save((grids) => saveJob(grids, 'sales', { folder: '=1+1', tags: '007', description: '<é>' }));
  const shown = await shownByLibreOffice(file.desk, ['book.xlsx']);
  expect(shown('book.xlsx', 'Jobs')).toEqual([
    'job,after,enabled,timeout,folder,tags,description',
    'sales,,,,=1+1,007,<é>',
  ]);
});

testWithSharedData(
  'every sample workbook takes an example and an edit, and keeps its other parts byte for byte',
  async () => {
    const desk = new Desk();
    const names = readdirSync(sharedData('xlsx')).filter((name) => /\.xls[xm]$/.test(name) && !name.includes('_pass'));
    expect(names.length).toBeGreaterThan(40);
    for (const name of names) {
      const { before, workbooks, save } = fileWith(readFileSync(sharedData('xlsx', name)), { desk, name });
      const setup = example(
        'starter',
        before.sheets.map((sheet) => sheet.name),
      );
      const grids = applyEdit([], setup).slice(0, 3);
      const rename = renameStep(grids, 'sales', 'orders', 'sold');
      await workbooks.editDefinitions(setup);
      const after = await save(() => rename);
      expect(await workbooks.grids(), name).toEqual(expect.arrayContaining(applyEdit(grids, rename)));
      const lists = ['[Content_Types].xml', before.main, before.main.replace(/[^/]+$/, '_rels/$&.rels')];
      const related = [...lists, ...before.linked(before.main, 'styles')];
      expect(
        before.changedIn(after).filter((part) => !related.includes(part)),
        name,
      ).toEqual([]);
    }
  },
);
