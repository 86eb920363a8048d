import { Fault } from '../../model/problems';
import type { Part, Reading, Source } from '../sources/source';
import type { Finder, Found } from './finder';
import type { Fit, Fitting } from './fit';
import { POINT_CURRENCIES } from './number-forms';

const EITHER_MARK = '^\\D*[1-9]\\d{0,2}[.,]\\d{3}\\D*$';
const DAY_AND_MONTH = '^\\s*(\\d\\d?)[/.-] ?(\\d\\d?)[/.-]';

const shown = ({ text, place }: Found): string => `"${text}" (${place})`;

const unsureMark = (column: string, found: Found, more = ''): Fault =>
  new Fault(
    `in column "${column}", the mark in ${shown(found)} could be a decimal mark or part thousands. Set decimal: point or decimal: comma${more}.`,
  );

const unsureOrder = (column: string, found: Found, more = ''): Fault =>
  new Fault(
    `the dates in column "${column}", such as ${shown(found)}, could be day-first or month-first. Set date_order: dmy or date_order: mdy${more}.`,
  );

const APART = ', and read files that differ in this in separate steps';

/** Chooses between a decimal point and a comma, and between day and month first. Only the file may settle it, or else the user. */
export class Conventions {
  private readonly parts: Part[];

  constructor(
    private readonly source: Source,
    private readonly reading: Reading,
    private readonly fittings: Fitting[],
    private readonly finder: Finder,
  ) {
    this.parts = source.parts ?? [{ start: 0, dialect: source.dialect }];
  }

  async choose(fitting: Fitting): Promise<Fit | undefined> {
    const [first, second] = fitting.fits;
    const fit = first && second ? await this.settle(fitting, first, second) : first;
    const { decimal, date_order: order } = this.reading.settings;
    const convention = fit?.form.convention;
    if (fit && !decimal && (convention === '.' || convention === ',')) await this.checkMarks(fitting, fit);
    if (!order && (convention === 'dmy' || convention === 'mdy')) await this.checkOrder(fitting, convention);
    return fit;
  }

  private hasRealFractions({ column }: Fitting): boolean {
    const { table, hints } = this.source;
    return hints[table.columns.findIndex(({ name }) => name === column)]?.hasFractions ?? false;
  }

  /** Among real numbers, only a typed one such as `1,234.50` does. */
  private showsMark(fitting: Fitting): boolean {
    return !this.hasRealFractions(fitting) || fitting.seen.some((text) => /,\d{3}\.\d/.test(text));
  }

  private async settle(fitting: Fitting, first: Fit, second: Fit): Promise<Fit> {
    const { column, text } = fitting;
    const isNumber = first.form.type === 'NUMBER';
    const settled = isNumber ? await this.markOfFile(fitting, first) : undefined;
    if (settled) return settled;
    const doubt = await this.finder.firstWhere(column, `${first.form.read(text)} <> ${second.form.read(text)}`);
    if (doubt) throw (isNumber ? unsureMark : unsureOrder)(column, doubt);
    return first;
  }

  /** The mark that the rest of the file shows or suggests. */
  private async markOfFile(fitting: Fitting, point: Fit): Promise<Fit | undefined> {
    const { unit } = point.form;
    const marks = new Set(
      this.fittings.flatMap((each) =>
        each.fits.length === 1 && each.fits[0]?.scale && this.showsMark(each)
          ? (each.fits[0].form.convention ?? [])
          : [],
      ),
    );
    const settled = marks.size === 1 ? fitting.fits.find(({ form }) => marks.has(form.convention ?? '.')) : undefined;
    if (settled && (settled !== point || this.parts.every(({ dialect }) => dialect === ','))) return settled;
    if (POINT_CURRENCIES.includes(unit ?? '')) return point;
    const isContinental =
      this.parts.some(({ dialect }) => dialect === ';') ||
      this.fittings.some(({ seen }) => /^\d\d?\.\d\d?\.\d{4}/.test(seen[0] ?? ''));
    const isPoint = settled || (point.scale > 0 && unit === undefined && !isContinental);
    return isPoint && !(await this.looksGrouped(fitting)) ? point : undefined;
  }

