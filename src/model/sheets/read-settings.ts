import { type Field, scanField } from '../field';
import { listOf, nearest, type Problems, unknown } from '../problems';
import { SETTING_NAMES, type StepTypeName, schemasOf, typeOf, VARIABLE_PREFIX } from '../step-types';
import { infoOf, isRequired, parseSetting, placeOf } from '../step-types/declare';
import { isPlainNumber, string } from '../value';
import { type Entry, type Row, settingName } from './rows';

const SETTING_LINE = /^\s*(?:details\.)?([\p{L}\p{N}_.-]+(?: +[\p{L}\p{N}_.-]+)*)\s*[:：](.*)$/iu;

/** A line of a details cell, which is `label` followed by `text`. One that is no setting has no key. */
export interface DetailsLine {
  key: string | undefined;
  label: string;
  text: string;
}

/** The `KEY: value` lines of a details cell. Code may run on over further lines. */
export function splitDetails(details: string): DetailsLine[] {
  const lines: DetailsLine[] = [];
  for (const line of details.split(/\r\n?|\n/)) {
    const [, written, text = line] = SETTING_LINE.exec(line) ?? [];
    const key = written && settingName(written);
    const last = lines.at(-1);
    const startsSetting = key && !/^\s/.test(line) && !text.startsWith(':') && nearest(key, SETTING_NAMES, 1);
    if (last?.key === 'code' && !startsSetting) last.text += `\n${line}`;
    else lines.push({ key, label: line.slice(0, line.length - text.length), text });
  }
  return lines;
}

function readDetails({ cell, value }: Entry, problems: Problems): [string, Entry][] {
  // A line has no cell type of its own, so a number there is taken for one, as Excel would.
  const typed = (text: string) => (isPlainNumber(text) ? { type: 'number' as const, text } : string(text));
  return splitDetails(value.text).flatMap(({ key, label, text }): [string, Entry][] => {
    const line = (label + text).trim();
    if (!key && !/^(#|$)/.test(line))
      problems.error(cell, `the line "${line}" is not a setting. Write each as NAME: value, on a line of its own.`);
    return key && text.trim() ? [[key, { cell, value: typed(text.trim()) }]] : [];
  });
}

/** The setting that a column holds, if it holds one. */
export const settingIn = (column: string): string | undefined =>
  /^(details|var)\./.test(column) ? column.replace(/^details\./, '') : undefined;

function writtenSettings(row: Row, problems: Problems): Map<string, Entry | undefined> {
  const written = new Map<string, Entry | undefined>();
  for (const column of row.filled()) {
    const key = settingIn(column);
    if (key !== undefined) written.set(key, row.entry(column, problems));
  }
  const details = row.entry('details', problems);
  for (const [key, entry] of details ? readDetails(details, problems) : []) {
    if (written.has(key)) problems.error(entry.cell, `${key} is set twice in this row. Remove one.`);
    written.set(key, entry);
  }
  return written;
}

/** A row's settings in the order of their declaration. Those with no tokens are validated at once. */
export function readSettings(row: Row, type: StepTypeName, problems: Problems): Map<string, Field> {
  const schemas = schemasOf(type);
  const written = writtenSettings(row, problems);
  const variables = new Map<string, Field>();
  const misspelt = new Set<string | undefined>();
  for (const [key, entry] of written) {
    if (schemas.has(key) || !entry) continue;
    if (typeOf({ type }).takesVariables && key.startsWith(VARIABLE_PREFIX)) {
      const field = problems.attempt(entry.cell, () => scanField(entry, 'value'));
      if (field) variables.set(key, field);
      continue;
    }
    misspelt.add(nearest(key, schemas.keys()));
    problems.error(
      entry.cell,
      unknown('setting', key, schemas.keys(), `${type} takes ${listOf([...schemas.keys()], 'and', 20) || 'none'}.`),
    );
  }
  const settings = new Map<string, Field>();
  for (const [key, schema] of schemas) {
    const entry = written.get(key);
    const { help, isFixed } = infoOf(schema);
    const place = placeOf(schema, written.has('connection'));
    if (!written.has(key) && !misspelt.has(key) && isRequired(schema)) {
      problems.error(
        row.cell(`details.${key}`, 'details', 'step'),
        `${type} needs the setting "${key}". ${help.replaceAll('`', '')}`,
      );
    }
    const field = entry && problems.attempt(entry.cell, () => scanField(entry, place));
    if (!field) continue;
    if (isFixed && field.tokens.length > 0) {
      problems.error(field.cell, `${key} must be known before the run, so it takes no tokens. Write it out.`);
      continue;
    }
    settings.set(key, field);
    if (place === 'text' && field.tokens.length === 0) {
      problems.attempt(field.cell, () => parseSetting(schema, field.value.text.trim(), field.cell));
    }
  }
  return new Map([...settings, ...variables]);
}
