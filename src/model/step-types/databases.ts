import * as z from 'zod/mini';
import type { Field } from '../field';
import type { ServerSql } from '../tokens/server-sql';
import { SERVER_DIALECTS } from '../tokens/sql-scanner';
import { choice, declareStep, type Effect, filled, setting } from './declare';
import {
  columnList,
  connectionTo,
  effectOfMode,
  requiredMode,
  reviewKey,
  rowsToWrite,
  writingSettings,
} from './shared-settings';

const effectOfCode = (settings: Map<string, Field>): Effect =>
  settings.get('code')?.mayChange ? 'unrepeatable' : undefined;

const SQL_CONNECTION = '`postgres://…`, `mysql://…`, `sqlite:file.db`, or a block of variables.';

export const DATABASE_STEP_TYPES = {
  sql: declareStep(
    {
      help: "Queries other steps' results with DuckDB's SQL, or runs SQL on PostgreSQL, MySQL, MariaDB or SQLite.",
      effect: effectOfCode,
      reaches: 'database',
      review({ code, connection }) {
        if (connection && typeof code === 'function') code(connection.type);
      },
    },
    {
      code: setting(filled<string | ServerSql>(), {
        label: 'Query',
        help: '`${step_NAME}` is a table and `${NAME}` a value. On a server, several statements are one transaction.',
        place: 'query',
        connectedPlace: 'server_sql',
      }),
      connection: setting(z.optional(connectionTo(...SERVER_DIALECTS)), {
        label: 'Connection',
        help: `${SQL_CONNECTION} Blank queries results.`,
        place: 'connection',
      }),
    },
  ),

  write_table: declareStep(
    {
      help: 'Loads rows into a table of a database, in one transaction. A missing table is made.',
      effect: effectOfMode,
      commitsAtEnd: true,
      reaches: 'database',
      review({ mode }, isGiven) {
        reviewKey(mode, isGiven('key'));
      },
    },
    {
      to: setting(z.string(), { label: 'Table', help: 'Its name, maybe with a schema: `finance.orders`.' }),
      from: rowsToWrite,
      connection: setting(connectionTo(...SERVER_DIALECTS), {
        label: 'Connection',
        help: SQL_CONNECTION,
        place: 'connection',
      }),
      ...writingSettings([]),
      mode: requiredMode,
      key: columnList('Key', 'The columns that tell one row from another, which `upsert` needs.'),
      new_columns: choice(['add', 'fail', 'ignore'], {
        label: 'New columns',
        help: 'What becomes of columns that the table lacks. Blank is `add`.',
      }),
    },
  ),

  mongodb: declareStep(
    { help: 'Runs JavaScript on a MongoDB database.', effect: effectOfCode, reaches: 'database' },
    {
      code: setting(z.string(), {
        label: 'Code',
        help: "A function's body, as in `return db.collection('orders').find({})`.",
        place: 'database_script',
      }),
      connection: setting(connectionTo('mongodb'), {
        label: 'Connection',
        help: '`mongodb://…`, or a block of variables.',
        place: 'connection',
      }),
    },
  ),
};
