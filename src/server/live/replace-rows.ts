import type { LiveValue, Operation } from '../../model/api/live';
import type { DateSystem } from '../../model/cells/serial-dates';
import { UNFINISHED } from '../../workbook/written-columns';
import { inBatches } from './batches';
import { dress } from './looks';
import { fillUsersColumns, firstRowBlock, noticeRow, placeTable } from './reshape';
import { rowChunks } from './row-chunks';
import { blockOf, partOf, stretchesOf } from './stretches';
import type { Write } from './write';

/** Gives the looks that the rows are yet to get. */
export async function replaceRows(write: Write, references: Operation[], dates: DateSystem): Promise<Operation[]> {
  const { columns, rows, tables } = write;
  const { edit } = write.planned;
  const stretches = stretchesOf(columns);
  const written = columns.flatMap(({ values }) => values ?? []);
  const marking = write.naming([UNFINISHED, ...written]);
  // Formulas go with the first request as far as they fit: only this write knows what they were.
  const [formulas = [], ...moreFormulas] = inBatches([...fillUsersColumns(edit, columns), ...references]);
  await write.send([
    ...(edit.before ? [marking, ...placeTable(edit)] : [...placeTable(edit), marking]),
    ...stretches.map((stretch): Operation => ({ do: 'enter', block: noticeRow(stretch.columns, edit.area) })),
    ...formulas,
  ]);
  for (const operations of moreFormulas) await write.send(operations);
  let first: LiveValue[] | undefined;
  for await (const lines of rowChunks(written, dates, rows, tables)) {
    first ??= lines.shift();
    if (lines.length === 0) continue;
    const top = edit.area.top + 2 + write.done;
    await write.send(stretches.map((stretch) => ({ do: 'enter', block: blockOf(stretch, lines, top) })));
    write.done += lines.length;
  }
  const line = first ?? written.map(() => '');
  await write.send(
    stretches.map((stretch) => ({
      do: 'enter',
      block: firstRowBlock(stretch.columns, edit.area, partOf(line, stretch)),
    })),
  );
  write.done = rows.rowCount;
  return dress(edit, columns);
}
