import { Fault } from '../../model/problems';
import type { ColumnType } from '../../model/step-types/shared-settings';
import { sqlName } from '../../model/tokens/sql-renderer';
import type { Reading, Source, TextHints } from '../sources/source';
import { decimalType, MOST_EXACT_DECIMALS, type Table } from '../table';
import { Conventions } from './conventions';
import { DASHED_SHORT_DATES, DATE_FORMS, FORCED_DATE_FORMS } from './date-forms';
import { isAmount, isCutByExcel, isErrorValue, isPlaceholder } from './doubts';
import { Finder } from './finder';
import { type Fit, type Fitting, firstMisfit, fitColumns } from './fit';
import { castTo, type Form, looksLike } from './form';
import { booleanForm, NATIVE_NUMBER_FORMS, numberForms } from './number-forms';

const FOUND_NUMBER_FORMS = [booleanForm(false), ...numberForms(false)];

function candidatesFor(hints: TextHints, forced: ColumnType | undefined, { settings }: Reading): Form[] {
  const mark = settings.decimal ?? (hints.hasFractions ? '.' : undefined);
  const allowed = (forms: Form[], convention: string | undefined) =>
    forms.filter((form) => !convention || !form.convention || form.convention === convention);
  const numbers = (forms: Form[]) => (hints.isNative ? NATIVE_NUMBER_FORMS : allowed(forms, mark));
  if (forced === 'text') return [];
  if (forced === 'boolean') return [booleanForm(true)];
  if (forced === 'date' || forced === 'datetime' || forced === 'time')
    return allowed(
      [...FORCED_DATE_FORMS[forced], ...(forced === 'date' && settings.date_order ? DASHED_SHORT_DATES : [])],
      settings.date_order,
    );
  if (forced) return numbers(numberForms(true));
  return [
    ...(hints.isNative ? [booleanForm(false)] : []),
    ...(hints.notNumbers ? [] : numbers(FOUND_NUMBER_FORMS)),
    ...(hints.notDates ? [] : allowed(DATE_FORMS, settings.date_order)),
  ];
}

const WHOLE_DECIMAL = decimalType(0, 19);

const significant = (number: string): string => `trim(regexp_replace(${number}, '[eE].*|\\D', '', 'g'), '0')`;

/** Decides the types of one source's text columns. This is the one rule that every source shares. */
class Typing {
  private readonly finder: Finder;
  private readonly conventions: Conventions;

  constructor(
    private readonly source: Source,
    private readonly reading: Reading,
    fittings: Fitting[],
  ) {
    this.finder = new Finder(source, reading.tables);
    this.conventions = new Conventions(source, reading, fittings, this.finder);
  }

  /** SQL for the column in its type; undefined if it stays text. */
  async convert(fitting: Fitting, forced: ColumnType | undefined): Promise<string | undefined> {
    if (!forced) await this.warnOfCutNumbers(fitting);
    const fit = await this.conventions.choose(fitting);
    if (!fit) {
      if (forced && forced !== 'text' && fitting.seen.length === 0) return `NULL::${EMPTY_TYPES[forced]}`;
      await this.explainText(fitting, forced);
      return undefined;
    }
    const value = fit.form.read(fitting.text);
    if (fit.form.type === 'NUMBER') return this.convertNumber(fitting, fit, value, forced);
    if (forced === 'decimal') return `${value}::${WHOLE_DECIMAL}`;
    return forced === 'double' ? `${value}::DOUBLE` : value;
  }

  /** Whether these few values are all that keep a column from a type. A code with a leading zero is text by design. */
  private isSurprise({ seen }: Fitting, misfits: string[]): boolean {
    if (this.reading.settings.header === 'no' || /^0\d+$/.test(misfits[0] ?? '')) return false;
    const others = seen.length - misfits.length;
    return (
      others >= Math.max(2, seen.length / 2) || (others > 0 && misfits.every(isPlaceholder)) || seen.every(isAmount)
    );
  }

  private async warnOfCutNumbers(fitting: Fitting): Promise<void> {
    const cut = fitting.seen.find(isCutByExcel);
    if (!cut) return;
    const found = await this.finder.placeOf(fitting.column, cut);
    this.reading.log(
      'warning',
      `in column "${fitting.column}", "${cut}" (${found?.place}) looks like a long number whose last digits Excel cut off. If it is an id, use the file as it was before Excel saved it.`,
    );
  }

  private async explainText(fitting: Fitting, forced: ColumnType | undefined): Promise<void> {
    const { column } = fitting;
    const { table, hints } = this.source;
    if (!forced && hints[table.columns.findIndex(({ name }) => name === column)]?.hasErrorCells) return;
    if (!forced && (await this.explainDates(fitting))) return;
    const misfit = firstMisfit(fitting);
    const error = forced ? undefined : fitting.seen.find(isErrorValue);
    if (!misfit || !(forced || error || this.isSurprise(fitting, misfit.all))) return;
    const text = error ?? misfit.text;
    const found = await this.finder.placeOf(column, text);
    const holds = `${found?.place} holds "${found?.text}"`;
    const ifEmpty =
      isPlaceholder(text) || isErrorValue(text) ? ` If that means no value, set empty_values: ${text.trim()}` : '';
    if (forced)
      throw new Fault(
        `column "${column}" is to be ${forced}, but ${holds}. Mend that value, or read the column as text.${ifEmpty}`,
        { setting: 'types' },
      );
    const isFirst = text === fitting.seen[0] && misfit.all.length === 1 && /^[\p{L} ]+$/u.test(text) && !ifEmpty;
    const ifHeader = isFirst ? ' If that row is part of the header, name its rows, as in header: 1-2.' : '';
    const isAmounts = fitting.seen.every(isAmount);
    const ifAmounts = isAmounts
      ? ' The amounts of one column must share a decimal mark and a currency, and have no other words.'
      : '';
    this.reading.log(
      error || isAmounts ? 'warning' : 'info',
      `column "${column}" is read as text, because ${holds}.${ifEmpty}${ifHeader}${ifAmounts}`,
    );
  }

