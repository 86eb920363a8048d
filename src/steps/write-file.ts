import { existsSync } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { createGzip } from 'node:zlib';
import { withFile } from '../files/errors';
import { isRemote, isSameFile, type LocalFile, localFile } from '../files/find';
import { isGzipped } from '../files/read';
import { type Commit, replaceFile } from '../files/replace';
import { count, Fault } from '../model/problems';
import type { SettingsOf } from '../model/step-types';
import { appendingToWorkbook, type FileFormat } from '../model/step-types/shared-settings';
import { encoded } from '../tables/encode';
import { csv, jsonArray, jsonLines, parquet } from '../tables/export';
import type { Table } from '../tables/table';
import type { Tables } from '../tables/tables';
import { planWrite } from '../workbook/plan-write';
import { appended } from './append-file';
import { withoutLosingRows } from './append-turns';
import type { RunStep, StepContext } from './context';
import { reportDryWrite, type Types } from './dry-write';
import { formatOf, usualDelimiter } from './file-format';
import { sparesTarget } from './if-empty';
import { readFile } from './read-file';

type Settings = SettingsOf<'write_file'>;

function content(
  tables: Tables,
  rows: Table,
  format: Exclude<FileFormat, 'xlsx'>,
  { delimiter, encoding }: Settings,
): AsyncIterable<Uint8Array> {
  if (format === 'parquet') return parquet(tables, rows);
  const text = { csv, tsv: csv, json: jsonArray, jsonl: jsonLines }[format](
    tables,
    rows,
    delimiter ?? usualDelimiter(format),
  );
  return encoding === undefined ? text : encoded(text, encoding, tables, rows);
}

const readBack = (file: LocalFile, { format, delimiter, encoding }: Settings, context: StepContext, types?: Types) =>
  readFile({ from: file.path, format, delimiter, encoding, types, total_row: 'keep' }, context);

/** A file that cannot be read back may hold anything, so it counts as having rows. */
async function hasRows(file: LocalFile, settings: Settings, context: StepContext): Promise<boolean> {
  if (!existsSync(file.path)) return false;
  return readBack(file, settings, { ...context, log() {} }).then(
    ({ rowCount }) => rowCount > 0,
    (error) => !(error instanceof Fault && error.message.includes(' is empty: ')),
  );
}

const save = (file: LocalFile, bytes: AsyncIterable<Uint8Array>, { signal }: Tables, commit?: Commit) =>
  replaceFile(file, isGzipped(file) ? gzipped(bytes) : bytes, signal, commit);

/** Makes the bytes and drops them, so that a dry run meets the faults that a real one would. */
async function rehearse(bytes: AsyncIterable<Uint8Array>): Promise<void> {
  for await (const _ of bytes);
}

async function append(file: LocalFile, format: FileFormat, rows: Table, settings: Settings, context: StepContext) {
  const { tables, dryRun, log } = context;
  if (format === 'xlsx') throw appendingToWorkbook();
  if (settings.if_empty === 'fail')
    await sparesTarget(rows, 'fail', { label: file.label, hasRows: () => true }, context);
  const afresh = (encoding: string | undefined) => content(tables, rows, format, { ...settings, encoding });
  const write = async (commit?: Commit) => {
    const bytes = await appended(file, format, rows, settings, context, afresh);
    await (dryRun ? rehearse(bytes) : save(file, bytes, tables, commit));
  };
  if (rows.rowCount > 0) await withFile('write', file.label, () => withoutLosingRows(file, context, write));
  if (dryRun) return reportDryWrite(file.label, rows, undefined, context);
  log('info', `added ${count(rows.rowCount, 'row')} to ${file.label}.`);
}

async function replace(file: LocalFile, format: FileFormat, rows: Table, settings: Settings, context: StepContext) {
  const { tables, workbooks, dryRun, log } = context;
  const target = { label: file.label, hasRows: () => hasRows(file, settings, context) };
  if (await sparesTarget(rows, settings.if_empty, target, context)) return;
  if (dryRun) {
    if (format !== 'xlsx' && settings.encoding) await rehearse(content(tables, rows, format, settings));
    const read = (quiet: StepContext, types: Types) => readBack(file, settings, quiet, types);
    return reportDryWrite(
      file.label,
      rows,
      existsSync(file.path) ? { read, isSheet: format === 'xlsx' } : undefined,
      context,
    );
  }
  if (format === 'xlsx') {
    const fill: Parameters<typeof workbooks.change>[1] = async (workbook) =>
      workbook.apply((await planWrite(workbook, { to: 'Data' }, rows, tables)).edit, rows, tables);
    await workbooks.change(file, fill, true);
  } else await save(file, content(tables, rows, format, settings), tables);
  log('info', `wrote ${count(rows.rowCount, 'row')} to ${file.label}.`);
}

export const writeFile: RunStep<'write_file'> = async (settings, context) => {
  const rows = await context.result(settings.from);
  const isAppend = settings.mode === 'append';
  const write = (target: LocalFile, own: StepContext) =>
    (isAppend ? append : replace)(target, formatOf(target, settings.format), rows, settings, own);
  if (isRemote(settings.to)) {
    const needsOld = isAppend || rows.rowCount === 0 || context.dryRun !== undefined;
    await (await import('./remote-files')).writeRemote({ ...settings, needsOld, isAppend }, context, write);
    return rows;
  }
  const file = localFile(settings.to, context.folder);
  if (await isSameFile(file, context.workbooks.own)) {
    throw new Fault(
      'this would replace the very workbook that is being run. Use write_sheet to fill one of its sheets.',
    );
  }
  await write(file, context);
  context.files.wrote(file);
  return rows;
};

async function* gzipped(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  yield* pipeline(Readable.from(bytes), createGzip(), () => {});
}
