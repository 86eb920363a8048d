import { parseRange } from '../../model/address';
import { followFormula, type Use } from '../../workbook/follow';
import type { TableEdit } from '../../workbook/port';
import { decodeXml, encodeXml } from '../package/xml';

/** A chart that hides some of its values keeps their whole range in an `sqref`. */
const FORMULA_ELEMENT = /(<(?:\w+:)?(?:f|formula[12]?|sqref)(?:\s[^<>]*)?(?<!\/)>)([^<]+)/g;
const IN_SPARKLINE = /<(?:\w+:)?sparkline>\s*$/;

export const formulasInXml = (xml: string): string[] =>
  [...xml.matchAll(FORMULA_ELEMENT)].map(([, , formula = '']) => decodeXml(formula));

/** A sparkline's range never has a `$`. It is one column, which may be all of a table's rows, or else one row. */
export function sparklineUse(source: string): Use {
  const area = parseRange(source)?.area;
  return area && area.left === area.right ? 'range' : 'filled';
}

/** Follows the formulas of a chart, or of another sheet's rules, and leaves the rest of its XML as it is. */
export const followInXml = (xml: string, edit: TableEdit, use: Use): string =>
  xml.replace(FORMULA_ELEMENT, (whole, tag, text, at) => {
    const written = decodeXml(text);
    const isSparkline = IN_SPARKLINE.test(xml.slice(Math.max(0, at - 80), at));
    const formula = followFormula(written, undefined, edit, isSparkline ? sparklineUse(written) : use);
    return formula === written ? whole : tag + encodeXml(formula);
  });
