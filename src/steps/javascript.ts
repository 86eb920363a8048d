import { isoJson, parseValue, protectLongNumbers } from '../model/exact-json';
import { count, Fault } from '../model/problems';
import type { Value } from '../model/value';
import { asMoment, typeOfValue } from '../model/variables/types';
import type { ScriptCall } from '../sandbox/protocol';
import { type Listener, runScript } from '../sandbox/run-script';
import type { JsonRows, Result } from '../tables/result';
import type { RunStep, StepContext } from './context';

const MOST_CELLS = 5_000_000;
const LONGEST_MESSAGE = 10_000;

async function jsonOf(name: string, result: Result): Promise<[string, string]> {
  const cells = result.line() === undefined ? result.rowCount * (await result.table()).columns.length : 0;
  if (cells > MOST_CELLS) {
    throw new Fault(
      `\${step_${name}} has ${count(cells, 'value')}, and a script takes at most ${count(MOST_CELLS, 'value')} from one result. ` +
        'Filter or group the rows in a sql step first.',
    );
  }
  return [name, protectLongNumbers(await result.json())];
}

/** Runs a step's script. `cursor` is there if it returned one of its database's. */
export async function callScript(
  code: string,
  { script, tables, zone, log, mask }: StepContext,
  { database, answer }: Pick<ScriptCall, 'database'> & Pick<Listener, 'answer'> = {},
): Promise<{ rows: JsonRows; cursor: string | undefined }> {
  const { run, realm, results, globals, assign } = script();
  const call = {
    realm,
    code,
    results: await Promise.all([...results].map(([name, result]) => jsonOf(name, result))),
    globals: [...globals].map(([name, value]): [string, string] => [name, protectLongNumbers(isoJson(value))]),
    isUtc: zone === 'UTC',
    database,
  };
  const shortened = (text: string) => (text.length > LONGEST_MESSAGE ? mask(text).slice(0, LONGEST_MESSAGE) : text);
  const running = runScript(
    call,
    run,
    { log: (level, message) => log(level, shortened(message)), answer },
    tables.signal,
  );
  const {
    json,
    rowCount,
    source,
    cursor,
    globals: changed,
  } = await running.catch((error) => {
    if (error instanceof Fault) error.message = shortened(error.message);
    throw error;
  });
  const values = changed.map(([name, text, wasDate]): [string, Value] => {
    const value = parseValue(text);
    return [name, wasDate || typeOfValue(globals.get(name) ?? null) === 'date' ? asMoment(value) : value];
  });
  assign(new Map(values));
  const filtered = rowCount === 0 && source !== undefined ? results.get(source) : undefined;
  return { rows: { json, rowCount, columns: (await filtered?.table())?.columns }, cursor };
}

export const javascript: RunStep<'javascript', JsonRows> = async ({ code }, context) =>
  (await callScript(code, context)).rows;
