import type { LocalFile } from '../files/find';
import { isGzipped } from '../files/read';
import { Fault, listOf } from '../model/problems';
import { FILE_FORMATS, type FileFormat } from '../model/step-types/shared-settings';

const BY_EXTENSION = new Map<string, FileFormat>([
  ...FILE_FORMATS.map((format) => [format, format] as const),
  ['txt', 'csv'],
  ['psv', 'csv'],
  ['tab', 'tsv'],
  ['ndjson', 'jsonl'],
  // Whichever of these cannot be read is named for what it is when it is opened.
  ...['xlsm', 'xls', 'xlsb', 'ods'].map((extension) => [extension, 'xlsx'] as const),
]);

export const formatByName = (name: string): FileFormat | undefined =>
  BY_EXTENSION.get(/\.(\w+)(\.gz)?$/i.exec(name)?.[1]?.toLowerCase() ?? '');

export function formatOf(file: LocalFile, set: FileFormat | undefined): FileFormat {
  const format = set ?? formatByName(file.path);
  if (!format)
    throw new Fault(`the name of ${file.label} does not tell its format. Set format to ${listOf(FILE_FORMATS, 'or')}.`);
  if (format === 'xlsx' && isGzipped(file))
    throw new Fault(`${file.label}: a workbook is compressed already, and cannot be inside .gz. Use a plain .xlsx.`);
  return format;
}

export const usualDelimiter = (format: FileFormat): string => (format === 'tsv' ? '\t' : ',');
