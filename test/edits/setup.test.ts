import { expect, test } from 'vitest';
import { EXAMPLE_NAMES, planSetup } from '../../src/examples';
import { applyEdit, stepRows } from '../../src/model/edits';
import { read } from './grids';

const BLANK = { kind: 'blank' };
const added = (sheets, choice) => planSetup(sheets, 'book', choice).edit.newSheets.map(({ name }) => name);

function cellsUsed(sheets, choice) {
  const drafts = stepRows(applyEdit([], planSetup(sheets, 'book', choice).edit)).map(({ draft }) => draft);
  return drafts.flatMap(({ type, settings }) => ({ read_sheet: settings.from, write_sheet: settings.to })[type] ?? []);
}

test.each(EXAMPLE_NAMES)('the example %s has no problems, with or without the prefix', (name) => {
  for (const sheets of [[], ['Jobs']])
    expect(read([], planSetup(sheets, 'book', { kind: 'example', name }).edit).problems).toEqual([]);
});

test("the definition sheets take the prefix where a sheet of the user's has one of their names", () => {
  expect(added(['Data'], BLANK)).toEqual(['Steps', 'Variables', 'Jobs', 'Schedules']);
  for (const name of ['JOBS', 'variables ', 'Schedules'])
    expect(added([name], BLANK)).toEqual(['etl_Steps', 'etl_Variables', 'etl_Jobs', 'etl_Schedules']);
  expect(() => added(['Jobs', 'etl jobs'], BLANK)).toThrow('the sheet etl jobs is needed for the definitions');
});

test('a workbook that has definitions is refused', () => {
  for (const name of ['steps', 'etl_Steps']) expect(() => added([name], BLANK)).toThrow(`in the sheet ${name}.`);
});

test("an example keeps clear of the user's sheets, and names its files after the workbook", () => {
  const [sheets, starter] = [['targets', 'Report', 'Report_2'], { kind: 'example', name: 'starter' }];
  expect(added(sheets, starter).at(-1)).toBe('Targets_2');
  expect(cellsUsed(sheets, starter)).toEqual(['Targets_2', 'Report_3!A1']);
  expect(Object.keys(planSetup([], 'Q1 [new]', starter).files)).toEqual(['Q1 _new_-orders.csv']);
});

test('a first job reads the table, and adds no sheet that would hide it', () => {
  expect(cellsUsed(['Data'], { kind: 'table', from: 'Report' })).toEqual(['Report', 'Report_2!A1']);
  expect(added(['Data'], { kind: 'table', from: 'Jobs' })).toEqual([
    'etl_Steps',
    'etl_Variables',
    'etl_Jobs',
    'etl_Schedules',
  ]);
  const { edit } = planSetup(['${x}'], 'book', { kind: 'table', from: "'${x}'!A1:B9" });
  expect(read([], edit).problems).toEqual([]);
});
