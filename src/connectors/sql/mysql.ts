import { DateTime, FixedOffsetZone, type Zone } from 'luxon';
import type { FieldPacket, ResultSetHeader } from 'mysql2';
import { wholeLines } from '../../files/lines';
import type { Connection } from '../../model/connection';
import { Fault } from '../../model/problems';
import { SPELLINGS } from '../../model/tokens/server-spellings';
import type { Table } from '../../tables/table';
import type { Tables } from '../../tables/tables';
import type { Site } from '../connections';
import { refusal } from '../faults';
import { declarationsOf, type Loaded, namesOf, type ServerColumn, type Shape, targetsOf } from './columns';
import { MysqlLine, type Reply } from './mysql-line';
import { MysqlRows, RepeatedHour } from './mysql-rows';
import { arrivalOf, columnFor, describedColumn } from './mysql-types';
import { receive } from './receive';
import { linesFor, mayHoldAnything } from './send';
import { givesRows, type SqlSession, type TableName, type Target, type Work } from './session';
import { settle } from './settle';

const { name: quoted, string: literal } = SPELLINGS.mysql;

const NO_SUCH_TABLE = 1146;
/** Warnings that a value was cut, rounded or replaced. */
const ALTERED = [1048, 1264, 1265, 1292, 1299, 1364, 1366, 1406];

