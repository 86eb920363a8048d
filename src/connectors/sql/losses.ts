import { Fault } from '../../model/problems';
import { sqlName, sqlString } from '../../model/tokens/sql-renderer';
import { asText, type Table } from '../../tables/table';
import type { Tables } from '../../tables/tables';
import { isTemporal, type Loaded, shapeOf } from './columns';
import { textFor } from './send';

/** SQL that finds a value which its target would alter without a word, and the way out. */
type Risk = [condition: string, wayOut: string];

const ROUND = 'Round it in a sql step, or widen the column.';
const CONVERT = "Convert it in a sql step, or change the column's type.";

const digitsOf = (text: string): string => `trim(regexp_replace(${text}, '[eE].*|\\D', '', 'g'), '0')`;

/** `surely` is how many digits the type holds whatever they are. */
const losesDigits = (text: string, type: string, surely: number): string =>
  `CASE WHEN length(${text}) > ${surely} THEN ${digitsOf(text)} <> ${digitsOf(`try_cast(${text} AS ${type})::VARCHAR`)} END`;

function numberRisks({ source, target: { kind, scale } }: Loaded): Risk[] {
  const [from, text] = [shapeOf(source), asText(source)];
  const risks: Risk[] = [];
  if (from.kind === 'text')
    risks.push([`regexp_full_match(${text}, '\\s*((\\+|-?0\\d)[\\d.]*|\\d+[eE]\\d+)\\s*')`, CONVERT]);
  if (scale !== undefined && (from.scale ?? Infinity) > scale && from.kind !== 'boolean') {
    const double = `try_cast(${text} AS DOUBLE)`;
    const byValue = `round(${double}, ${scale}) <> ${double}`;
    const byDigits = `regexp_matches(${text}, '\\.\\d{${scale}}\\d*[1-9]')`;
    risks.push([
      scale < 0 ? byValue : `CASE WHEN contains(lower(${text}), 'e') THEN ${byValue} ELSE ${byDigits} END`,
      ROUND,
    ]);
  }
  const isWhole = `try_cast(${text} AS BIGINT)::VARCHAR = ${text}`;
  if (kind === 'float') risks.push([losesDigits(text, 'FLOAT', 6), ROUND]);
  if (kind === 'double' && from.kind !== 'double') risks.push([losesDigits(text, 'DOUBLE', 15), ROUND]);
  if (kind === 'dynamic' && (from.kind === 'decimal' || from.kind === 'text'))
    risks.push([`${losesDigits(text, 'DOUBLE', 15)} AND (${isWhole}) IS NOT TRUE`, 'Declare the column as TEXT.']);
  return risks;
}

const DAY = String.raw`\d{4}-\d\d-\d\d`;
const CLOCK = String.raw`\d\d:\d\d(:\d\d(\.\d+)?)?`;

/** A server would guess at any other text, or drop its offset. */
const ISO_FORMS: Record<string, string> = {
  date: `${DAY}([ T]${CLOCK})?`,
  datetime: `${DAY}([ T]${CLOCK})?`,
  instant: String.raw`${DAY}([ T]${CLOCK}(Z|[+-]\d\d(:\d\d){0,2})?)?`,
  time: `-?\\d?${CLOCK}`,
};

function timeRisks(column: Loaded): Risk[] {
  const { kind, scale = 6 } = column.target;
  const [from, text] = [shapeOf(column.source).kind, asText(column.source)];
  const isAlike = isTemporal(from) && (from === 'time') === (kind === 'time');
  const risks: Risk[] = isAlike ? [] : [[`NOT regexp_full_match(${text}, '${ISO_FORMS[kind]}')`, CONVERT]];
  if (kind === 'date' && from !== 'date') risks.push([`contains(${textFor(column)}, ':')`, CONVERT]);
  else if (from !== 'date' && (scale < 6 || !isAlike || column.source.type.endsWith('_NS')))
    risks.push([
      `regexp_matches(${text}, ':\\d\\d\\.\\d{${scale}}\\d*[1-9]')`,
      'Cut it with date_trunc in a sql step, or widen the column.',
    ]);
  return risks;
}

