import { parseArea } from '../../model/address';
import { type Book, linkId } from '../book';
import { attribute, child, descendants, type Element, isOn, setAttributes } from '../package/xml';
import type { Formula } from './collect';

/** Excel gives a cache its date again when it refreshes it. */
export function markOutdated(cache: Element): void {
  setAttributes(cache, { invalid: 1, refreshOnLoad: 1 }).removeAttribute('refreshedDate');
}

const isOutdated = (cache: Element): boolean => isOn(cache, 'invalid') && !cache.hasAttribute('refreshedDate');

/** The sheet's pivot tables that are built on cells of this workbook. */
export function readPivots(book: Book, sheet: string): Formula[] {
  const { files } = book;
  return files.relationships(book.sheet(sheet).part, 'pivotTable').flatMap(({ target }) => {
    const location = child(files.xml(target), 'location');
    const area = parseArea(attribute(location, 'ref'));
    const cache = files.relationships(target, 'pivotCacheDefinition')[0]?.target;
    const [source] = cache ? descendants(files.xml(cache), 'worksheetSource') : [];
    if (!area || !cache || !source || linkId(source)) return [];
    const on = attribute(source, 'sheet').replaceAll("'", "''");
    const [top, left] = [Number(attribute(location, 'firstDataRow')), Number(attribute(location, 'firstDataCol'))];
    return {
      sheet,
      row: area.top,
      column: area.left,
      text: (on && `'${on}'!`) + (attribute(source, 'name') || attribute(source, 'ref')),
      spill: area,
      pivot: { cache, figures: { ...area, top: area.top + top, left: area.left + left } },
      group: undefined,
      hasValue: !isOutdated(files.xml(cache)),
    };
  });
}
