import { decisive } from '../connectors/faults';
import { withSql } from '../connectors/sql';
import { type Shape, shapesOf } from '../connectors/sql/columns';
import type { SqlSession } from '../connectors/sql/session';
import { type Connection, labelOf } from '../model/connection';
import { count, Fault } from '../model/problems';
import { SPELLINGS } from '../model/tokens/server-spellings';
import type { ServerSql, Statements } from '../model/tokens/server-sql';
import type { ServerDialect } from '../model/tokens/sql-scanner';
import type { Given } from '../tables/result';
import type { StepContext } from './context';

async function stageResults(session: SqlSession, { tables: wanted }: Statements, { tables, result }: StepContext) {
  for (const [name, step] of wanted) {
    const rows = await result(step);
    const shapes = await shapesOf(tables, rows, session.dialect);
    const columns = rows.columns.map((source) => ({
      source,
      target: session.column(source.name, shapes.get(source) as Shape, false),
    }));
    await session.stage(SPELLINGS[session.dialect].name(name), rows, columns, [], tables);
  }
}

async function runAll(
  session: SqlSession,
  { opening, last, outlines }: Statements,
  context: StepContext,
): Promise<Given> {
  const before = opening === undefined ? 0 : await session.run(opening);
  const given = last === undefined ? 0 : await session.query(last, outlines.at(-1) ?? '', context);
  if (typeof given !== 'number') return given;
  return { column: 'rows_affected', value: { type: 'number', text: String(before + given) } };
}

/** Undefined in a dry run, if the statements may change something. */
export async function runOnServer(
  code: ServerSql,
  connection: Connection<ServerDialect>,
  context: StepContext,
): Promise<Given | undefined> {
  const { connections, tables, dryRun, irrevocably, log } = context;
  const statements = code(connection.type);
  const { outlines, mayChange } = statements;
  if (dryRun && mayChange) {
    log('info', `would run ${count(outlines.length, 'statement')} on ${labelOf(connection)}.`);
    return undefined;
  }
  const deciding = <T>(request: () => Promise<T>) => (mayChange ? irrevocably(() => decisive(request())) : request());
  return withSql(connections, connection, { signal: tables.signal, mayCreate: mayChange }, async (session) => {
    const standsAlone = mayChange && session.ownsTransaction.test(outlines[0] ?? '');
    await (standsAlone ? session.withoutTransaction?.() : session.begin(mayChange));
    await stageResults(session, statements, context);
    if (dryRun) await session.forbidChanges();
    const isPiecemeal = standsAlone && outlines.length > 1 && !outlines.some((each) => /^(begin|start)\b/.test(each));
    const run = () =>
      runAll(session, statements, context).catch((error) => {
        if (isPiecemeal && error instanceof Fault)
          error.message += ' There was no transaction, so what the statements before it did may stay.';
        throw error;
      });
    const commitsByItself =
      standsAlone || outlines.some((outline) => /^commit\b/.test(outline) || session.commitsAtOnce?.test(outline));
    const given = await (commitsByItself ? deciding(run) : run());
    await deciding(() => session.commit());
    for (const warning of session.takeWarnings?.() ?? []) log('warning', warning);
    return given;
  });
}