/** The parts that are finer than an interval's last field. */
const FINER: Record<string, string> = {
  ...{ year: 'mon|day|:', month: 'day|:', day: ':' },
  ...{ hour: String.raw`:[\d:.]*[1-9]`, minute: String.raw`:\d\d:[\d.]*[1-9]` },
};

/** Rarer types, which their kind says too little about. */
function declaredRisks({ source, target: { declared, kind, length } }: Loaded): Risk[] {
  const text = asText(source);
  const has = (pattern: string) => `regexp_matches(${text}, '${pattern}')`;
  const isText = shapeOf(source).kind === 'text';
  const rules: [RegExp, (part: string) => string | false][] = [
    [/^name\b(?!\[)/, () => `strlen(${text}) > 63`],
    [/^"char"$/, () => `strlen(${text}) > 1`],
    [
      /^(?:time|interval|numeric)[\w ]*\((?:\d+,)?(\d+)\)/,
      (scale) => (kind === 'array' || kind === 'other') && has(String.raw`\.\d{${scale}}\d*[1-9]`),
    ],
    [
      /^interval (?:\w+ to )?(year|month|day|hour|minute)$/,
      (field) => `${has(FINER[field] ?? '')} AND ${text} <> '00:00:00'`,
    ],
    [/^(?:date|timestamp).*\[\]$/, () => has(String.raw`(^|[^\d:.+-])\d\d?[./-]\d\d?[./-]\d`)],
    [/^date\[\]$/, () => has(String.raw`\d[ T][\d:]*[1-9]`)],
    // MySQL takes a number that is no member for a member's position.
    [
      /^(?:enum|set)\((.*)\)/s,
      (members) => `${has(String.raw`^\d+$`)} AND NOT contains(${sqlString(members)}, chr(39) || ${text} || chr(39))`,
    ],
    [/^year\b/, () => kind === 'integer' && has(String.raw`^\d\d?$`)],
    [/^char\(/, () => length !== undefined && has(' $')],
    [
      /^(date|timestamp)/i,
      () => kind === 'dynamic' && isText && `NOT regexp_full_match(${text}, '${ISO_FORMS.instant}')`,
    ],
  ];
  return rules.flatMap(([pattern, conditionFor]): Risk[] => {
    const found = pattern.exec(declared);
    const condition = found && conditionFor(found[1] ?? '');
    return condition ? [[condition, CONVERT]] : [];
  });
}

function risksOf(column: Loaded): Risk[] {
  const { source, target } = column;
  if (source.type === 'BLOB')
    return ['blob', 'dynamic', 'any'].includes(target.kind) ? [] : [[`${sqlName(source.name)} IS NOT NULL`, CONVERT]];
  if (isTemporal(target.kind)) return timeRisks(column);
  if (['integer', 'decimal', 'double', 'float', 'dynamic'].includes(target.kind)) return numberRisks(column);
  return target.kind === 'text' && target.length !== undefined
    ? [[`length(${textFor(column)}) > ${target.length}`, 'Shorten it in a sql step, or widen the column.']]
    : [];
}

/** Servers round a number or a time to fit its column, and cut spaces off a text, in silence. */
export async function refuseLosses(tables: Tables, rows: Table, columns: Loaded[]): Promise<void> {
  const risks = columns.flatMap((column) =>
    [...risksOf(column), ...declaredRisks(column)].map(([condition, wayOut]) => ({ column, condition, wayOut })),
  );
  if (risks.length === 0) return;
  const found = await tables.row(`SELECT ${risks.map(({ condition }) => `bool_or(${condition})`)} FROM ${rows.sql}`);
  const risk = risks[found.indexOf(true)];
  if (!risk) return;
  const { source, target } = risk.column;
  const row = (await tables.firstRow(rows, risk.condition)) ?? 0;
  const [text] = await tables.row(`SELECT ${asText(source)} FROM ${rows.sql} LIMIT 1 OFFSET ${row}`);
  const shown = JSON.stringify(String(text).replace(/(?<=^.{60}).+/su, '…'));
  throw new Fault(
    `row ${row + 1} holds ${shown}, which the column "${target.name}" (${target.declared.replace(/ (COLLATE|CHARACTER SET) .*/, '')}) would not keep as it is. ${risk.wayOut}`,
    { setting: 'from' },
  );
}
