import { readFileSync } from 'node:fs';
import { copyFile, link, writeFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { text } from 'node:stream/consumers';
import { isoJson, parseValue } from '../model/exact-json';
import type { Token } from '../model/tokens/token';
import { revive, serialize, type Value } from '../model/value';
import { jsonArray, loadResult, saveResult } from './export';
import { storedRow } from './one-row';
import { IS_ISO_MOMENT, jsonTable } from './sources/script-rows';
import { type Column, needsRowIds, type Table } from './table';
import type { Tables } from './tables';
import { onlyValue, tableOf, wholeValue } from './values';

/** One value, under a column's name. */
export type Cell = { column: string; value: Value };
/** What a script returned: rows, one object or a scalar. With no rows, only `columns` can name any. */
export type JsonRows = { json: string; rowCount: number; columns?: Column[] };
/** A .parquet file, a .cell file of a `Cell`, a .row file of a `OneRow`'s texts, a .json file of `JsonRows`, or a .jsonl file with one of those on each line. */
export type FileRows = { path: string; rowCount: number; columns?: Column[] };

/** The forms in which a step may give its result. */
export type Given = Table | Cell | JsonRows | FileRows;

const MOST_QUERIES_OF_FILE = 5;

/** Not every disk can give a file a second name. */
const keepFile = (from: string, to: string): Promise<void> => link(from, to).catch(() => copyFile(from, to));

/** A resumed loop gathers stored results together with new ones, so both must have one form. */
function asItWasGiven({ path, ...rest }: FileRows, tables: Tables): Given {
  if (path.endsWith('.row')) return storedRow(tables, rest.columns ?? [], JSON.parse(readFileSync(path, 'utf8')));
  if (path.endsWith('.cell')) return revive<Cell>(readFileSync(path, 'utf8'));
  return path.endsWith('.json') ? { json: readFileSync(path, 'utf8'), ...rest } : { path, ...rest };
}

/** A step's result. It becomes a table only when one is asked for, so that a loop's rounds need not each make some. */
export class Result {
  readonly given: Given;
  readonly rowCount: number;
  private asTable: Promise<Table> | undefined;
  private loaded: Promise<Table> | undefined;
  private queries = 0;
  private asJson: Promise<string> | undefined;

  constructor(
    given: Given,
    private readonly tables: Tables,
  ) {
    this.given = 'path' in given ? asItWasGiven(given, tables) : given;
    this.rowCount = 'rowCount' in given ? given.rowCount : 1;
  }

  get isScalar(): boolean {
    return 'json' in this.given && !/^[[{]/.test(this.given.json);
  }

  /** What its file may not tell. */
  get columns(): Column[] | undefined {
    return 'columns' in this.given ? this.given.columns : undefined;
  }

  table(): Promise<Table> {
    this.asTable ??= this.makeTable();
    return this.asTable;
  }

  /** The table for a query of the user's. A file is loaded for one that wants row ids, and once it has been read often. */
  async tableFor(query: string): Promise<Table> {
    const table = await this.table();
    if (!table.file || (++this.queries <= MOST_QUERIES_OF_FILE && !needsRowIds(query))) return table;
    this.loaded ??= this.tables.create(`FROM ${table.sql}`);
    return this.loaded;
  }

  /** What a token means by it, where a value is wanted. */
  async value({ member, text: label }: Token): Promise<Value> {
    const { given, tables } = this;
    if ('column' in given && (member ?? given.column) === given.column) return given.value;
    if ('json' in given && (member === undefined || given.json.startsWith('{'))) {
      const whole = parseValue(given.json);
      const found = member === undefined ? whole : whole?.type === 'block' ? whole.entries.get(member) : undefined;
      // The table decides whether such text is a date, so that a token and a query agree.
      if (found !== undefined && !(found?.type === 'string' && IS_ISO_MOMENT.test(found.text))) return found;
    }
    if ('json' in given && given.rowCount === 0) return null;
    const table = await this.table();
    return member === undefined ? wholeValue(tables, table, label) : onlyValue(tables, table, member, label);
  }

  /** As a script sees it. */
  json(): Promise<string> {
    const line = this.line();
    if (line !== undefined) return Promise.resolve('column' in this.given ? `[${line}]` : line);
    this.asJson ??= this.table().then((table) => text(jsonArray(this.tables, table)));
    return this.asJson;
  }

  /** Its JSON, if that is at hand without the database. */
  line(): string | undefined {
    const { given } = this;
    if ('column' in given) return `{${JSON.stringify(given.column)}:${isoJson(given.value)}}`;
    return 'json' in given ? given.json : undefined;
  }

  /** Writes it to a file, and gives the extension that this added to `stem`. */
  async save(stem: string): Promise<string> {
    const { given } = this;
    if ('json' in given) return writeFile(`${stem}.json`, given.json).then(() => '.json');
    if ('column' in given) return writeFile(`${stem}.cell`, serialize(given)).then(() => '.cell');
    if ('path' in given) return copyFile(given.path, stem + extname(given.path)).then(() => extname(given.path));
    if (given.texts) return writeFile(`${stem}.row`, JSON.stringify(given.texts)).then(() => '.row');
    await (given.file ? keepFile(given.file, `${stem}.parquet`) : saveResult(this.tables, given, `${stem}.parquet`));
    return '.parquet';
  }

  private async makeTable(): Promise<Table> {
    const { given, tables } = this;
    if ('sql' in given) return given;
    if ('column' in given) return tableOf(tables, given.column, given.value);
    if ('path' in given)
      return given.path.endsWith('.jsonl')
        ? jsonTable(tables, given.path)
        : loadResult(tables, given.path, given.columns);
    if (given.columns) return tables.createEmpty(given.columns);
    const path = tables.scratchFile();
    await writeFile(path, given.rowCount === 0 ? '[]' : given.json);
    return jsonTable(tables, path);
  }
}
