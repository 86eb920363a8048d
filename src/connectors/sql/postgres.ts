import type { FieldDef } from 'pg';
import type { Connection } from '../../model/connection';
import { Fault } from '../../model/problems';
import { SPELLINGS } from '../../model/tokens/server-spellings';
import type { Table } from '../../tables/table';
import type { Tables } from '../../tables/tables';
import type { Site } from '../connections';
import { Refused } from '../faults';
import { declarationsOf, type Kind, type Loaded, namesOf, type ServerColumn, targetsOf } from './columns';
import { lineOf } from './lines';
import { PostgresLine } from './postgres-line';
import { columnFor, columnsQuery, refuseLongName, shapeOfType } from './postgres-types';
import { type Incoming, receive } from './receive';
import { tabbedLines } from './send';
import { givesRows, type SqlSession, type TableName, type Target, type Work } from './session';
import { settle } from './settle';

const { name: quoted, string: literal } = SPELLINGS.postgres;

/** Numbers that a DECIMAL may not hold arrive as text. */
const isUnsettled = ({ kind, length = 39, scale = 0 }: Incoming): boolean =>
  kind === 'decimal' && (length > 38 || scale < 0 || scale > length);

export class Postgres implements SqlSession {
  readonly dialect = 'postgres';
  readonly ownsTransaction =
    /^(begin|start transaction|vacuum|call|alter system|(create|drop) (database|tablespace)|(create (unique )?index|drop index|reindex \w+) concurrently)\b/;
  readonly column = columnFor;
  private readonly types = new Map<number, [name: string, category: string]>();
  private readonly line: PostgresLine;
  private isInTransaction = false;

  constructor(
    private readonly connection: Connection,
    private readonly site: Site,
  ) {
    this.line = new PostgresLine(connection, site.folder);
  }

  open(): Promise<void> {
    return this.line.open();
  }

  async reset(): Promise<void> {
    await this.run('DISCARD ALL');
    this.takeWarnings();
  }

  close(): Promise<void> {
    return this.line.close();
  }

  /** Settings last for the transaction, as a pooler may hand the session to someone else after it. */
  async begin(): Promise<void> {
    this.isInTransaction = true;
    await this.run(`BEGIN; ${this.settings('LOCAL')}`);
  }

  async withoutTransaction(): Promise<void> {
    await this.run(this.settings('SESSION'));
  }

  async forbidChanges(): Promise<void> {
    await this.run('SET TRANSACTION READ ONLY');
  }

  async commit(): Promise<void> {
    const [done] = await this.line.results('COMMIT');
    this.isInTransaction = false;
    if (done?.command === 'ROLLBACK')
      throw new Refused('PostgreSQL rolled the transaction back, after an error in it.');
  }

  takeWarnings(): string[] {
    return this.line.warnings.splice(0);
  }

  async run(sql: string): Promise<number> {
    const changes = (await this.line.results(sql)).filter(
      ({ command, fields }) => command !== 'SELECT' || fields.length === 0,
    );
    return changes.reduce((sum, { rowCount }) => sum + (rowCount ?? 0), 0);
  }

  async values(sql: string): Promise<(string | null)[][]> {
    return (await this.line.results(sql)).at(-1)?.rows ?? [];
  }

  async query(sql: string, outline: string, work: Work): Promise<Table | number> {
    if (/^copy .* to stdout\b/.test(outline))
      throw new Fault('COPY TO STDOUT gives no result here. Write the query alone, and save it with write_file.');
    const fields = await this.line.describe(sql);
    if (fields.length === 0) return this.run(sql);
    const isCopied = givesRows(outline) || /^(insert|update|delete|merge)\b/.test(outline);
    const { incoming, select } = await this.incoming(fields, isCopied);
    const arriving = incoming.map((column): Incoming => (isUnsettled(column) ? { ...column, kind: 'text' } : column));
    const query = select ? `WITH q(${fields.map((_, at) => `c${at}`)}) AS (${sql}\n) SELECT ${select} FROM q` : sql;
    const lines = isCopied ? this.line.copyOut(query) : (await this.values(sql)).map(lineOf);
    const table = await receive(work.tables, arriving, lines);
    return settle(
      table,
      incoming.map((column) => (isUnsettled(column) ? { kinds: ['decimal'] } : undefined)),
      work,
    );
  }

