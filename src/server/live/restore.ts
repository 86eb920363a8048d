import { type Ask, type Block, type Operation, pack } from '../../model/api/live';
import { Fault } from '../../model/problems';
import { type Layout, sameName, type TableEdit, type TableInfo } from '../../workbook/port';
import { bodyOf } from '../../workbook/table-room';
import { inBatches } from './batches';
import { readLayout } from './read';
import { findWrittenName, passingHeader, renamesColumns } from './reshape';
import { beyond } from './table-areas';

/** An edit, with the workbook as it was when the edit was planned. */
export interface PlannedWrite {
  edit: TableEdit;
  layout: Layout;
  oldCells: Block[];
}

/** The table that the write was filling, if that got as far as making it. */
function findTable({ sheet, name, area, before, amendment }: TableEdit, now: Layout): TableInfo | undefined {
  const table = now.tables.find((each) => sameName(each.name, name));
  // An amendment grows the table as it goes.
  const [lowest, highest] = [area.bottom, before?.area.bottom ?? area.bottom].sort((a, b) => a - b) as [number, number];
  const { top, left, right, bottom } = table ? bodyOf(table).area : area;
  const isInPlace =
    table?.sheet === sheet &&
    top === area.top &&
    left === area.left &&
    [area.right, before?.area.right].includes(right) &&
    (amendment ? bottom >= lowest && bottom <= highest : bottom === lowest || bottom === highest);
  // Cells are put back by their addresses, which would now be other cells'.
  if ((table || before) && !isInPlace) throw new Fault('it is no longer where it was');
  return table;
}

function removeNew({ edit }: PlannedWrite, now: Layout): Operation[] {
  const table = findTable(edit, now);
  if (edit.isNewSheet) return now.sheets.some(({ name }) => name === edit.sheet) ? [{ do: 'removeSheet' }] : [];
  if (!table) return [{ do: 'clear', what: 'Contents', area: { ...edit.area, bottom: edit.area.top } }];
  return [
    { do: 'removeTable', table: table.name },
    { do: 'clear', what: 'Contents', area: edit.area },
    // Excel leaves a table's style behind as the cells' own.
    { do: 'clear', what: 'Formats', area: edit.area },
  ];
}

function refillOld({ edit, oldCells }: PlannedWrite, { name, area, hasTotals }: TableInfo, now: Layout): Operation[] {
  const table = findTable(edit, now);
  const grownInto = beyond(table?.area ?? area, area);
  return [
    ...(table?.hasTotals ? [{ do: 'hideTotals', table: name } as const] : []),
    { do: 'resizeTable', table: name, area },
    ...grownInto.flatMap((left): Operation[] => [
      { do: 'clear', what: 'Contents', area: left },
      { do: 'style', area: left, look: { numberFormat: 'General' } },
    ]),
    ...(hasTotals ? [{ do: 'showTotals', table: name } as const] : []),
    ...(renamesColumns(edit) ? [passingHeader(area)] : []),
    ...oldCells.map((block): Operation => ({ do: 'enter', block })),
  ];
}

function restoreWrittenName({ edit, layout }: PlannedWrite, now: Layout): Operation[] {
  const [old, current] = [findWrittenName(layout, edit.name), findWrittenName(now, edit.name)];
  if (!current) return [];
  return [old ? { do: 'setName', ...old } : { do: 'removeName', name: current.name }];
}

/** Takes back a write, however far it got. `references` puts back what pointed at the table. */
export async function restore(ask: Ask, write: PlannedWrite, references: Operation[]): Promise<void> {
  const { sheet, before, isNewSheet } = write.edit;
  // This ends the pane's showing of progress, whatever comes of the rest.
  await ask({ kind: 'change', sheet, operations: pack([]) });
  const now = await readLayout(ask);
  const name = restoreWrittenName(write, now);
  // The name goes last, as it marks the table unfinished until all else is back.
  const cells = before ? [...refillOld(write, before, now), ...references] : removeNew(write, now);
  for (const operations of inBatches(isNewSheet ? [...name, ...cells] : [...cells, ...name]))
    await ask({ kind: 'change', sheet, operations: pack(operations) });
}
