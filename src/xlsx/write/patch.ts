import { posix } from 'node:path';
import { areaText, enclosing, parseArea } from '../../model/address';
import type { Book } from '../book';
import type { FormulaIndex } from '../formulas/collect';
import { areaOf } from '../formulas/dependents';
import { markOutdated } from '../formulas/pivots';
import type { SheetArea } from '../formulas/precedents';
import { contentType, MAIN_NAMESPACE } from '../package/open';
import { Draft } from '../package/package';
import type { Element } from '../package/xml';
import { changeFormulas, type FormulaChange, type SheetChanges } from './change-formulas';
import { withoutCachesOf } from './chart-caches';
import type { FormulaChanges } from './outdated-formulas';
import { defaultStyles, Styles } from './styles';
import { addSheet } from './workbook-part';

/** Some readers pass over cells that lie beyond the sheet's stated size. */
const withRoomFor = (changes: SheetChanges | undefined, head: string): string =>
  head.replace(/(<(?:\w+:)?dimension ref=["'])([^"']*)/, (whole, start, written) => {
    const spills = [...(changes?.values() ?? [])].flatMap(({ result }) => result?.spill ?? []);
    const area = parseArea(written);
    return area && spills.length > 0 ? start + areaText(spills.reduce(enclosing, area)) : whole;
  });

const refillsArray = ({ formula: { spill, pivot }, result }: FormulaChange): boolean =>
  Boolean(result && spill && !pivot && (spill.bottom > spill.top || spill.right > spill.left));

/** What every kind of edit needs on its way into the parts of a package. */
export class Patch {
  readonly draft: Draft;
  /** The sheets whose formulas it has left without values. */
  readonly unfinished = new Set<string>();
  protected readonly book: Book;
  protected readonly workbook: Element;
  /** Strict files have other namespaces than ordinary ones; new parts take whichever this one has. */
  protected readonly namespace: string;
  protected readonly linkNamespace: string;
  private openedStyles: Styles | undefined;

  constructor(protected readonly index: FormulaIndex) {
    this.book = index.book;
    this.draft = new Draft(this.book.files);
    this.workbook = this.draft.xml(this.book.part);
    this.namespace = this.workbook.namespaceURI ?? MAIN_NAMESPACE;
    const [main] = this.book.files.relationships('', 'officeDocument');
    this.linkNamespace = posix.dirname(main?.type ?? '');
  }

  protected addPart(path: (number: number) => string, kind: string, from: string): { name: string; id: string } {
    const inFolder = (number: number) => posix.join(posix.dirname(this.book.part), path(number));
    return this.draft.add(inFolder, contentType(kind), from, `${this.linkNamespace}/${kind}`);
  }

  /** Gives the name of its part, which is yet to be filled. */
  protected addSheet(sheet: string): string {
    const { name, id } = this.addPart((number) => `worksheets/sheet${number}.xml`, 'worksheet', this.book.part);
    addSheet(this.workbook, sheet, this.linkNamespace, id);
    return name;
  }

  protected styles(): Styles {
    const { book, draft } = this;
    if (!this.openedStyles) {
      const part =
        book.stylesPart ?? this.addPart((number) => `styles${number > 1 ? number : ''}.xml`, 'styles', book.part).name;
      this.openedStyles = new Styles(draft.xml(part, defaultStyles(this.namespace)));
    }
    return this.openedStyles;
  }

  /** Charts and pivots have their own copies of values. `follow` makes any other change to a chart. */
  protected outdateCopies(changes: FormulaChanges, cells: SheetArea[], follow = (chart: string) => chart): void {
    const { book, draft } = this;
    const changed = [...cells];
    for (const { formula, result } of changes.values().flatMap((onSheet) => onSheet.values())) {
      if (!result) continue;
      changed.push({ sheet: formula.sheet, area: areaOf(formula) });
      if (formula.pivot) markOutdated(draft.xml(formula.pivot.cache));
      else this.unfinished.add(formula.sheet);
    }
    for (const part of changed.length > 0 ? book.charts() : []) {
      const before = book.files.text(part);
      const after = follow(withoutCachesOf(before, changed, book));
      if (after !== before) draft.set(part, [after]);
    }
  }

  /** The chain lists every formula's cell. Excel rebuilds a missing one, but takes a wrong one for damage. */
  protected dropCalculationChain(): void {
    const [chain] = this.book.files.relationships(this.book.part, 'calcChain');
    if (chain) this.draft.delete(this.book.part, chain);
  }

  protected oldRows(sheet: string, changes: SheetChanges | undefined) {
    // An array's cells lose the empty formulas that Excel may have given them.
    if (changes?.values().some(refillsArray)) this.dropCalculationChain();
    const sections = this.book.sectionsOf(sheet);
    return {
      sections,
      rows: changes ? changeFormulas(sections, changes) : sections.items(),
    };
  }

  /** Changes nothing in a sheet but its formulas and, if `tail` is given, what follows its rows. */
  protected rewriteFormulas(sheet: string, changes: SheetChanges | undefined, tail?: string): void {
    const { part } = this.book.sheet(sheet);
    const { sections, rows } = this.oldRows(sheet, changes);
    async function* content(): AsyncGenerator<Buffer | string> {
      const first = await rows.next();
      yield `${withRoomFor(changes, sections.head)}<${sections.prefix}sheetData>`;
      if (!first.done) yield first.value;
      yield* rows;
      yield `</${sections.prefix}sheetData>${tail ?? sections.tail}`;
    }
    this.draft.set(part, content());
  }
}