  /** A plain name means what it would in SQL, unless a table is spelled just so. */
  async target(name: TableName): Promise<Target> {
    for (const { text } of name) refuseLongName(text);
    const exact = name.map(({ text }) => quoted(text)).join('.');
    const folded = name
      .map(({ text, isQuoted }) => quoted(isQuoted || !/^\w+$/.test(text) ? text : text.toLowerCase()))
      .join('.');
    await this.run(`SELECT pg_advisory_xact_lock(hashtext(${literal(name.at(-1)?.text.toLowerCase() ?? '')}))`);
    const [[found] = []] = await this.values(`SELECT to_regclass(${literal(exact)})`);
    const sql = found ? exact : folded;
    const oid = `to_regclass(${literal(sql)})`;
    const columns = (await this.values(columnsQuery(oid))).map(([column, type, category, modifier, declared]) => ({
      ...shapeOfType(String(type), String(category), Number(modifier)),
      name: String(column),
      declared: String(declared),
    }));
    const dependents = await this.values(
      `SELECT DISTINCT conrelid::regclass FROM pg_constraint WHERE confrelid = ${oid} AND conrelid <> confrelid AND confdeltype IN ('c', 'n', 'd')`,
    );
    const views = await this.values(`SELECT 1 FROM pg_class WHERE oid = ${oid} AND relkind = 'v'`);
    return { sql, columns, dependents: dependents.flat().map(String), isView: views.length > 0 };
  }

  async stage(table: string, rows: Table, columns: Loaded[], _key: ServerColumn[], tables: Tables): Promise<void> {
    const lifetime = this.isInTransaction ? 'ON COMMIT DROP' : '';
    await this.run(`CREATE TEMPORARY TABLE ${table} (${declarationsOf(targetsOf(columns), 'postgres')}) ${lifetime}`);
    await this.load(table, rows, columns, tables);
    await this.run(`ANALYZE ${table}`);
  }

  load(table: string, rows: Table, columns: Loaded[], tables: Tables): Promise<number> {
    return this.line.copyIn(
      `${table} (${namesOf(targetsOf(columns), 'postgres')})`,
      tabbedLines(tables, rows, columns, '\\\\x'),
    );
  }

  exactly(value: string, kind: Kind): string {
    return ['text', 'json', 'array', 'other'].includes(kind) ? `${value}::text COLLATE "C"` : value;
  }

  private settings(scope: 'LOCAL' | 'SESSION'): string {
    const { schema } = this.connection;
    const settings = {
      TimeZone: literal(this.site.clock.zone.name),
      DateStyle: 'ISO',
      bytea_output: 'hex',
      extra_float_digits: 3,
      standard_conforming_strings: 'on',
      client_encoding: 'UTF8',
      ...(schema && { search_path: literal(schema) }),
    };
    return Object.entries(settings)
      .map(([name, value]) => `SET ${scope} ${name} = ${value}`)
      .join('; ');
  }

  /** `select` is there if some columns must be converted on the server: arrays to JSON, and money to a number. */
  private async incoming(fields: FieldDef[], canConvert: boolean): Promise<{ incoming: Incoming[]; select?: string }> {
    const unknown = fields.map(({ dataTypeID }) => dataTypeID).filter((id) => !this.types.has(id));
    const found =
      unknown.length > 0
        ? await this.values(`SELECT oid, typname, typcategory FROM pg_type WHERE oid IN (${unknown})`)
        : [];
    for (const [id, name, category] of found) this.types.set(Number(id), [String(name), String(category)]);
    const columns = fields.map(({ name, dataTypeID, dataTypeModifier }, at) => {
      const [type = '', category = ''] = this.types.get(dataTypeID) ?? [];
      const column: Incoming = { name, ...shapeOfType(type, category, dataTypeModifier) };
      if (canConvert && ['A', 'C'].includes(category))
        return { column: { name, kind: 'json' as const }, value: `to_json(c${at})` };
      return { column, value: canConvert && type === 'money' ? `c${at}::numeric` : `c${at}` };
    });
    const isConverted = columns.some(({ value }, at) => value !== `c${at}`);
    return {
      incoming: columns.map(({ column }) => column),
      select: isConverted ? columns.map(({ value }) => value).join() : undefined,
    };
  }
}
