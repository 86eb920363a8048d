import { parseArea } from '../../model/address';
import { findDefinitionSheets } from '../../model/sheets/grid';
import type { HostListener } from '../host';
import { areaOf } from './ranges';
import { readSheets } from './read-grids';
import type { Session } from './session';
import type { TypedRows } from './typed-rows';

type Sheets = { id: string; name: string }[];

function definitionsAmong(sheets: Sheets): Sheets {
  const names = [...findDefinitionSheets(sheets.map(({ name }) => name)).values()];
  return sheets.filter(({ name }) => names.includes(name));
}

/** Tells the listener what happens in Excel from now on. */
export async function watch(session: Session, listener: HostListener, typed: TypedRows): Promise<void> {
  let sheets = await session.run(readSheets);
  let latest = Promise.resolve();

  function onAnyChange(): void {
    typed.loseTrack();
    listener.onDefinitionsChanged();
  }

  /** ExcelApi 1.14 has no event for a renamed sheet, so the names are compared at every click too. */
  function afterComparingSheets(then?: () => void): Promise<void> {
    latest = latest
      .then(async () => {
        const before = JSON.stringify(definitionsAmong(sheets));
        // If Excel is busy, the next event catches up.
        sheets = await session.run(readSheets).catch(() => sheets);
        if (JSON.stringify(definitionsAmong(sheets)) !== before) onAnyChange();
        then?.();
      })
      .catch(reportError);
    return latest;
  }

  const definitionSheet = (worksheetId: string) => definitionsAmong(sheets).find(({ id }) => id === worksheetId);

  async function onCellsChanged(event: Excel.WorksheetChangedEventArgs): Promise<void> {
    const sheet = definitionSheet(event.worksheetId);
    if (!sheet) return;
    const area = event.changeType === 'RangeEdited' ? parseArea(event.address) : undefined;
    if (!area) return onAnyChange();
    typed.add({ name: sheet.name, top: area.top, bottom: area.bottom });
    listener.onDefinitionsChanged();
  }

  await session.run(async (context) => {
    const { worksheets } = context.workbook;
    worksheets.onChanged.add(onCellsChanged);
    worksheets.onCalculated.add(async ({ worksheetId }) => definitionSheet(worksheetId) && onAnyChange());
    worksheets.onAdded.add(() => afterComparingSheets());
    worksheets.onDeleted.add(() => afterComparingSheets());
    worksheets.onSelectionChanged.add((event) =>
      afterComparingSheets(() => {
        const sheet = sheets.find(({ id }) => id === event.worksheetId);
        if (sheet) listener.onSelected(sheet.name, areaOf(event).top);
      }),
    );
    await context.sync();
  });
}