  /** Warns of a column that looks like nothing but dates, and still is text. */
  private async explainDates(fitting: Fitting): Promise<boolean> {
    const { column, candidates, seen } = fitting;
    const isDate = (text: string) => DATE_FORMS.some((form) => looksLike(form, text));
    if (!candidates.some(({ type }) => type === 'DATE') || !seen.every(isDate)) return false;
    const misfit = firstMisfit(fitting);
    if (!misfit) return false;
    const found = await this.finder.placeOf(fitting.column, misfit.text);
    const order = this.reading.settings.date_order;
    const reason = order ? `is no date under date_order: ${order}` : 'is no date, or not written as the others are';
    this.reading.log(
      'warning',
      `column "${column}" is read as text, because "${found?.text}" (${found?.place}) ${reason}.`,
    );
    return true;
  }

  private async convertNumber(
    { column }: Fitting,
    { scale, wholeDigits }: Fit,
    digits: string,
    forced: ColumnType | undefined,
  ) {
    const refuse = async (condition: string, reason: string) => {
      const found = await this.finder.firstWhere(column, condition);
      if (found)
        throw new Fault(
          `column "${column}" is to be ${forced}, but ${found.place} holds "${found.text}", which ${reason}.`,
          { setting: 'types' },
        );
    };
    const [double, integer] = [castTo('DOUBLE')(digits), castTo('BIGINT')(digits)];
    const isRounded = `${significant(digits)} <> ${significant(`${double}::VARCHAR`)}`;
    if (forced === 'double') {
      const isLost = `NOT isfinite(${double}) OR (${double} = 0 AND ${significant(digits)} <> '')`;
      if (wholeDigits + scale > 300) await refuse(isLost, 'is beyond what a double holds. Read the column as text');
      return double;
    }
    const fitsDecimal = wholeDigits + scale <= 38;
    // Text becomes a narrow decimal several times faster than a wide one.
    const decimal = `${castTo(`DECIMAL(${wholeDigits + scale <= 18 ? 18 : 38},${Math.min(scale, 38)})`)(digits)}::${decimalType(scale, wholeDigits)}`;
    if (forced && !fitsDecimal) await refuse(isRounded, 'has too many digits. Read the column as text');
    if (forced === 'integer' && scale > 0)
      await refuse(`${fitsDecimal ? decimal : double} % 1 <> 0`, 'would be rounded. Read the column as decimal');
    if (scale === 0 || forced === 'integer') {
      const fitsInteger =
        wholeDigits <= 18 ||
        (wholeDigits === 19 && !(await this.finder.firstWhere(column, `${digits} IS NOT NULL AND ${integer} IS NULL`)));
      if (fitsInteger) return forced === 'decimal' ? `${integer}::${WHOLE_DECIMAL}` : integer;
      // Twenty digits are an id, unless they were written as 1e20.
      if (!forced && !(await this.finder.firstWhere(column, `contains(lower(${digits}), 'e')`))) return undefined;
    }
    const isComputed = !forced && (scale > MOST_EXACT_DECIMALS || wholeDigits > 19);
    if ((isComputed || !fitsDecimal) && !(await this.finder.firstWhere(column, isRounded))) return double;
    return fitsDecimal ? decimal : undefined;
  }
}

const EMPTY_TYPES = {
  integer: 'BIGINT',
  decimal: decimalType(2),
  double: 'DOUBLE',
  boolean: 'BOOLEAN',
  date: 'DATE',
  datetime: 'TIMESTAMP',
  time: 'TIME',
};

export async function typeColumns(source: Source, forced: Map<string, ColumnType>, reading: Reading): Promise<Table> {
  const { table, hints } = source;
  const candidates = table.columns.flatMap(({ name }, index) => {
    const forms = hints[index] && candidatesFor(hints[index], forced.get(name), reading);
    return forms?.length ? [[name, forms] as const] : [];
  });
  const fittings = await fitColumns(reading.tables, table, new Map(candidates));
  const typing = new Typing(source, reading, fittings);
  const converted = new Map<string, string>();
  for (const fitting of fittings) {
    const value = await typing.convert(fitting, forced.get(fitting.column));
    if (value) converted.set(fitting.column, value);
  }
  if (converted.size === 0) return table;
  const columns = table.columns.map(({ name }) => `${converted.get(name) ?? sqlName(name)} AS ${sqlName(name)}`);
  const typed = await reading.tables.create(`SELECT ${columns} FROM ${table.sql}`);
  await reading.tables.drop(table);
  return typed;
}
