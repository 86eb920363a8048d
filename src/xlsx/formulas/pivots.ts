import { parseArea } from '../../model/address';
import { type Book, linkId } from '../book';
import { attribute, child, descendants, type Element, isOn, numberOf, setAttributes } from '../package/xml';
import type { Formula } from './collect';

/** Excel gives a cache its date again when it refreshes it. */
export function markOutdated(cache: Element): void {
  setAttributes(cache, { invalid: 1, refreshOnLoad: 1 }).removeAttribute('refreshedDate');
}

const isOutdated = (cache: Element): boolean => isOn(cache, 'invalid') && !cache.hasAttribute('refreshedDate');

/** A pivot's source as a formula: a range, a table, or a name for either. Undefined if it is in another workbook. */
export function sourceText(source: Element | undefined): string | undefined {
  if (!source || linkId(source)) return undefined;
  const sheet = attribute(source, 'sheet').replaceAll("'", "''");
  return (sheet && `'${sheet}'!`) + (attribute(source, 'name') || attribute(source, 'ref'));
}

/** The sheet's pivot tables that are built on cells of this workbook. */
export function readPivots(book: Book, sheet: string): Formula[] {
  const { files } = book;
  return files.relationships(book.sheet(sheet).part, 'pivotTable').flatMap(({ target }) => {
    const location = child(files.xml(target), 'location');
    const area = parseArea(attribute(location, 'ref'));
    const cache = files.relationships(target, 'pivotCacheDefinition')[0]?.target;
    const text = cache && sourceText(descendants(files.xml(cache), 'worksheetSource')[0]);
    if (!area || !cache || text === undefined) return [];
    const [top, left] = [numberOf(location, 'firstDataRow'), numberOf(location, 'firstDataCol')];
    return {
      sheet,
      row: area.top,
      column: area.left,
      text,
      spill: area,
      pivot: { cache, figures: { ...area, top: area.top + top, left: area.left + left } },
      group: undefined,
      hasValue: !isOutdated(files.xml(cache)),
    };
  });
}
