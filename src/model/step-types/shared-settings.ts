import * as z from 'zod/mini';
import { type ConnectionType, parseConnection } from '../connection';
import type { Field } from '../field';
import { keyword, parseChoice, parseYesNo, splitList, unquote } from '../keywords';
import { Fault } from '../problems';
import { splitItems } from '../tokens/render';
import type { Value } from '../value';
import { choice, type Effect, parsed, setting } from './declare';

export const COLUMN_TYPES = ['text', 'integer', 'decimal', 'double', 'boolean', 'date', 'datetime', 'time'] as const;
export type ColumnType = (typeof COLUMN_TYPES)[number];

const TYPE_SYNONYMS = new Map<string, ColumnType>([
  ['string', 'text'],
  ['varchar', 'text'],
  ['int', 'integer'],
  ['bigint', 'integer'],
  ['number', 'decimal'],
  ['numeric', 'decimal'],
  ['float', 'double'],
  ['bool', 'boolean'],
  ['timestamp', 'datetime'],
]);

function parseTypes(text: string): Map<string, ColumnType> {
  return new Map(
    splitItems(text).map((item) => {
      const [, column, type] = /^(.*[^\s:=])[\s:=]+(\w+)$/.exec(item) ?? [];
      if (!column || !type) throw new Fault(`"${item}" is not a column and its type. Write: zip text, amount decimal.`);
      return [unquote(column), TYPE_SYNONYMS.get(keyword(type)) ?? parseChoice('type', type, COLUMN_TYPES)];
    }),
  );
}

const MOST_HEADER_ROWS = 5;

function parseHeader(text: string): number | [first: number, last: number] | 'no' | undefined {
  const [, first, last = first] = /^([1-9]\d{0,6})(?: ?(?:[-–:+]|to) ?(\d{1,7}))?$/.exec(text) ?? [];
  const rows = Number(last) - Number(first) + 1;
  if (rows === 1) return Number(first);
  if (rows > 1 && rows <= MOST_HEADER_ROWS) return [Number(first), Number(last)];
  if (['no', 'none', 'false', 'n', 'off', '0'].includes(keyword(text))) return 'no';
  if (['yes', 'auto', 'true', 'y', 'on', 'x'].includes(keyword(text))) return undefined;
  throw new Fault(
    `"${text}" is not a header setting. Write the header's row number, up to ${MOST_HEADER_ROWS} rows as in 3-4, or no.`,
  );
}

function parseDecimalMark(text: string): '.' | ',' {
  const mark = keyword(unquote(text));
  if (['.', 'point', 'dot', 'period'].includes(mark)) return '.';
  if ([',', 'comma'].includes(mark)) return ',';
  throw new Fault(`"${text}" is not a decimal mark. Write point or comma.`);
}

const DELIMITERS = new Map(
  Object.entries({ comma: ',', semicolon: ';', tab: '\t', '\\t': '\t', pipe: '|', space: ' ' }),
);

