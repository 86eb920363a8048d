import { MAX_COLUMNS } from '../../model/address';
import { widerWidth } from '../../workbook/column-looks';
import { child, children, create, type Element, ensure, numberOf, remove, setAttributes } from '../package/xml';
import type { StyledColumn } from './styled-columns';

const DEFAULT_WIDTH = 8.43;

/** By column number, the `col` element that describes it. One element may span many columns. */
export function spansByColumn(root: Element): (Element | undefined)[] {
  const spans: Element[] = [];
  for (const span of children(child(root, 'cols'))) {
    const last = Math.min(numberOf(span, 'max'), MAX_COLUMNS);
    for (let number = numberOf(span, 'min'); number <= last; number++) spans[number] = span;
  }
  return spans;
}

export function writeSpans(root: Element, spans: (Element | undefined)[]): void {
  remove(child(root, 'cols'));
  const list = ensure(root, 'cols', ['sheetData']);
  for (let min = 1, max = 1; min < spans.length; min = ++max) {
    const span = spans[min];
    if (!span) continue;
    while (spans[max + 1] === span) max++;
    list.appendChild(setAttributes(span.cloneNode(true) as Element, { min, max }));
  }
}

export function fitColumns(root: Element, left: number, columns: StyledColumn[]): void {
  const before = spansByColumn(root);
  const usual = numberOf(child(root, 'sheetFormatPr'), 'defaultColWidth') || DEFAULT_WIDTH;
  const widthAt = (number: number) => numberOf(before[number], 'width') || usual;
  const after = before.slice();
  columns.forEach((column, position) => {
    const number = left + position;
    const wanted = widerWidth(column, number, widthAt);
    if (wanted === undefined) return;
    const span = (before[number]?.cloneNode(true) as Element | undefined) ?? create(root, 'col');
    after[number] = setAttributes(span, { width: wanted, customWidth: 1 });
  });
  if (after.some((span, number) => span !== before[number])) writeSpans(root, after);
}
