import { sqlName } from '../../model/tokens/sql-renderer';
import type { Reading } from '../sources/source';
import { decimalType, MOST_EXACT_DECIMALS, type Table } from '../table';
import { DATE_FORMS } from './date-forms';
import { type Fitting, fitColumns } from './fit';
import { type Form, looksLike, trimmed, whenMatching } from './form';
import { PLAIN } from './number-forms';
import { candidatesFor, FOUND_NUMBER_FORMS } from './type-columns';

/** SQL for a text's value, which fails the query if the text has another form. */
export type Conversion = (text: string) => string;

const checked =
  (form: Pick<Form, 'pattern' | 'isUsual' | 'read'>): Conversion =>
  (text) =>
    `coalesce(${whenMatching(form, text, form.read(text))}, CASE WHEN ${trimmed(text)} <> '' THEN error('') END)`;

function conversionOf({ column, text, fits: [fit, other] }: Fitting, withDecimals: boolean): Conversion | undefined {
  if (!fit || other || text !== sqlName(column)) return undefined;
  const { form, scale } = fit;
  if (form.convention === undefined) return checked(form);
  if (form !== PLAIN || !withDecimals || scale < 1 || scale > MOST_EXACT_DECIMALS) return undefined;
  const pattern = `-?(0|[1-9]\\d{0,${17 - scale}})(\\.\\d{1,${scale}})?`;
  return checked({ pattern, read: (digits) => `${digits}::DECIMAL(18,${scale})::${decimalType(scale)}` });
}

/**
 * The conversions, by column name, that a file's first rows suggest. If all its other rows pass them too, those columns
 * are what `typeColumns` would make of them, without ever being held as text.
 */
export async function earlyConversions(sample: Table, reading: Reading): Promise<Map<string, Conversion>> {
  const { types, tidy_text, empty_values, fill_down } = reading.settings;
  if (tidy_text || empty_values || fill_down || types) return new Map();
  const forms = candidatesFor({}, undefined, reading);
  const fittings = await fitColumns(reading.tables, sample, new Map(sample.columns.map(({ name }) => [name, forms])));
  // A column that is yet to be settled may need another's text to show it the file's decimal mark.
  const withDecimals = fittings.every((each) => conversionOf(each, true) || (each.fits.length === 0 && !each.isEmpty));
  return new Map(
    fittings.flatMap((fitting) => {
      const conversion = conversionOf(fitting, withDecimals);
      return conversion ? [[fitting.column, conversion] as const] : [];
    }),
  );
}

export const looksTyped = (text: string): boolean =>
  [...FOUND_NUMBER_FORMS, ...DATE_FORMS].some((form) => looksLike(form, text));
