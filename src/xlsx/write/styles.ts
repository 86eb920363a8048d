import { Fault } from '../../model/problems';
import type { Alignment } from '../../workbook/column-looks';
import {
  append,
  attribute,
  child,
  children,
  create,
  descendants,
  type Element,
  ensure,
  highest,
  numberOf,
  plainVersion,
  recount,
  serialize,
  setAttributes,
} from '../package/xml';
import { BUILT_IN_FORMATS } from '../read/number-formats';

export const defaultStyles = (namespace: string): string =>
  `<styleSheet xmlns="${namespace}"><fonts count="1"><font><sz val="11"/><name val="Calibri"/><family val="2"/></font></fonts>` +
  '<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>' +
  '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>' +
  '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>' +
  '<cellXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/></cellXfs>' +
  '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>';

const SECTIONS = [
  'numFmts',
  'fonts',
  'fills',
  'borders',
  'cellStyleXfs',
  'cellXfs',
  'cellStyles',
  'dxfs',
  'tableStyles',
  'colors',
  'extLst',
];
const FIRST_CUSTOM_FORMAT = 164;
/** Excel's limit. */
const MOST_STYLES = 65_490;

/** Finds cell styles, and adds those that are missing. Existing ones never change, as other cells use them. */
export class Styles {
  private readonly found = new Map<string, number>();

  constructor(private readonly root: Element) {}

  withFormat(base: number, format: string, alignment: Alignment): number {
    return this.variant(`format ${format}`, base, alignment, (style) =>
      setAttributes(style, { numFmtId: this.formatId(format), applyNumberFormat: 1 }),
    );
  }

  /** Bold and ruled off, so that it is a header in programs that do not draw table styles too. */
  header(alignment: Alignment): number {
    return this.variant('header', 0, alignment, (style) => {
      const fonts = this.section('fonts');
      const font = plainVersion(children(fonts)[0] ?? append(fonts, 'font')).cloneNode(true) as Element;
      const properties = children(font).map((property) => property.localName ?? '');
      ensure(font, 'b', properties).removeAttribute('val');
      setAttributes(style, {
        fontId: this.indexOf(fonts, font),
        applyFont: 1,
        borderId: this.ruleId(),
        applyBorder: 1,
      });
    });
  }

  indentOf(index: number): number {
    return numberOf(this.propertyOf(index, 'alignment'), 'indent');
  }

  /** A style made from scratch: each of `parts` fills an empty element. `name` tells it from others. */
  composed(
    name: string,
    format: string,
    alignment: Alignment,
    parts: Partial<Record<'Font' | 'Fill' | 'Border', (part: Element) => void>>,
  ): number {
    return this.variant(`composed ${name}`, 0, alignment, (style) => {
      setAttributes(style, { numFmtId: this.formatId(format), applyNumberFormat: 1 });
      for (const [part, build] of Object.entries(parts)) {
        const kind = part.toLowerCase();
        const list = this.section(`${kind}s`);
        // The first of each is every plain cell's, and Excel takes the second fill for a grey pattern.
        while (children(list).length < (part === 'Fill' ? 2 : 1)) recount(append(list, kind).parentNode as Element);
        const element = create(list, kind);
        build(element);
        setAttributes(style, { [`${kind}Id`]: this.indexOf(list, element), [`apply${part}`]: 1 });
      }
    });
  }

  /** A style's `alignment` or `protection`. */
  propertyOf(index: number, name: 'alignment' | 'protection'): Element | undefined {
    const style = children(this.section('cellXfs'))[index];
    return style && child(plainVersion(style), name);
  }

  private ruleId(): number {
    const borders = this.section('borders');
    // The first border is every plain cell's.
    if (children(borders).length === 0) append(borders, 'border');
    const rule = create(borders, 'border');
    append(append(rule, 'bottom', { style: 'thin' }), 'color', { auto: 1 });
    return this.indexOf(borders, rule);
  }

  private section(name: string): Element {
    return ensure(this.root, name, SECTIONS.slice(SECTIONS.indexOf(name) + 1));
  }

  private variant(name: string, base: number, alignment: Alignment, change: (style: Element) => void): number {
    const key = `${base} ${name} ${JSON.stringify(alignment)}`;
    return this.found.getOrInsertComputed(key, () => {
      const styles = this.section('cellXfs');
      const original = children(styles)[base] ?? children(styles)[0] ?? append(styles, 'xf');
      const style = plainVersion(original).cloneNode(true) as Element;
      change(style);
      if (Object.keys(alignment).length > 0)
        setAttributes(
          ensure(setAttributes(style, { applyAlignment: 1 }), 'alignment', ['protection', 'extLst']),
          alignment,
        );
      return this.indexOf(styles, style);
    });
  }

  private indexOf(list: Element, wanted: Element): number {
    const text = serialize(wanted);
    const items = children(list);
    const index = items.findLastIndex(
      (item) => item.attributes.length === wanted.attributes.length && serialize(item) === text,
    );
    if (index >= 0) return index;
    if (items.length >= MOST_STYLES)
      throw new Fault(
        'the workbook has as many cell formats as Excel allows, and this needs another. Clear unused ones, or write to another workbook.',
      );
    list.appendChild(wanted);
    recount(list);
    return items.length;
  }

  private formatId(code: string): number {
    const custom = children(child(this.root, 'numFmts')).map(
      (format) => [numberOf(format, 'numFmtId'), attribute(format, 'formatCode')] as const,
    );
    const [known] = [...BUILT_IN_FORMATS, ...custom].find(([, other]) => other === code) ?? [];
    if (known !== undefined) return known;
    // Conditional formats number theirs from the same series.
    const numFmtId = Math.max(FIRST_CUSTOM_FORMAT, highest(descendants(this.root, 'numFmt'), 'numFmtId') + 1);
    append(this.section('numFmts'), 'numFmt', { numFmtId, formatCode: code });
    recount(this.section('numFmts'));
    return numFmtId;
  }
}
