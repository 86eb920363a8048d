import type { LiveValue, Operation } from '../../model/api/live';
import { cellArea } from '../../model/cells/blocks';
import type { DateSystem } from '../../model/cells/serial-dates';
import type { Amendment, TableEdit } from '../../workbook/port';
import { inBatches } from './batches';
import type { LiveColumn } from './looks';
import { enterHeader, fillUsersColumns, loosen } from './reshape';
import { rowChunks } from './row-chunks';
import { blockOf, stretchesOf } from './stretches';
import { firstRowOf } from './table-areas';
import type { Write } from './write';

/** Rows that lie below one another are entered together. */
function entering(lines: LiveValue[][], numbers: number[], columns: LiveColumn[]): Operation[] {
  const starts = numbers.flatMap((number, at) => (number === (numbers[at - 1] ?? 0) + 1 ? [] : at));
  return starts.flatMap((start, at) => {
    const [top = 0, part] = [numbers[start], lines.slice(start, starts[at + 1])];
    return stretchesOf(columns).map(
      (stretch): Operation => ({
        do: 'enter',
        block: {
          ...blockOf(stretch, part, top),
          formats: stretch.columns.map(({ numberFormat }) => [[top, numberFormat]]),
        },
      }),
    );
  });
}

/** New rows take the look of the first, and new columns get theirs. */
function looksOf({ area }: TableEdit, { firstNew, rows }: Amendment, columns: LiveColumn[]): Operation[] {
  const added = { ...area, top: Math.max(firstNew, area.top + 2), bottom: rows.at(-1) ?? 0 };
  const copy: Operation[] =
    added.bottom >= added.top ? [{ do: 'copy', what: 'Formats', from: firstRowOf(area), area: added }] : [];
  const styles = columns.flatMap(({ number, was, header, cell, values }): Operation[] => {
    const top = was === undefined ? area.top + 1 : firstNew;
    const body = { ...cellArea(top, number), bottom: was === undefined ? area.bottom : added.bottom };
    return [
      ...(header ? [{ do: 'style', area: cellArea(area.top, number), look: header } as const] : []),
      ...(values && body.bottom >= top ? [{ do: 'style', area: body, look: cell } as const] : []),
    ];
  });
  return [...copy, ...styles];
}

/** The table grows with each request, so that it never has a row that is yet to be filled. Gives the looks still to come. */
export async function amendRows(write: Write, references: Operation[], dates: DateSystem): Promise<Operation[]> {
  const { columns, rows, tables } = write;
  const { edit } = write.planned;
  const amendment = edit.amendment as Amendment;
  const { name: table, before = edit } = edit;
  const resizing = (bottom: number): Operation => ({ do: 'resizeTable', table, area: { ...edit.area, bottom } });
  const beside = { ...edit.area, left: before.area.right + 1 };
  const names = columns.flatMap(({ was, name }) => (was === undefined ? name : []));
  await write.send([
    ...loosen(edit),
    resizing(before.area.bottom),
    ...(names.length > 0 ? [enterHeader(beside, names)] : []),
  ]);
  write.area = { ...edit.area, bottom: before.area.bottom };
  const written = columns.flatMap(({ values }) => values ?? []);
  for await (const lines of rowChunks(written, dates, rows, tables)) {
    const numbers = amendment.rows.slice(write.done, write.done + lines.length);
    const [top, last = 0] = [Math.max(numbers[0] ?? 0, amendment.firstNew), numbers.at(-1)];
    const bottom = Math.max(last, write.area.bottom);
    const formulas = last >= top ? fillUsersColumns(edit, columns, top, last) : [];
    const [first = [], ...more] = inBatches([...entering(lines, numbers, columns), ...formulas]);
    await write.send([resizing(bottom), ...first]);
    write.area = { ...edit.area, bottom };
    for (const batch of more) await write.send(batch);
    write.done += lines.length;
  }
  await write.sendAll(references);
  return looksOf(edit, amendment, columns);
}
