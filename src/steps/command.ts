import { readFile, stat } from 'node:fs/promises';
import { Unanswered } from '../connectors/faults';
import { environmentFor, runProgram } from '../connectors/program';
import type { LocalFile } from '../files/find';
import { Fault } from '../model/problems';
import { isSecretName } from '../model/secrets';
import type { SettingsOf } from '../model/step-types';
import { savePlainCsv } from '../tables/export';
import type { Given } from '../tables/result';
import { assemble } from '../tables/sources/assemble';
import type { RunStep, StepContext } from './context';
import { NO_ROWS, textResult } from './output';
import { fileSource } from './read-file';

const MOST_MESSAGES = 10_000;
const LONGEST_MESSAGE = 2000;

async function outputOf(
  file: LocalFile & { size: number },
  given: SettingsOf<'command'>,
  context: StepContext,
): Promise<Given> {
  const {
    code: [program],
    format = 'csv',
  } = given;
  const { log } = context;
  if (format === 'text') return textResult(file, given.encoding);
  if (file.size < 100 && (await readFile(file.path, 'utf8')).trim() === '') return NO_ROWS;
  // A program's rows are data from the first line to the last.
  const settings = { total_row: 'keep' as const, ...(format.endsWith('sv') && { header: 1 }), ...given };
  const source = await fileSource(file, format, settings, context).catch((error) => {
    if (error instanceof Fault) error.message += ' If it prints no rows, set format: text.';
    throw error;
  });
  if (source.table.rowCount === 0 && !given.format && source.table.columns.length === 1)
    log('warning', `${program} printed one line, which is taken as a header. If it is a value, set format: text.`);
  return assemble([source], { ...context, settings });
}

/** Undefined in a dry run. */
export const command: RunStep<'command', Given | undefined> = async (given, context) => {
  const { code: words, from, env = new Map<string, string>() } = given;
  const { connections, tables, folder, dryRun, irrevocably, log, mask } = context;
  const [program] = words;
  for (const [name, value] of env) if (isSecretName(name)) connections.site.hide(value);
  if (dryRun) {
    log('info', `would run ${words.join(' ')}.`);
    return undefined;
  }
  const [input, output] = [from && tables.scratchFile(), tables.scratchFile()];
  if (from && input) await savePlainCsv(tables, await context.result(from), input);
  let [messages, last] = [0, ''];
  const onMessage = (line: string) => {
    if (line.trim() === '') return;
    last = mask(line).slice(0, LONGEST_MESSAGE);
    if (++messages <= MOST_MESSAGES) log('info', last);
  };
  const environment = environmentFor(connections.site, context.variables(), env);
  const ending = await irrevocably(async () => {
    const ended = await runProgram({ words, folder, environment, input, output, onMessage }, tables.signal);
    // A timeout is a failure like any other, which retries are for.
    if (tables.signal.aborted && !(tables.signal.reason instanceof Fault))
      throw new Unanswered(`${program} was stopped.`);
    return ended;
  });
  tables.signal.throwIfAborted();
  if (ending !== 0) {
    const how = typeof ending === 'number' ? `ended with code ${ending}` : `was ended by ${ending}`;
    throw new Fault(`${program} ${how}${last ? `: ${last.trim()}` : ', and said nothing on its standard error.'}`);
  }
  return outputOf({ path: output, size: (await stat(output)).size, label: `the output of ${program}` }, given, context);
};
