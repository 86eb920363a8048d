import type { Changes } from '../../model/events';
import { Fault } from '../../model/problems';
import { SPELLINGS } from '../../model/tokens/server-spellings';
import { keyText } from '../../tables/keys';
import { namesOf, type ServerColumn } from './columns';
import type { SqlSession, Target } from './session';

/** Compares the rows of a temporary table, `s`, with those of a target, `t`, and brings them over. */
export class Merge {
  constructor(
    private readonly session: SqlSession,
    private readonly stage: string,
    private readonly target: Target,
    private readonly columns: ServerColumn[],
    private readonly key: ServerColumn[],
  ) {}

  /** Keys that differ only in case or accents are one key to many a column. */
  async refuseKeysTakenAsOne(comesAsText: boolean): Promise<void> {
    const { session, stage, target, key } = this;
    if (!comesAsText && !key.some(({ kind }) => kind === 'text' || kind === 'other' || kind === 'dynamic')) return;
    const names = namesOf(key, session.dialect);
    const [repeated] = await session.values(`
      SELECT ${names} FROM (SELECT ${names} FROM ${target.sql} WHERE 1 = 0 UNION ALL SELECT ${names} FROM ${stage}) s
      GROUP BY ${names} HAVING count(*) > 1 LIMIT 1`);
    if (repeated)
      throw new Fault(
        `several rows have a key that the table takes for ${keyText(key, repeated)}, as it ignores case, accents, spaces or zeros at the end. Keep one of them.`,
        { setting: 'key' },
      );
  }

  /** To SQLite a time is text, which other programs write with a T. */
  async spellTimesAsTarget(): Promise<void> {
    const { session, stage, target, key } = this;
    for (const column of session.dialect === 'sqlite' ? key : []) {
      const name = this.name('', column);
      const withT = `replace(${name}, ' ', 'T')`;
      if (/^(datetime|timestamp)/i.test(column.declared))
        await session.run(
          `UPDATE ${stage} SET ${name} = ${withT} WHERE ${withT} IN (SELECT ${name} FROM ${target.sql})`,
        );
    }
  }

  async append(): Promise<number> {
    return this.insert(`${this.stage} s`);
  }

  async upsert(): Promise<Changes> {
    const { session, stage, target } = this;
    const isMysql = session.dialect === 'mysql';
    const settings = this.others.map((each) => `${this.name(isMysql ? 't.' : '', each)} = ${this.name('s.', each)}`);
    const differs = this.differs((column) => this.name('t.', column));
    const update = isMysql
      ? `UPDATE ${this.matched} SET ${settings} WHERE ${differs}`
      : `UPDATE ${target.sql} AS t SET ${settings} FROM ${stage} s WHERE ${this.sameKey} AND (${differs})`;
    const change = settings.length > 0 ? await session.run(update) : 0;
    return { add: await this.insert(this.unmatched), change, remove: 0 };
  }

  async countUpsert(): Promise<Changes> {
    const differs = this.differs((column) => this.asItIs(column));
    const [change] = await this.counts(`count(*) FROM ${this.matched} WHERE ${differs || '1 = 0'}`);
    const [add] = await this.counts(`count(*) FROM ${this.unmatched}`);
    return { add: add ?? 0, change: change ?? 0, remove: 0 };
  }

  /** A row that is in both stays; one that differs goes, and comes anew. */
  async countReplace(): Promise<Changes> {
    const { session, stage, target, columns } = this;
    const side = (value: (column: ServerColumn) => string) =>
      columns.map((column, index) => `${session.exactly(value(column), column.kind)} AS c${index}`);
    const [add = 0, remove = 0] = await this.counts(`
      sum(CASE WHEN gain > 0 THEN gain ELSE 0 END), sum(CASE WHEN gain < 0 THEN -gain ELSE 0 END) FROM (
        SELECT sum(side) AS gain FROM (
          SELECT ${side((column) => this.name('s.', column))}, 1 AS side FROM ${stage} s
          UNION ALL SELECT ${side((column) => this.asItIs(column))}, -1 FROM ${target.sql} t
        ) sides GROUP BY ${columns.map((_, index) => `c${index}`)}
      ) gains`);
    return { add, change: 0, remove };
  }

  private get others(): ServerColumn[] {
    return this.columns.filter((column) => !this.key.includes(column));
  }

  private get sameKey(): string {
    return this.key.map((column) => `${this.name('t.', column)} = ${this.name('s.', column)}`).join(' AND ');
  }

  private get matched(): string {
    return `${this.target.sql} t JOIN ${this.stage} s ON ${this.sameKey}`;
  }

  private get unmatched(): string {
    return `${this.stage} s LEFT JOIN ${this.target.sql} t ON ${this.sameKey} WHERE ${this.name('t.', this.key[0] as ServerColumn)} IS NULL`;
  }

  private name(prefix: string, { name }: ServerColumn): string {
    return prefix + SPELLINGS[this.session.dialect].name(name);
  }

  /** A dry run has not added the new columns. */
  private asItIs(column: ServerColumn): string {
    return this.target.columns.includes(column) ? this.name('t.', column) : 'NULL';
  }

  private differs(old: (column: ServerColumn) => string): string {
    const tests = this.others.map((column) => {
      const [before, after] = [old(column), this.name('s.', column)].map((value) =>
        this.session.exactly(value, column.kind),
      );
      return `${before} <> ${after} OR (${before} IS NULL) <> (${after} IS NULL)`;
    });
    return tests.join(' OR ');
  }

  private insert(from: string): Promise<number> {
    const { session, target, columns } = this;
    const overriding = session.dialect === 'postgres' ? 'OVERRIDING SYSTEM VALUE' : '';
    return session.run(
      `INSERT INTO ${target.sql} (${namesOf(columns, session.dialect)}) ${overriding} SELECT ${namesOf(columns, session.dialect, 's.')} FROM ${from}`,
    );
  }

  private async counts(select: string): Promise<number[]> {
    return (await this.session.values(`SELECT ${select}`))[0]?.map(Number) ?? [];
  }
}
