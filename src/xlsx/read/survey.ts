import { parseArea } from '../../model/address';
import type { Survey } from '../../workbook/port';
import { Runs } from '../../workbook/runs';
import { FormulaCollector, type FormulaIndex } from '../formulas/collect';
import { attribute, child, children, descendants, type Element, parseXml } from '../package/xml';
import { Cursor } from './cursor';
import { isProtected, mergedCells } from './frame';

export interface FileSurvey extends Survey {
  /** The sheet's XML without its rows. */
  frame: string;
  lastRow: number;
}

export async function surveySheet(index: FormulaIndex, sheet: string, signal?: AbortSignal): Promise<FileSurvey> {
  const { files } = index.book;
  const { part } = index.book.sheet(sheet);
  const sections = index.book.sectionsOf(sheet);
  const collector = new FormulaCollector(index.book, sheet);
  const cursor = new Cursor();
  const runs = new Runs();
  const scan = (rows: Buffer) => {
    for (cursor.tags.reset(rows); cursor.nextRow();) {
      while (cursor.nextCell()) {
        const { row, column } = cursor;
        const formula = cursor.formulaStart >= 0 ? collector.add(cursor) : undefined;
        if (formula || cursor.hasValue())
          runs.add(row, column, formula && { text: formula.text, isArray: formula.spill !== undefined });
      }
    }
  };
  for await (const rows of sections.items()) {
    signal?.throwIfAborted();
    scan(rows);
  }
  index.remember(sheet, { formulas: collector.formulas, tail: sections.tail });

  const root = parseXml(sections.frame(), part);
  const at = (what: string) => (element: Element | undefined) => {
    const area = parseArea(attribute(element, 'ref'));
    return area ? [{ area, what }] : [];
  };
  const pivots = files.relationships(part, 'pivotTable').map(({ target }) => child(files.xml(target), 'location'));
  const obstacles = [
    ...mergedCells(root).map((area) => ({ area, what: 'merged cells' })),
    ...children(root, 'autoFilter').flatMap(at('a filtered range')),
    ...pivots.flatMap(at('a pivot table')),
    ...collector.formulas.flatMap(({ spill }) => (spill ? [{ area: spill, what: 'an array formula' }] : [])),
  ];
  const notes = files
    .relationships(part, 'comments')
    .flatMap(({ target }) => descendants(files.xml(target), 'comment'));
  const attached = [...notes.flatMap(at('a note')), ...children(child(root, 'hyperlinks')).flatMap(at('a link'))];
  return {
    runs: runs.byColumn,
    obstacles,
    attachments: attached.map((each) => ({ ...each, isMovable: true })),
    isProtected: isProtected(root),
    frame: sections.frame(),
    lastRow: cursor.row,
  };
}
