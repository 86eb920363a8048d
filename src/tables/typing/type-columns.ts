import { Fault } from '../../model/problems';
import type { ColumnType } from '../../model/step-types/shared-settings';
import { sqlName } from '../../model/tokens/sql-renderer';
import type { Reading, Source, TextHints } from '../sources/source';
import { decimalType, isPlain, MOST_EXACT_DECIMALS, type Table } from '../table';
import { Conventions } from './conventions';
import { DASHED_SHORT_DATES, DATE_FORMS, FORCED_DATE_FORMS } from './date-forms';
import { Finder } from './finder';
import { type Fit, type Fitting, fitColumns } from './fit';
import { castTo, type Form } from './form';
import { booleanForm, NATIVE_NUMBER_FORMS, numberForms, PLAIN_BOOLEAN } from './number-forms';
import { TextReasons } from './text-reasons';

export const FOUND_NUMBER_FORMS = [PLAIN_BOOLEAN, booleanForm(false), ...numberForms(false)];

export function candidatesFor(hints: TextHints, forced: ColumnType | undefined, { settings }: Reading): Form[] {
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

const MOST_CELLS_IN_MEMORY = 1_000_000;
const WHOLE_DECIMAL = decimalType(0, 19);

const significant = (number: string): string => `trim(regexp_replace(${number}, '[eE].*|\\D', '', 'g'), '0')`;

/** Decides the types of one source's text columns. This is the one rule that every source shares. */
class Typing {
  private readonly finder: Finder;
  private readonly conventions: Conventions;
  private readonly reasons: TextReasons;

  constructor(
    private readonly source: Source,
    reading: Reading,
    fittings: Fitting[],
  ) {
    this.finder = new Finder(source, reading.tables);
    this.conventions = new Conventions(source, reading, fittings, this.finder);
    this.reasons = new TextReasons(reading, this.finder);
  }

  /** SQL for the column in its type; undefined if it stays text. */
  async convert(fitting: Fitting, forced: ColumnType | undefined): Promise<string | undefined> {
    if (!forced) await this.reasons.warnOfCutNumbers(fitting);
    const fit = await this.conventions.choose(fitting);
    if (!fit) {
      if (forced && forced !== 'text' && fitting.seen.length === 0) return `NULL::${EMPTY_TYPES[forced]}`;
      const { table, hints } = this.source;
      if (forced) await this.reasons.refuse(fitting, forced);
      else await this.reasons.explain(fitting, hints[table.columns.findIndex(({ name }) => name === fitting.column)]);
      return undefined;
    }
    const value = fit.form.read(fitting.text);
    if (fit.form.type === 'NUMBER') return this.convertNumber(fitting, fit, value, forced);
    if (forced === 'decimal') return `${value}::${WHOLE_DECIMAL}`;
    return forced === 'double' ? `${value}::DOUBLE` : value;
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
  const query = `SELECT ${columns} FROM ${table.sql}`;
  const isLarge =
    table.rowCount * columns.length > MOST_CELLS_IN_MEMORY && table.columns.every(({ type }) => isPlain(type));
  const typed = await (isLarge ? reading.tables.createInFile(query) : reading.tables.create(query));
  await reading.tables.drop(table);
  return typed;
}
