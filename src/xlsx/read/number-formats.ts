import { type FormatKind, kindOfCode } from '../../model/cells/format-kinds';
import { attribute, child, children, type Element, isOn, numberOf, plainVersion } from '../package/xml';

export const BUILT_IN_FORMATS = new Map([
  [0, 'General'],
  [1, '0'],
  [4, '#,##0.00'],
  [49, '@'],
]);

/** Formats that a file names by number alone; those from 27 on are East Asian and Thai. */
function builtInKind(id: number): FormatKind {
  const within = (...ranges: [number, number][]) => ranges.some(([first, last]) => id >= first && id <= last);
  if (within([22, 22], [77, 77])) return 'datetime';
  if (within([18, 21], [32, 33], [45, 45], [47, 47], [75, 76], [78, 78], [80, 80])) return 'time';
  if (within([14, 17], [27, 36], [50, 58], [71, 74], [81, 81])) return 'date';
  return ({ 0: 'general', 49: 'text' } as const)[id] ?? 'number';
}

export interface CellFormat {
  kind: FormatKind;
  code: string | undefined;
  /** Text in this style was meant as text. */
  isLiteral: boolean;
}

/** The format of each cell style, by its index. */
export function readFormats(styles: Element | undefined): CellFormat[] {
  const custom = new Map(
    children(child(styles, 'numFmts')).map((format) => [numberOf(format, 'numFmtId'), attribute(format, 'formatCode')]),
  );
  return children(child(styles, 'cellXfs'))
    .map(plainVersion)
    .map((style) => {
      const id = numberOf(style, 'numFmtId');
      const code = custom.get(id);
      const kind = code === undefined ? builtInKind(id) : kindOfCode(code);
      return { kind, code: code ?? BUILT_IN_FORMATS.get(id), isLiteral: kind === 'text' || isOn(style, 'quotePrefix') };
    });
}
