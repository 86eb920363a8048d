import { withFile } from '../files/errors';
import type { LocalFile } from '../files/find';
import type { SettingsOf } from '../model/step-types';
import type { FileFormat } from '../model/step-types/shared-settings';
import { csvSource } from '../tables/sources/csv';
import { readEach } from '../tables/sources/each-file';
import { jsonSource } from '../tables/sources/json';
import { parquetSource } from '../tables/sources/parquet';
import type { Source } from '../tables/sources/source';
import type { RunStep, StepContext } from './context';
import { formatOf, usualDelimiter } from './file-format';
import { filesToRead } from './files-to-read';
import { workbookSource } from './read-sheet';

export type FileSettings = Omit<SettingsOf<'read_file'>, 'from' | 'format' | 'connection'>;

export function fileSource(
  file: LocalFile,
  format: FileFormat,
  settings: FileSettings,
  { tables, workbooks, log }: StepContext,
  isAlone = false,
): Promise<Source> {
  const { delimiter, encoding, path } = settings;
  const reading = { tables, settings, log };
  return withFile('read', file.label, () => {
    if (format === 'xlsx') return workbookSource(workbooks, file, undefined, reading);
    if (format === 'parquet') return parquetSource(file, reading);
    if (format === 'json' || format === 'jsonl')
      return jsonSource(file, { isLines: format === 'jsonl', path, encoding }, reading);
    return csvSource(file, { delimiter, usualDelimiter: usualDelimiter(format), encoding, isAlone }, reading);
  });
}

export const readFile: RunStep<'read_file'> = async (settings, context) => {
  const files = await filesToRead(settings.from, context, settings.connection);
  return readEach(files, { ...context, settings }, (file, log) =>
    fileSource(file, formatOf(file, settings.format), settings, { ...context, log }, files.length === 1),
  );
};
