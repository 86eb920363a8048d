import { sqlString } from '../../model/tokens/sql-renderer';
import { castTo, type Form, PAD, trimmed } from './form';

const WHOLE = '(0|[1-9]\\d*)';
/** Japanese accounts mark a loss with a triangle. */
const MINUS = '[-−▲△]';

/** One unit to a column: dropping the signs from a column of both $ and € would lose something. */
const UNITS =
  '% $ € £ ¥ ￥ ₹ ₩ ₽ ₺ R$ US$ A$ C$ CHF SFr. Fr. EUR USD GBP AUD CAD JPY SEK NOK DKK PLN CZK INR ZAR kr. kr zł Kč Ft 円'.split(
    ' ',
  );

/** Where these are written, the decimal mark is a point. */
export const POINT_CURRENCIES = [...'$£¥￥₹₩円'];

function wholePart(mark: '.' | ',', isForced: boolean): string {
  const separators = [mark === '.' ? ',' : '\\.', "['’]", '[ \u00a0\u202f]'];
  const grouped = separators.map((separator) => `[1-9]\\d{0,2}(${separator}\\d{3})+`);
  if (mark === '.') grouped.push('[1-9]\\d?(,\\d\\d)+,\\d{3}');
  return `(${[isForced ? '\\d+' : WHOLE, ...grouped].join('|')})`;
}

function digits(mark: '.' | ',', isForced: boolean, hasUnit: boolean): string {
  const point = `[${mark}]`;
  // 12E3 is more often a code than 12,000.
  const mantissa = isForced ? `\\d+(${point}\\d+)?e[+-]?` : `\\d(${point}\\d+e[+-]?|e[+-])`;
  const scientific = hasUnit ? '' : `|${mantissa}\\d{1,3}`;
  // 12.- is twelve francs and no cents.
  return `(${wholePart(mark, isForced)}(${point}(\\d+|--?))?|${point}\\d+${scientific})`;
}

export function plainDigits(text: string, mark: '.' | ','): string {
  const withoutUnit = `regexp_replace(${text}, '[A-Za-z]{2,}\\.?|[.,]--?', '', 'g')`;
  const unsigned = `regexp_replace(${withoutUnit}, ${sqlString(`([eE][+-]?)|[^\\d${mark}]`)}, '\\1', 'g')`;
  const isNegative = `regexp_matches(${withoutUnit}, ${sqlString(`(^|[^eE])[-−▲△(]`)})`;
  return `(CASE WHEN ${isNegative} THEN '-' ELSE '' END || nullif(replace(${unsigned}, ',', '.'), ''))`;
}

function dressed(mark: '.' | ',', sign: string | undefined, isForced: boolean): Form {
  const unit = sign?.replace(/[$.]/, '\\$&');
  const number = digits(mark, isForced, unit !== undefined);
  let body = number;
  if (unit === '%') body = `(${number}${PAD}%|0)`;
  else if (unit) body = `(${unit}${PAD}${number}|${number}(${PAD}${unit})?)`;
  const negative = (of: string) => `${MINUS} ?${of}|${of}${MINUS}|\\(${PAD}${of}${PAD}\\)`;
  const unitFirst = unit && unit !== '%' ? `|${unit}${PAD}(${negative(number)})` : '';
  const unitLast = unit ? `|(${negative(number)})${PAD}${unit}` : '';
  // Excel's Accounting format shows zero as a dash, and with no sign it pads that with spaces.
  const zero = unit === '%' ? '' : `|-  ${unit ? `|${unit}${PAD}-|-${PAD}${unit}` : ''}`;
  // +81312345678 is a phone number.
  const plus = isForced
    ? `\\+${body}`
    : `\\+(\\d{1,3}|[1-9]\\d{3,5}|${unit ? body : `${wholePart(mark, false)}[${mark}]\\d+`})`;
  const evidence =
    unit ?? (mark === '.' ? `[.,'’eE\u00a0\u202f]|^${PAD}${MINUS}?\\d+${PAD}$` : ',|^[^.]*(\\.[^.]*){1,2}$');
  return {
    type: 'NUMBER',
    convention: mark,
    unit: sign,
    pattern: `${PAD}(${body}|${negative(body)}${unitFirst}${unitLast}${zero}|${plus})${PAD}`,
    evidence: isForced && !unit ? undefined : evidence,
    read(text) {
      const plain = plainDigits(text, mark);
      if (unit === '%') return `(${plain} || 'e-2')`;
      return `coalesce(${plain}, CASE WHEN contains(${text}, '-') THEN '0' END)`;
    },
  };
}

const INTEGER: Form = {
  type: 'BIGINT',
  pattern: '-?(0|[1-9]\\d{0,17})',
  isUsual: (text) => `strlen(${text}) < 19 AND ${castTo('BIGINT')(text)}::VARCHAR = ${text}`,
  read: castTo('BIGINT'),
};
export const PLAIN: Form = { type: 'NUMBER', convention: '.', pattern: `-?${WHOLE}(\\.\\d+)?`, read: (text) => text };

/** The plain forms come first, as they are the quickest to check. A forced column may have leading zeros. */
export const numberForms = (isForced: boolean): Form[] => [
  INTEGER,
  PLAIN,
  ...(['.', ','] as const).flatMap((mark) => [undefined, ...UNITS].map((unit) => dressed(mark, unit, isForced))),
];

/** For a source whose numbers are numbers already, such as JSON. */
export const NATIVE_NUMBER_FORMS: Form[] = [
  INTEGER,
  { ...PLAIN, convention: undefined },
  { type: 'NUMBER', pattern: `-?${WHOLE}(\\.\\d+)?(e[+-]?\\d+)?`, read: (text) => text },
];

export const PLAIN_BOOLEAN: Form = {
  type: 'BOOLEAN',
  pattern: 'true|false',
  isUsual: (text) => `${text} = 'true' OR ${text} = 'false'`,
  read: (text) => `CASE WHEN ${text} BETWEEN 'A' AND 'z' THEN strlen(${text}) = 4 END`,
};

export const booleanForm = (isForced: boolean): Form => ({
  type: 'BOOLEAN',
  pattern: `${PAD}(true|false${isForced ? '|yes|no|y|n|t|f|1|0' : ''})${PAD}`,
  read: (text) => castTo('BOOLEAN')(trimmed(text)),
});
