import { text } from 'node:stream/consumers';
import { addressOf, LONGEST_EXCERPT } from '../connectors/http/exchange';
import { at, reportsFailure } from '../connectors/http/paging';
import type { Reply } from '../connectors/http/service';
import { readText } from '../files/read';
import { protectLongNumbers, withLongNumbers } from '../model/exact-json';
import { Fault } from '../model/problems';
import type { SettingsOf } from '../model/step-types';
import type { FileFormat } from '../model/step-types/shared-settings';
import type { Given } from '../tables/result';
import { assemble } from '../tables/sources/assemble';
import { plainPath } from '../tables/sources/json-records';
import type { StepContext } from './context';
import { formatByName } from './file-format';
import { NO_ROWS, textResult } from './output';
import { fileSource } from './read-file';

type Settings = SettingsOf<'http'>;

const FORMATS: [RegExp, FileFormat][] = [
  [/nd-?json|jsonl/, 'jsonl'],
  [/json/, 'json'],
  [/csv/, 'csv'],
  [/tab-separated/, 'tsv'],
  [/parquet/, 'parquet'],
  [/spreadsheetml/, 'xlsx'],
];

/** A reply as a file, with what is known of how to read it. */
export function fileOf({ url, headers, path, size }: Reply, settings: Settings, { connections }: StepContext) {
  const type = headers.get('content-type')?.toLowerCase() ?? '';
  const name = /filename="?([^";]+)/i.exec(headers.get('content-disposition') ?? '')?.[1] ?? url.pathname;
  const told = FORMATS.find(([pattern]) => pattern.test(type))?.[1] ?? formatByName(name.replace(/\.txt$/i, ''));
  const isGzipped = /gzip/.test(type) || (/\.gz$/i.test(name) && !headers.has('content-encoding'));
  const charset = /charset="?(?!utf-?8)([\w-]+)/.exec(type)?.[1];
  return {
    file: { path, size, isGzipped, label: `the reply of ${addressOf(url, connections)}` },
    format: settings.format ?? told ?? (settings.path || settings.next ? 'json' : 'text'),
    encoding: settings.encoding ?? charset,
  };
}

/** Undefined if it is not JSON. A number that a double would round stays wrapped up. */
export function parsedJson(json: string): unknown {
  try {
    return JSON.parse(protectLongNumbers(json));
  } catch {
    return undefined;
  }
}

/** What the setting `path` leads to. */
export const atPath = (document: unknown, path?: string): unknown => at(document, plainPath(path));

/** A page without records ends the list, so an error in its place must not pass for one. */
export function checkEmptyPage(
  document: unknown,
  path: string | undefined,
  number: number,
  { log, mask }: StepContext,
) {
  const records = atPath(document, path);
  if (Array.isArray(records) && records.length > 0) return;
  const said = mask(JSON.stringify(document)).slice(0, LONGEST_EXCERPT);
  if (reportsFailure(document))
    throw new Fault(
      `${number > 1 ? `page ${number}` : 'the reply'} has an error in place of records: ${said}. If that passes, set retries.`,
    );
  if (number > 1 && records === undefined && said !== '{}')
    log('warning', `page ${number} has no ${path}, and is taken as empty. It says ${said}`);
}

const LARGEST_OBJECT = 8 << 20;

/** One object or a scalar keeps its shape; a list is rows. */
export async function resultOf(reply: Reply, settings: Settings, context: StepContext): Promise<Given> {
  const { file, format, encoding } = fileOf(reply, settings, context);
  if (file.size === 0) return NO_ROWS;
  if (format === 'text') return textResult(file, encoding);
  if (format === 'json' && file.size <= LARGEST_OBJECT && !settings.types) {
    const json = await text(readText(file, encoding));
    const document = /^\s*\[/.test(json) ? undefined : parsedJson(json);
    const found = atPath(document, settings.path);
    if (document && settings.path && (found === null || found === undefined || Array.isArray(found)))
      checkEmptyPage(document, settings.path, 1, context);
    if (found === null) return NO_ROWS;
    if (found !== undefined && !Array.isArray(found)) return { json: withLongNumbers(found), rowCount: 1 };
  }
  const source = await fileSource(file, format, { ...settings, encoding }, context);
  return assemble([source], { ...context, settings });
}