  /** A program that writes decimals would give `850.000` beside `1.200`, or `1.2` beside `850`. */
  private async looksGrouped({ text }: Fitting): Promise<boolean> {
    const [found] = await this.reading.tables.row(`
      SELECT bool_or(regexp_matches(${text}, '\\.\\d\\d0')) AND bool_or(regexp_matches(${text}, '^[^.]*[1-9][^.]*$'))
      FROM ${this.source.table.sql}`);
    return found === true;
  }

  /** For each part, the first row that meets each condition. */
  private async firstRows(conditions: string[]): Promise<(Part & { rows: (number | undefined)[] })[]> {
    const tests = conditions.map((condition, at) => `${condition} AS test${at}`);
    const found = await this.reading.tables.rows(`
      SELECT start, ${conditions.map((_, at) => `min(CASE WHEN test${at} THEN position END)`)}
      FROM (SELECT row_number() OVER () - 1 AS position, ${tests} FROM ${this.source.table.sql})
        ASOF JOIN (SELECT unnest([${this.parts.map(({ start }) => start)}]::BIGINT[]) AS start) ON position >= start
      GROUP BY start`);
    const byStart = new Map(
      found.map(([start, ...rows]) => [Number(start), rows.map((row) => (row === null ? undefined : Number(row)))]),
    );
    return this.parts.map((part) => ({ ...part, rows: byStart.get(part.start) ?? [] }));
  }

  /** That one kind of file shows its mark says nothing of `1.234` in another, nor does a real number in a sheet of a typed one. */
  private async checkMarks(fitting: Fitting, { form }: Fit): Promise<void> {
    const { column, text } = fitting;
    const hasReal = this.hasRealFractions(fitting);
    const isOneDialect = new Set(this.parts.map(({ dialect }) => dialect)).size <= 1;
    if ((isOneDialect && !hasReal) || POINT_CURRENCIES.includes(form.unit ?? '')) return;
    const isOpen = `regexp_matches(${text}, '${EITHER_MARK}')`;
    const proves = `regexp_matches(${text}, '\\d[.,]\\d') AND NOT ${isOpen}`;
    const hasComma = `contains(${text}, ',')`;
    const parts = await this.firstRows([isOpen, `${isOpen} AND ${hasComma}`, proves, `${proves} AND ${hasComma}`]);
    const isPoint = form.convention === '.';
    const proven = new Set(
      parts.flatMap(({ dialect, rows: [, , proof, typedProof] }) =>
        (hasReal && dialect?.length !== 1 ? typedProof : proof) === undefined ? [] : [dialect],
      ),
    );
    for (const { dialect, rows } of parts) {
      const row = isPoint && dialect !== ';' ? rows[1] : rows[0];
      if (row === undefined || proven.has(dialect) || dialect === (isPoint ? ',' : ';')) continue;
      throw unsureMark(column, await this.finder.at(column, row), isOneDialect ? '' : APART);
    }
  }

  /** One file's `13/02/2026` is weak evidence for another's `01/02/2026`, and none if that is of another kind. */
  private async checkOrder({ column, text }: Fitting, order: 'dmy' | 'mdy'): Promise<void> {
    if (this.parts.length < 2) return;
    const [one, other] = [1, 2].map(
      (group) => `TRY_CAST(regexp_extract(${text}, '${DAY_AND_MONTH}', ${group}) AS INTEGER)`,
    );
    const larger = `greatest(${one}, ${other})`;
    const parts = await this.firstRows([`${larger} <= 12 AND ${one} <> ${other}`, `${larger} > 12`]);
    const proven = new Set(parts.flatMap(({ dialect, rows: [, proof] }) => (proof === undefined ? [] : [dialect])));
    const open = parts.filter(({ rows: [doubt, proof] }) => doubt !== undefined && proof === undefined);
    const part = open.find(({ dialect }) => !proven.has(dialect)) ?? open[0];
    if (!part) return;
    const found = await this.finder.at(column, part.rows[0] ?? 0);
    if (!proven.has(part.dialect)) throw unsureOrder(column, found, APART);
    this.reading.log(
      'warning',
      `in column "${column}", ${shown(found)} is read ${order === 'dmy' ? 'day' : 'month'} first only because the dates of other files are. Set date_order: ${order} if that is right.`,
    );
  }
}
