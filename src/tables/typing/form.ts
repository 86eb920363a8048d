import { sqlString } from '../../model/tokens/sql-renderer';

/** Two forms of one family may fit the same text and mean different values by it. */
export type Convention = '.' | ',' | 'dmy' | 'mdy';

/** One way to spell a type's values. A column has a form only if every one of its values fits. */
export interface Form {
  /** `NUMBER` leaves the exact type to be chosen from the digits. */
  type: 'NUMBER' | 'BIGINT' | 'BOOLEAN' | 'DATE' | 'TIMESTAMP' | 'TIMESTAMPTZ' | 'TIME';
  /** Must match the whole value, in syntax that JavaScript and DuckDB share. Case is ignored. */
  pattern: string;
  /** Found in every value that fits. Most others lack it, which saves compiling a long pattern. */
  sign?: RegExp;
  /** SQL that spares most values the pattern: true only of a value that fits, and several times quicker. */
  isUsual?(text: string): string;
  /** Must be found in at least one value: without it, the column is more likely codes or phone numbers. */
  evidence?: string;
  convention?: Convention;
  /** The currency or percent sign that its numbers carry. */
  unit?: string;
  /** SQL for the value; NULL if it only looks like one. For a `NUMBER`, SQL for its plain digits. */
  read(text: string): string;
}

/** Spaces as they come in exports, the non-breaking ones too. */
export const SPACES = ' \t\u00a0\u202f';
export const PAD = `[${SPACES}]*`;

export const trimmed = (text: string): string => `trim(${text}, ${sqlString(SPACES)})`;

export const castTo = (type: string) => (text: string) => `TRY_CAST(${text} AS ${type})`;

const compiled = new Map<string, RegExp>();

export function looksLike({ type, pattern, unit, sign }: Form, text: string): boolean {
  if (sign && !sign.test(text)) return false;
  // Most text fails here, which saves compiling the patterns.
  if (type !== 'BOOLEAN' && !/\d|- {2}/.test(text) && !(unit && text.includes(unit))) return false;
  if (!compiled.has(pattern)) compiled.set(pattern, new RegExp(`^(?:${pattern})$`, 'i'));
  return compiled.get(pattern)?.test(text) ?? false;
}

export const sqlMatches = (text: string, pattern: string): string =>
  `regexp_full_match(${text}, ${sqlString(pattern)}, 'i')`;

/** SQL for `outcome` if the text matches the pattern, or is in the usual spelling. */
export const whenMatching = ({ pattern, isUsual }: Pick<Form, 'pattern' | 'isUsual'>, text: string, outcome: string) =>
  `CASE ${isUsual ? `WHEN ${isUsual(text)} THEN ${outcome}` : ''} WHEN ${sqlMatches(text, pattern)} THEN ${outcome} END`;

/** SQL for whether a value fits. One of nothing but spaces counts as empty, and so fits any form. */
export function sqlFits(form: Form, text: string): string {
  const isValid = form.type.startsWith('TIME') || form.type === 'DATE' ? `${form.read(text)} IS NOT NULL` : 'true';
  return `CASE WHEN ${text} IS NULL OR ${whenMatching(form, text, isValid)} THEN true ELSE ${trimmed(text)} = '' END`;
}
