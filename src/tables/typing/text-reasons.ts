import { Fault } from '../../model/problems';
import type { ColumnType } from '../../model/step-types/shared-settings';
import type { Reading, TextHints } from '../sources/source';
import { DATE_FORMS } from './date-forms';
import { isAmount, isCutByExcel, isErrorValue, isPlaceholder } from './doubts';
import type { Finder } from './finder';
import { type Fitting, firstMisfit } from './fit';
import { looksLike } from './form';

const ifEmpty = (text: string): string =>
  isPlaceholder(text) || isErrorValue(text) ? ` If that means no value, set empty_values: ${text.trim()}` : '';

/** Says why a column is text where that is a surprise, and what would give it a type. */
export class TextReasons {
  constructor(
    private readonly reading: Reading,
    private readonly finder: Finder,
  ) {}

  async warnOfCutNumbers({ column, seen }: Fitting): Promise<void> {
    const cut = seen.find(isCutByExcel);
    if (!cut) return;
    const found = await this.finder.placeOf(column, cut);
    this.reading.log(
      'warning',
      `in column "${column}", "${cut}" (${found?.place}) looks like a long number whose last digits Excel cut off. If it is an id, use the file as it was before Excel saved it.`,
    );
  }

  /** Fails on the first value that cannot have the type that the user gave its column. */
  async refuse(fitting: Fitting, forced: ColumnType): Promise<void> {
    const misfit = firstMisfit(fitting);
    if (!misfit) return;
    throw new Fault(
      `column "${fitting.column}" is to be ${forced}, but ${await this.holds(fitting, misfit.text)}. Mend that value, or read the column as text.${ifEmpty(misfit.text)}`,
      { setting: 'types' },
    );
  }

  async explain(fitting: Fitting, hints: TextHints | undefined): Promise<void> {
    if (hints?.hasErrorCells || (await this.explainDates(fitting))) return;
    const { column, seen } = fitting;
    const { settings, log } = this.reading;
    const say = async (level: 'info' | 'warning', text: string, wayOut: string) =>
      log(level, `column "${column}" is read as text, because ${await this.holds(fitting, text)}.${wayOut}`);
    const error = seen.find(isErrorValue);
    if (error) return say('warning', error, ifEmpty(error));

    const { text, all = [] } = firstMisfit(fitting) ?? {};
    // A code with a leading zero is text by design.
    if (text === undefined || settings.header === 'no' || /^0\d+$/.test(text)) return;
    if (hints?.hasFractions && !settings.decimal && all.every((each) => /^-?[\d.]+,\d+$/.test(each)))
      return say('warning', text, ' If that is a decimal comma, set decimal: comma.');
    if (seen.every(isAmount))
      return say(
        'warning',
        text,
        ' The amounts of one column must share a decimal mark and a currency, and have no other words.',
      );
    const others = seen.length - all.length;
    if (others < Math.max(2, seen.length / 2) && !(others > 0 && all.every(isPlaceholder))) return;
    const mayBeHeader = text === seen[0] && all.length === 1 && /^[\p{L} ]+$/u.test(text);
    const ifHeader = mayBeHeader ? ' If that row is part of the header, name its rows, as in header: 1-2.' : '';
    return say('info', text, ifEmpty(text) || ifHeader);
  }

  private async holds({ column }: Fitting, seen: string): Promise<string> {
    const found = await this.finder.placeOf(column, seen);
    return `${found?.place} holds "${found?.text}"`;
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
}
