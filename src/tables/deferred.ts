/** A name that `uniqueName` gave, as SQL spells it. */
const TABLE_NAME = /"[\p{L}\p{M}\p{N}_]+#\d+"/gu;

const tablesIn = (sql: string): string[] => [...new Set(sql.match(TABLE_NAME))];

/** Small tables that DuckDB gets only once a statement names them. Making one takes longer than most queries of it. */
export class DeferredTables {
  private readonly tables = new Map<string, { query: string; making?: Promise<unknown> }>();

  constructor(private readonly run: (sql: string) => Promise<unknown>) {}

  add(table: string, query: string): void {
    this.tables.set(table, { query });
  }

  /** Tells whether DuckDB may have such a table. */
  forget(table: string): boolean {
    const deferred = this.tables.get(table);
    this.tables.delete(table);
    return !deferred || deferred.making !== undefined;
  }

  async makeThoseIn(sql: string): Promise<void> {
    if (this.tables.size === 0) return;
    for (const table of tablesIn(sql)) {
      const deferred = this.tables.get(table);
      if (!deferred) continue;
      deferred.making ??= this.run(`CREATE TABLE ${table} AS ${deferred.query}`);
      await deferred.making;
    }
  }

  /** The WITH clause that spares a query the making of its tables. Undefined if it reads one that has been made. */
  withClause(query: string): string | undefined {
    const tables = tablesIn(query);
    if (!tables.every((table) => this.tables.has(table) && !this.tables.get(table)?.making)) return undefined;
    return tables.length > 0 ? `WITH ${tables.map((table) => `${table} AS (${this.tables.get(table)?.query})`)}` : '';
  }
}
