import { writeFile } from 'node:fs/promises';
import { Refused, Unanswered } from '../connectors/faults';
import { Mongo } from '../connectors/mongodb/client';
import { parseRequest, plainJson, type Request, scriptJson } from '../connectors/mongodb/values';
import { labelOf } from '../model/connection';
import { MONGODB_READS, MONGODB_WRITES } from '../model/mongodb';
import { Fault, messageOf } from '../model/problems';
import type { ScriptCall } from '../sandbox/protocol';
import type { Given } from '../tables/result';
import { scalarType } from '../tables/table';
import type { RunStep, StepContext } from './context';
import { callScript } from './javascript';
import { NO_ROWS } from './output';

const LONGEST_ANSWER = 100 << 20;

const isCursor = ({ method }: Request): boolean => method === 'find' || method === 'aggregate';

function changes({ method, given }: Request): boolean {
  const stages = method === 'aggregate' && Array.isArray(given[0]) ? given[0] : [];
  return MONGODB_WRITES.some((name) => name === method) || stages.some((stage) => stage?.$out || stage?.$merge);
}

async function typedColumns({ script }: StepContext): Promise<NonNullable<ScriptCall['database']>['columns']> {
  const found: Awaited<ReturnType<typeof typedColumns>> = {};
  for (const [step, result] of script().results) {
    const columns = result.line() === undefined ? (await result.table()).columns : [];
    const typed = columns.flatMap(({ name, type }) => {
      if (type.startsWith('DECIMAL')) return [[name, 'decimal']];
      return ['date', 'datetime', 'instant'].includes(scalarType(type)) ? [[name, 'date']] : [];
    });
    found[step] = Object.fromEntries(typed);
  }
  return found;
}

async function allDocuments(mongo: Mongo, request: Request): Promise<string> {
  const parts: string[] = [];
  let length = 0;
  for await (const documents of mongo.documents(request)) {
    parts.push(documents.map(scriptJson).join());
    length += parts.at(-1)?.length ?? 0;
    if (length > LONGEST_ANSWER)
      throw new Fault('there are too many documents for a script. Return the cursor itself, without toArray().');
  }
  return `[${parts}]`;
}

/** A cursor that the script returns goes straight to a file, however long it is. */
async function cursorRows(mongo: Mongo, request: Request, { tables }: StepContext): Promise<Given> {
  const rows = { path: tables.scratchFile('.jsonl'), rowCount: 0 };
  async function* lines() {
    for await (const documents of mongo.documents(request)) {
      rows.rowCount += documents.length;
      yield documents.map((document) => `${plainJson(document)}\n`).join('');
    }
  }
  await writeFile(rows.path, lines());
  return rows.rowCount > 0 ? rows : NO_ROWS;
}

async function run(code: string, mongo: Mongo, context: StepContext): Promise<Given> {
  const { zone } = context.connections.site.clock;
  let writes = 0;
  const allowed = (json: string) => {
    const request = parseRequest(json, zone);
    const isKnown = isCursor(request) || [...MONGODB_READS, ...MONGODB_WRITES].some((name) => name === request.method);
    if (!isKnown || (changes(request) && !context.isEffect))
      throw new Fault(`the script calls ${request.method} in a way that its code does not show. Write the name out.`);
    return request;
  };
  const answer = async (json: string) => {
    const request = allowed(json);
    writes += Number(changes(request));
    try {
      return `{"value":${isCursor(request) ? await allDocuments(mongo, request) : scriptJson(await mongo.call(request))}}`;
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      // The server has done nothing, unless it was given several things to do. The script may catch this.
      if (changes(request) && !/Many|bulk/.test(request.method)) writes--;
      return JSON.stringify({ failure: error.message });
    }
  };
  try {
    const database = { columns: await typedColumns(context), flag: new Int32Array(new SharedArrayBuffer(4)) };
    const { rows, cursor } = await callScript(code, context, { database, answer });
    const request = cursor === undefined ? undefined : allowed(cursor);
    if (!request) return rows;
    return changes(request) ? NO_ROWS : await cursorRows(mongo, request, context);
  } catch (error) {
    // There is no transaction to undo them.
    throw writes > 0 ? new Unanswered(messageOf(error)) : error;
  }
}

/** Undefined in a dry run, if the script may change something. */
export const mongodb: RunStep<'mongodb', Given | undefined> = async ({ code, connection }, context) => {
  const { connections, tables, dryRun, isEffect, irrevocably, log } = context;
  if (dryRun && isEffect) {
    log('info', `would run its script on ${labelOf(connection)}.`);
    return undefined;
  }
  const make = () => new Mongo(connection, connections.site);
  return connections.lend(connection, make, tables.signal, (mongo) => irrevocably(() => run(code, mongo, context)));
};
