/** What rows that are no data say of themselves. The patterns for totals suit JavaScript and DuckDB alike. */

const TOTAL_WORDS =
  '(sub[ -]?)?totals?|sous-total|(sub)?totaal|total[et]|(zwischen|gesamt|end)?summe|gesamt(ergebnis)?|ergebnis|razem|celkem|итого';
const UNSPACED_TOTAL_WORDS = '合計|合计|総計|总计|小計|小计|集計|합계|소계';

/** A label that says nothing but "total". */
export const TOTAL = new RegExp(
  `^((grand|overall|report) )?(${TOTAL_WORDS}|${UNSPACED_TOTAL_WORDS}|total (general|geral|général)|sum)( \\(\\d+ \\p{L}+\\))?\\s*[:：]?$`,
  'iu',
);

/** `Total for Alice` and `East Total`, but also `Total Energies`; and the stars of SAP's lists. */
export const MAY_BE_TOTAL = `^\\s*(((grand|overall|report) )?(${TOTAL_WORDS}|sum)([ :].*)?|.* (${TOTAL_WORDS}):?|.*(${UNSPACED_TOTAL_WORDS}).?|\\*+( .*)?)\\s*$`;

export const STATISTIC = /^(average|avg|mean|median|min(imum)?|max(imum)?|count|durchschnitt|mittelwert|平均)\s*:?$/i;

/** What programs and people put below a table. DOS ends a file with Ctrl-Z. */
export const NOTE =
  /^(```$|\cZ$|[-=_]{3,}$|©|copyright (\(c\)|©)|(sources?|notes?|quelle|出典)\s*[:：]|(report )?(exported|generated|printed|downloaded)(:| (at|by|from|on)\b)|end of (report|file)$|\(\d+ rows?( affected)?\)$|\d+ rows? selected|.*\b(accrual|cash) basis\b)/i;

/** A line across a printed list. */
export const RULE = '^[\\s|+]*[-=_]{8}[-=_|+\\s]*$';

export const isRule = (values: string[]): boolean => new RegExp(RULE).test(values.join(''));

export const UNIT =
  /^([[(]\D{1,15}[\])]|(in )?(\p{Sc}|%|°[CF]?|USD|EUR|GBP|JPY|CHF|[mk]?g|lbs?|[cmk]?m[²³]?|m?l|kWh?|m?s|min|h|hours|days|years|pcs|units|円|個|人))$/iu;
