import { address } from '../../model/address';
import { alignmentsAt, isUsersFormat } from '../../workbook/column-looks';
import { followFormula } from '../../workbook/follow';
import type { EditColumn, TableEdit } from '../../workbook/port';
import type { Book } from '../book';
import { Cursor } from '../read/cursor';
import type { Styles } from './styles';

export interface StyledColumn extends EditColumn {
  headerStyle: number;
  style: number;
  /** What its first row had before the edit. */
  firstStyle: number;
  indent: number;
  hasUsersFormat: boolean;
}

/** By address, the style of each cell in these rows. */
async function readStyles(book: Book, sheet: string, top: number, bottom: number): Promise<Map<string, number>> {
  const styles = new Map<string, number>();
  const cursor = new Cursor();
  for await (const rows of book.sectionsOf(sheet).items()) {
    for (cursor.tags.reset(rows); cursor.nextRow() && cursor.row <= bottom;) {
      while (cursor.row >= top && cursor.nextCell()) styles.set(address(cursor.row, cursor.column), cursor.style);
    }
    if (cursor.row > bottom) break;
  }
  return styles;
}

/** Each column goes on in the style of its first row, wherever it now stands. */
export async function styledColumns(edit: TableEdit, book: Book, styles: Styles): Promise<StyledColumn[]> {
  const { top, left } = edit.area;
  const old = edit.isNewSheet ? new Map<string, number>() : await readStyles(book, edit.sheet, top, top + 1);
  return edit.columns.map((column, position) => {
    const { name, was, values, formula } = column;
    // A new column takes what the empty cells there were given, but nothing from a column that stood there.
    const from = was ?? (edit.before && left + position <= edit.before.area.right ? 0 : left + position);
    const current = old.get(address(top + 1, from)) ?? 0;
    const header = old.get(address(top, from)) ?? 0;
    // Alignment is chosen once, for a new column with no style, and is the user's from then on.
    const isUnstyled = !was && !header && !current;
    const lastChosen = edit.before?.written.get(name.toLowerCase());
    const hasUsersFormat = !values || isUsersFormat(values, book.formats[current], lastChosen);
    const alignment = alignmentsAt(edit.columns, position);
    const style = hasUsersFormat
      ? current
      : styles.withFormat(current, values.format, isUnstyled ? alignment.value : {});
    return {
      ...column,
      hasUsersFormat,
      formula: formula && { ...formula, text: followFormula(formula.text, edit.sheet, edit, 'filled') },
      headerStyle: header || (was ? 0 : styles.header(alignment.header)),
      style,
      firstStyle: current,
      indent: styles.indentOf(style),
    };
  });
}
