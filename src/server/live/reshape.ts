import type { Area } from '../../model/address';
import type { Block, LiveValue, Operation } from '../../model/api/live';
import { plainBlock, widthOf } from '../../model/cells/blocks';
import { freezesHeader } from '../../workbook/column-looks';
import { followFormula } from '../../workbook/follow';
import { shifted } from '../../workbook/formula-syntax';
import { type Layout, sameName, type TableEdit } from '../../workbook/port';
import { writtenName } from '../../workbook/written-columns';
import type { LiveColumn } from './looks';
import { belowFirst, beyond, bodyOf, firstRowOf, headerOf, inColumn } from './table-areas';

const NOTICE = 'Unfinished: rows are missing. If no job is writing them now, run it again.';

export const enterHeader = (table: Area, names: string[]): Operation => ({
  do: 'enter',
  block: plainBlock(headerOf(table), [names]),
});

/** Excel numbers a header whose name another column still has, so all first get names that none has. */
export const passingHeader = (table: Area): Operation =>
  enterHeader(
    table,
    Array.from({ length: widthOf(table) }, (_, at) => `run-workbook passing column ${at + 1}`),
  );

export const renamesColumns = ({ before, columns }: TableEdit): boolean =>
  before?.columns.length !== columns.length || columns.some(({ name }, at) => name !== before.columns[at]);

export const findWrittenName = ({ names }: Layout, table: string) =>
  names.find(({ name, sheet }) => sheet === undefined && sameName(name, writtenName(table)));

/** Readies a table for a change of size. */
export const loosen = ({ name: table, before }: TableEdit): Operation[] => [
  { do: 'unfilterTable', table },
  ...(before?.hasTotals ? [{ do: 'hideTotals', table } as const] : []),
];

/** Gives the table its new size and header, with no rows in it. */
export function placeTable(edit: TableEdit): Operation[] {
  const { name: table, area, before } = edit;
  const header = enterHeader(
    area,
    edit.columns.map(({ name }) => name),
  );
  if (!before) {
    const sheet: Operation = { do: 'addSheet', frozenRows: freezesHeader(area.top) ? area.top : 0 };
    return [...(edit.isNewSheet ? [sheet] : []), header, { do: 'addTable', table, area }];
  }
  return [
    ...loosen(edit),
    { do: 'clear', what: 'Contents', area: bodyOf(before.area) },
    { do: 'resizeTable', table, area },
    ...beyond(before.area, area).map((left): Operation => ({ do: 'clear', what: 'Contents', area: left })),
    ...(renamesColumns(edit) ? [passingHeader(area), header] : []),
  ];
}

/**
 * The first row is written last. Until then it says so, and its errors show in every sum over the table,
 * so that a write which Excel or the companion does not live to finish cannot pass for whole.
 */
export function noticeRow(columns: LiveColumn[], table: Area): Block {
  const line = columns.map((_, at): LiveValue => (at === 0 ? NOTICE : '#N/A'));
  return { ...firstRowBlock(columns, table, line), errors: [...line.keys()].slice(1) };
}

/** Of columns that stand side by side. It is formatted at once, as a later write goes by its formats. */
export function firstRowBlock(columns: LiveColumn[], table: Area, line: LiveValue[]): Block {
  const left = columns[0]?.number ?? table.left;
  const area = { ...firstRowOf(table), left, right: left + columns.length - 1 };
  return { ...plainBlock(area, [line]), formats: columns.map(({ numberFormat }) => [[area.top, numberFormat]]) };
}

/** The user's own columns keep their formats, and their formulas fill the rows from `top` down. */
export function fillUsersColumns(
  edit: TableEdit,
  columns: LiveColumn[],
  top = edit.area.top + 1,
  bottom = edit.area.bottom,
): Operation[] {
  const rows = { ...edit.area, top: top - 1, bottom };
  return columns.flatMap((column): Operation[] => {
    if (!column.formula) return [];
    const block = firstRowBlock([column], rows, ['']);
    block.formulas[0] = shifted(
      followFormula(column.formula.text, edit.sheet, edit, 'filled'),
      rows.top - edit.area.top,
      0,
    );
    const rest = belowFirst(inColumn(bodyOf(rows), column.number));
    return [
      { do: 'enter', block },
      ...rest.map((area): Operation => ({ do: 'copy', what: 'Formulas', from: block.area, area })),
    ];
  });
}