/** SQL for a row of an INSERT, from SQL for its values' texts. */
function tupleOf(columns: Loaded[], texts: string[]): string {
  const values = columns.map((column, index) => {
    const text = texts[index] as string;
    if (column.target.kind === 'blob') return `'x''' || ${text} || ''''`;
    // In quotes, a BIT would take the bytes of the digits.
    if (column.target.kind === 'integer' && !mayHoldAnything(column) && /^bit/i.test(column.target.declared))
      return `'CAST(''' || ${text} || ''' AS UNSIGNED)'`;
    return `'''' || ${mayHoldAnything(column) ? `replace(${text}, '''', '''''')` : text} || ''''`;
  });
  return `concat(',(', concat_ws(',', ${values.map((value) => `coalesce(${value}, 'NULL')`)}), ')')`;
}

export class Mysql implements SqlSession {
  readonly dialect = 'mysql';
  readonly ownsTransaction = /^(begin|start transaction|lock tables?|xa)\b/;
  readonly commitsAtOnce = /^(create|alter|drop|rename|truncate|grant|revoke|call|commit)\b(?! temporary)/;
  private collation = 'utf8mb4_bin';
  private zone: Zone = FixedOffsetZone.utcInstance;

  private readonly line: MysqlLine;

  constructor(
    connection: Connection,
    private readonly site: Site,
  ) {
    this.line = new MysqlLine(connection, site.folder);
  }

  async open(): Promise<void> {
    await this.line.open();
    await this.setUp();
  }

  async reset(): Promise<void> {
    await this.line.reset();
    await this.setUp();
  }

  close(): Promise<void> {
    return this.line.close();
  }

  async begin(): Promise<void> {
    await this.run('START TRANSACTION');
  }

  async forbidChanges(): Promise<void> {
    await this.run('COMMIT; SET SESSION TRANSACTION READ ONLY; START TRANSACTION');
  }

  async commit(): Promise<void> {
    await this.run('COMMIT; DO RELEASE_ALL_LOCKS()');
  }

  async run(sql: string): Promise<number> {
    return changesIn(await this.line.replies(sql));
  }

  async values(sql: string): Promise<(string | null)[][]> {
    const rows = (await this.line.replies(sql)).flatMap((reply) => ('rows' in reply ? reply.rows : []));
    return rows.map((row) => row.map((value) => (value === null ? null : String(value))));
  }

  async query(sql: string, outline: string, work: Work): Promise<Table | number> {
    this.warnOfOtherOffset(sql, work);
    if (givesRows(outline) && !/\binto\b/.test(outline)) return this.select(sql, work);
    const replies = await this.line.replies(sql);
    const last = replies.findLast((reply) => 'rows' in reply);
    if (!last) return changesIn(replies);
    return this.receive(last.fields, [last.rows], work);
  }

  async target(name: TableName): Promise<Target> {
    const sql = name.map(({ text }) => quoted(text)).join('.');
    const [table, schema = 'DATABASE()'] = name.map(({ text }) => literal(text)).reverse();
    await this.run(`DO GET_LOCK(md5(concat('run-workbook', ${schema}, lower(${table}))), 31536000)`);
    const columns = await this.values(`SHOW FULL COLUMNS FROM ${sql}`).catch((error) =>
      error.message.includes(`(code ${NO_SUCH_TABLE})`) ? [] : Promise.reject(error),
    );
    const [[engine] = []] = await this.values(`
      SELECT engine FROM information_schema.tables JOIN information_schema.engines USING (engine)
      WHERE table_schema = ${schema} AND table_name = ${table} AND transactions = 'NO'`);
    if (engine)
      throw new Fault(
        `${sql} is kept by ${engine}, which cannot undo a load that fails. Run ALTER TABLE ${sql} ENGINE = InnoDB.`,
      );
    const dependents = await this.values(`
      SELECT DISTINCT table_name FROM information_schema.referential_constraints
      WHERE unique_constraint_schema = ${schema} AND referenced_table_name = ${table} AND table_name <> ${table}
        AND delete_rule IN ('CASCADE', 'SET NULL')`);
    const views = await this.values(
      `SELECT 1 FROM information_schema.views WHERE table_schema = ${schema} AND table_name = ${table}`,
    );
    return {
      sql,
      columns: columns.map(describedColumn),
      dependents: dependents.flat().map(String),
      isView: views.length > 0,
    };
  }

  column(name: string, shape: Shape, isKey: boolean): ServerColumn {
    return columnFor(name, shape, isKey, this.collation);
  }

  async stage(table: string, rows: Table, columns: Loaded[], key: ServerColumn[], tables: Tables): Promise<void> {
    const parts = key.map(
      ({ name, declared }) => quoted(name) + (/^\w*(text|blob)|^var\w+\(\d{3}/i.test(declared) ? '(100)' : ''),
    );
    const declarations = [
      ...declarationsOf(targetsOf(columns), 'mysql'),
      ...(key.length > 0 ? [`INDEX (${parts})`] : []),
    ];
    await this.run(`CREATE TEMPORARY TABLE ${table} (${declarations})`);
    await this.load(table, rows, columns, tables);
  }

  /** A named zone cannot tell the two passes of a repeated hour apart, so instants go in at a fixed offset. */
  async load(table: string, rows: Table, columns: Loaded[], tables: Tables): Promise<number> {
    const { clock } = this.site;
    const insert = `INSERT INTO ${table} (${namesOf(targetsOf(columns), 'mysql')}) VALUES `;
    await this.run(`SET @zone = @@time_zone, time_zone = '${clock.toFormat('ZZ')}'`);
    let done = 0;
    for await (const batch of wholeLines(
      linesFor(tables, rows, columns, (texts) => tupleOf(columns, texts), clock.offset),
    )) {
      const inResult = (text: string) =>
        text.replace(/ at row (\d+)/, (_, row) => ` at row ${done + Number(row)} of the result`);
      const [reply] = await this.line.replies(insert + batch.toString('utf8', 1)).catch((error) => {
        error.message = inResult(error.message);
        throw error;
      });
      const { affectedRows, warningStatus } = reply as ResultSetHeader;
      const warnings = warningStatus > 0 ? await this.values('SHOW WARNINGS') : [];
      const [, code, message] = warnings.find((warning) => ALTERED.includes(Number(warning[1]))) ?? [];
      if (message) throw refusal(this.line.server, inResult(message), code);
      done += affectedRows;
    }
    await this.run('SET time_zone = @zone');
    return done;
  }

  exactly(value: string): string {
    return `CAST(${value} AS BINARY)`;
  }

  /** A server that has not been given the table of zones gets the clock's offset. */
  private async setUp(): Promise<void> {
    const { clock } = this.site;
    const [[version, collation, converted] = []] = await this.values(`
      SET NAMES utf8mb4, net_write_timeout = 3600, group_concat_max_len = 1073741824,
        sql_mode = concat(replace(@@sql_mode, 'NO_BACKSLASH_ESCAPES', ''), ',STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO')
        /*M! , join_cache_level = 4 */;
      SELECT version(), @@collation_database, CONVERT_TZ('2000-01-01', '+00:00', ${literal(clock.zone.name)})`);
    this.line.server = /mariadb/i.test(version ?? '') ? 'MariaDB' : 'MySQL';
    if (collation?.startsWith('utf8mb4')) this.collation = collation;
    this.zone = converted ? clock.zone : FixedOffsetZone.instance(clock.offset);
    await this.run(`SET time_zone = ${literal(converted ? clock.zone.name : clock.toFormat('ZZ'))}`);
  }

  private warnOfOtherOffset(sql: string, { log }: Work): void {
    const { clock } = this.site;
    const day = sql.match(/(?<=')\d{4}-\d\d-\d\d/g)?.find((text) => {
      const moment = DateTime.fromISO(text, { zone: clock.zone });
      return moment.isValid && moment.offset !== this.zone.offset(moment.toMillis());
    });
    if (day)
      log(
        'warning',
        `${this.line.server} has no table of time zones, so it takes ${day} at ${clock.toFormat('ZZ')}, which is not that day's offset. That matters only against a TIMESTAMP column: have mysql_tzinfo_to_sql run on the server.`,
      );
  }

  /** Copied into a table, a TIMESTAMP keeps its instant, which can then be read in UTC. */
  private async select(sql: string, work: Work): Promise<Table> {
    try {
      return await this.stream(sql, work);
    } catch (error) {
      if (!(error instanceof RepeatedHour)) throw error;
      await this.run(`CREATE TEMPORARY TABLE run_workbook_result AS ${sql}\n; SET time_zone = '+00:00'`);
      this.zone = FixedOffsetZone.utcInstance;
      return this.stream('SELECT * FROM run_workbook_result', work);
    }
  }

  private stream(sql: string, work: Work): Promise<Table> {
    return this.line.stream(sql, (fields, rows) => this.receive(fields, rows, work));
  }

  private async receive(
    fields: FieldPacket[],
    rows: AsyncIterable<unknown[][]> | unknown[][][],
    work: Work,
  ): Promise<Table> {
    const arrivals = fields.map(arrivalOf);
    const reader = new MysqlRows(arrivals, this.zone);
    const table = await receive(work.tables, arrivals, reader.lines(rows));
    reader.warn(work);
    return settle(
      table,
      arrivals.map(({ unsettled }) => unsettled),
      work,
    );
  }
}

const changesIn = (replies: Reply[]): number =>
  replies.reduce((sum, reply) => sum + ('rows' in reply ? 0 : Number(reply.affectedRows)), 0);
