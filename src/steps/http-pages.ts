import { hash } from 'node:crypto';
import { appendFile, readFile, rm } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { addressOf, LONGEST_EXCERPT } from '../connectors/http/exchange';
import { at, firstPage, isCounted, nextPage, reportsFailure } from '../connectors/http/paging';
import type { Reply } from '../connectors/http/service';
import { readText } from '../files/read';
import { protectLongNumbers } from '../model/exact-json';
import type { Paging } from '../model/http';
import { count, Fault } from '../model/problems';
import type { SettingsOf } from '../model/step-types';
import { USUAL_MOST_PAGES } from '../model/step-types/services';
import type { FileFormat } from '../model/step-types/shared-settings';
import type { Source } from '../tables/sources/source';
import type { StepContext } from './context';
import { formatByName } from './file-format';
import { fileSource } from './read-file';

type Settings = SettingsOf<'http'>;

export type Call = (url: URL, isExpected?: (status: number) => boolean) => Promise<Reply>;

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

export const plainPath = (path = ''): string => path.replace(/^\$\.?|\[\*?\]/g, '');

function recordsIn(document: unknown, path: string | undefined, number: number): unknown[] {
  const records = at(document, plainPath(path)) ?? (number > 1 ? [] : undefined);
  if (Array.isArray(records)) return records;
  throw new Fault(
    `page ${number} has no list of records${path ? ` at ${path}` : ''}. Set path to where it is, as in path: data.items.`,
    {
      setting: 'path',
    },
  );
}

/** A page without records ends the list, so an error in its place must not pass for one. */
export function checkEmptyPage(
  document: unknown,
  path: string | undefined,
  number: number,
  { log, mask }: StepContext,
) {
  const records = at(document, plainPath(path));
  if (Array.isArray(records) && records.length > 0) return;
  const said = mask(JSON.stringify(document)).slice(0, LONGEST_EXCERPT);
  if (reportsFailure(document))
    throw new Fault(
      `${number > 1 ? `page ${number}` : 'the reply'} has an error in place of records: ${said}. If that passes, set retries.`,
    );
  if (number > 1 && records === undefined && said !== '{}')
    log('warning', `page ${number} has no ${path}, and is taken as empty. It says ${said}`);
}

/** Fetches page after page. Those of JSON are gathered in one file, a line each, and read together. */
export async function readPages(
  first: URL,
  paging: Paging,
  call: Call,
  settings: Settings,
  context: StepContext,
): Promise<Source[]> {
  const { max_pages: most = USUAL_MOST_PAGES, path } = settings;
  const gathered = {
    path: context.tables.scratchFile(),
    label: `the pages of ${addressOf(first, context.connections)}`,
  };
  const sources: Source[] = [];
  const visited = new Set<string>();
  let [hasJson, previous] = [false, ''];
  const tooMany = () =>
    new Fault(`there is more after ${count(most, 'page')}. Raise max_pages, or ask for larger pages or fewer rows.`, {
      setting: 'max_pages',
    });

  let asked: URL | undefined = firstPage(first, paging);
  for (let number = 1; asked && !visited.has(asked.href); number++) {
    if (number > most && !isCounted(paging)) throw tooMany();
    visited.add(asked.href);
    const reply = await call(asked, (status) => number > 1 && isCounted(paging) && (status === 404 || status === 416));
    if (reply.status >= 400) break;
    const { file, format, encoding } = fileOf(reply, settings, context);
    if (format === 'text')
      throw new Fault('pages of text cannot be joined. Set format to json or csv.', { setting: 'format' });
    const isJson = format === 'json' && reply.size > 0;
    const json = isJson ? await text(readText(file, encoding)) : '';
    const document = isJson ? parsedJson(json) : undefined;
    if (isJson && document === undefined)
      throw new Fault(
        `page ${number} of ${file.label} is not JSON, or is cut short. It may be a sign-in or error page.`,
      );
    if (isJson) checkEmptyPage(document, path, number, context);
    const source =
      isJson || reply.size === 0 ? undefined : await fileSource(file, format, { ...settings, encoding }, context);
    const rowCount = () => (isJson ? recordsIn(document, path, number).length : (source?.table.rowCount ?? 0));
    if (isCounted(paging)) {
      const mark = hash('sha1', isJson ? JSON.stringify(recordsIn(document, path, number)) : await readFile(file.path));
      if (mark === previous && number === 2)
        context.log(
          'warning',
          `page 2 is the same as page 1, and is left out. If there should be more, ${paging.parameter} is not the name that the server knows.`,
        );
      if (mark === previous || (number > 1 && rowCount() === 0)) break;
      if (number > most) throw tooMany();
      previous = mark;
    } else if (isJson) {
      if (json === previous) {
        context.log(
          'warning',
          `page ${number} is the same as the one before, and is left out. If there should be more, check next.`,
        );
        break;
      }
      previous = json;
    }
    if (isJson) await appendFile(gathered.path, `${json.replace(/[\r\n]/g, '')}\n`);
    if (isJson) await rm(file.path);
    hasJson ||= isJson;
    if (source) sources.push(source);
    asked = nextPage({ asked, reply, document, rowCount }, paging, number === 1);
    if (number === 1 && 'field' in paging && at(document, paging.field) === undefined)
      context.log('info', `the reply has no field ${paging.field}, so it is taken as the only page.`);
  }
  context.log('info', `fetched ${count(visited.size, 'page')}.`);
  return hasJson
    ? [await fileSource(gathered, 'jsonl', { ...settings, encoding: undefined }, context), ...sources]
    : sources;
}