function parseDelimiter(text: string): string {
  const delimiter = DELIMITERS.get(keyword(text)) ?? unquote(text);
  if (/^[^"\r\n]$/.test(delimiter)) return delimiter;
  throw new Fault(`"${text}" is not a delimiter. Write one character, or comma, semicolon, tab, pipe or space.`);
}

export const path = () => parsed((text) => unquote(text.trim()));

export const readingSettings = {
  header: setting(z.optional(parsed(parseHeader)), {
    label: 'Header row',
    help: 'The row number of the header, its rows as in `3-4`, or `no` for columns A, B, …. Blank finds it below any title rows.',
  }),
  total_row: choice(['drop', 'keep'], {
    label: 'Total row',
    help: 'Totals, notes, units and repeated headers are left out, and logged, unless this is `keep`. `drop` leaves out doubtful totals too.',
  }),
  types: setting(z.optional(parsed(parseTypes)), {
    label: 'Column types',
    help: `Types that override the ones found, as in \`zip text, amount decimal\`: ${COLUMN_TYPES.join(', ')}.`,
  }),
  decimal: setting(z.optional(parsed(parseDecimalMark)), {
    label: 'Decimal mark',
    help: 'Settles whether `1,234` is about one or about a thousand.',
    choices: ['point', 'comma'],
  }),
  date_order: choice(['dmy', 'mdy'], {
    label: 'Date order',
    help: 'Settles whether `01/02/2026` is in February or in January.',
  }),
  empty_values: setting(z.optional(parsed((text) => splitItems(text).map((item) => unquote(item).trim()))), {
    label: 'Empty values',
    help: 'Texts that stand for no value, as in `n/a, NULL, -`.',
  }),
  tidy_text: setting(z.optional(parsed(parseYesNo)), {
    label: 'Tidy text',
    help: '`yes` takes padding and invisible marks off text, so that values which look the same are the same.',
    choices: ['yes', 'no'],
  }),
  fill_down: setting(z.optional(parsed((text) => splitItems(text).map(unquote))), {
    label: 'Fill down',
    help: 'Columns in which an empty cell means the value above it, as under merged cells.',
  }),
  file_column: setting(z.optional(z.string()), {
    label: 'File column',
    help: "Adds a column of this name that holds each row's file.",
  }),
};

export type ReadingSettings = Partial<z.output<z.ZodMiniObject<typeof readingSettings>>>;

export const FILE_FORMATS = ['csv', 'tsv', 'json', 'jsonl', 'parquet', 'xlsx'] as const;
export type FileFormat = (typeof FILE_FORMATS)[number];

export const fileSettings = {
  format: choice(FILE_FORMATS, { label: 'Format', help: "Blank goes by the file's extension." }),
  delimiter: setting(z.optional(parsed(parseDelimiter)), {
    label: 'Delimiter',
    help: 'Of a CSV file: one character, or `comma`, `semicolon`, `tab`, `pipe` or `space`.',
  }),
  encoding: setting(z.optional(z.string()), {
    label: 'Encoding',
    help: 'Of a text file, such as `windows-1252`, `shift_jis`, `utf-16` or `utf-8-bom`. Blank is UTF-8.',
  }),
};

export const rowsToWrite = setting(z.string(), {
  label: 'Rows',
  help: 'The result to write, as `${step_NAME}`.',
  place: 'rows',
});

export const writingSettings = <const Mode extends string>(modes: Mode[]) => ({
  mode: choice(modes, { label: 'Mode', help: 'What becomes of the old rows. Blank is `replace`.' }),
  if_empty: choice(['fail', 'keep', 'clear'], {
    label: 'If empty',
    help: 'What an empty result does to a target that has rows: `fail` (the default), `keep` them or `clear` them.',
  }),
});

export const columnList = (label: string, help: string) =>
  setting(z.optional(parsed((text) => splitList(text).map(unquote))), { label, help });

export const pathToRecords = setting(z.optional(z.string()), {
  label: 'Path to records',
  help: 'Where the records are inside a JSON document, as in `data.items`.',
});

/** The setting's text as a keyword, or `usual` if it is blank. With a token in it, it matches no keyword. */
export const wordOf = (settings: Map<string, Field>, key: string, usual: string): string =>
  keyword(settings.get(key)?.value.text ?? usual);

export const effectOfMode = (settings: Map<string, Field>): Effect =>
  ['replace', 'upsert'].includes(wordOf(settings, 'mode', 'replace')) ? 'repeatable' : 'unrepeatable';

export const connectionTo = <const Type extends ConnectionType>(...types: Type[]) =>
  parsed((value: Value) => parseConnection(value, types));

/** Its type follows from the address that it is for, so it is read only once that is known. */
export const storageConnection = setting(z.optional(z.custom<Value>()), {
  label: 'Connection',
  help: 'A block with the keys or the login for an `s3://` or `sftp://` address. Blank uses the usual ones.',
  place: 'connection',
});

export const WRITE_MODES = ['replace', 'append', 'upsert'] as const;
export type WriteMode = (typeof WRITE_MODES)[number];

export const requiredMode = setting(
  parsed((text) => parseChoice('mode', text, WRITE_MODES)),
  { label: 'Mode', help: 'What becomes of the old rows: `replace`, `append` or `upsert`.', choices: WRITE_MODES },
);

export function reviewKey(mode: string | undefined, hasKey: boolean): void {
  if (mode === 'upsert' && !hasKey)
    throw new Fault('upsert needs a key. Add the columns that tell one row from another, as in key: id.', {
      setting: 'mode',
    });
}

export const appendingToWorkbook = (): Fault =>
  new Fault('write_file only replaces a workbook. Append with write_sheet, and its setting workbook.', {
    setting: 'mode',
  });
