import { overlaps } from '../../model/address';
import { nowhere } from '../../workbook/lost-columns';
import type { Book } from '../book';
import { precedentsOf, type SheetArea } from '../formulas/precedents';
import { decodeXml } from '../package/xml';

/** A chart's own copy of the values in a range, which follows the range's formula. */
const CACHE = /(<(?:\w+:)?f>([^<]*)<\/(?:\w+:)?f>\s*)<((?:\w+:)?(?:num|str|multiLvlStr)Cache)>.*?<\/\3>/gs;

/** Excel draws from the cells, but a preview would draw these. Their number format stays, as an axis may use it. */
export function withoutCachesOf(chart: string, changed: SheetArea[], book: Book): string {
  return chart.replace(CACHE, (whole, formula: string, text: string, tag: string) => {
    const { areas } = precedentsOf(nowhere(decodeXml(text)), book);
    if (!areas.some((read) => changed.some(({ sheet, area }) => sheet === read.sheet && overlaps(area, read.area))))
      return whole;
    const [format] = /<(?:\w+:)?formatCode>[^<]*<[^>]*>/.exec(whole) ?? [];
    return format ? `${formula}<${tag}>${format}</${tag}>` : formula;
  });
}
