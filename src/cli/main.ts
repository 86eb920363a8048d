import './thread-pool';
import { CommanderError } from 'commander';
import { fileFault } from '../files/errors';
import { Fault, messageOf } from '../model/problems';
import { cacheCompiledCode } from './code-cache';
import { EXIT, type Outcome, printJson, printProblems } from './outcome';
import { createProgram } from './program';

function finish(outcome: Outcome): void {
  if (process.argv.includes('--json')) printJson(outcome);
  process.exitCode = outcome.exit;
}

function fail(thrown: unknown): void {
  if (thrown instanceof CommanderError && /help|version/.test(thrown.code)) {
    process.exitCode = thrown.exitCode === 0 ? EXIT.success : EXIT.invalid;
    return;
  }
  const error = fileFault(thrown, 'write', (thrown as NodeJS.ErrnoException).path ?? 'a file');
  let message = messageOf(error);
  if (error instanceof CommanderError)
    message = `${message
      .replace(/^error: /, '')
      .replace('\n', ' ')
      .replace(/(?<![.?)])$/, '.')} See run-workbook --help.`;
  const isExpected = error instanceof Fault || error instanceof CommanderError;
  if (!isExpected) message = `run-workbook has a bug here: ${message}`;
  const cell = (error instanceof Fault && error.place.cell) || null;
  const problems = [{ cell, severity: 'error' as const, message }];
  printProblems(problems);
  if (process.env.RUN_WORKBOOK_DEBUG) console.error(error);
  finish({ exit: isExpected ? EXIT.invalid : EXIT.failed, problems });
}

// A reader that stops early, as `head` does, is no reason to abandon a run.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

const program = createProgram(finish);
cacheCompiledCode(program.commands.find((command) => command.name() === process.argv[2])?.name() ?? 'run');
program.parseAsync().catch(fail);
