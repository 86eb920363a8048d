import { hash } from 'node:crypto';
import { appendFile, readFile } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { addressOf } from '../connectors/http/exchange';
import { at, firstPage, isCounted, nextPage, type Page } from '../connectors/http/paging';
import type { Reply } from '../connectors/http/service';
import { discard } from '../files/folders';
import { readText } from '../files/read';
import type { Paging } from '../model/http';
import { count, Fault } from '../model/problems';
import type { SettingsOf } from '../model/step-types';
import { USUAL_MOST_PAGES } from '../model/step-types/services';
import type { Source } from '../tables/sources/source';
import type { StepContext } from './context';
import { atPath, checkEmptyPage, fileOf, parsedJson } from './http-reply';
import { fileSource } from './read-file';

type Settings = SettingsOf<'http'>;

export type Call = (url: URL, isExpected?: (status: number) => boolean) => Promise<Reply>;

/** What a page holds: JSON, rows in another format, or nothing. */
interface Content extends Pick<Page, 'document' | 'rowCount'> {
  json?: string;
  source?: Source;
  /** The same for two pages with the same records, whatever else they say. */
  mark(): Promise<string>;
}

function recordsIn(document: unknown, path: string | undefined, number: number): unknown[] {
  const records = atPath(document, path) ?? (number > 1 ? [] : undefined);
  if (Array.isArray(records)) return records;
  const wayOut = 'Set path to where it is, as in path: data.items.';
  throw new Fault(`page ${number} has no list of records${path ? ` at ${path}` : ''}. ${wayOut}`, { setting: 'path' });
}

async function contentOf(reply: Reply, number: number, settings: Settings, context: StepContext): Promise<Content> {
  const { file, format, encoding } = fileOf(reply, settings, context);
  if (format === 'text')
    throw new Fault('pages of text cannot be joined. Set format to json or csv.', { setting: 'format' });
  if (format !== 'json' || file.size === 0) {
    const source = file.size > 0 ? await fileSource(file, format, { ...settings, encoding }, context) : undefined;
    const mark = async () => hash('sha1', await readFile(file.path));
    return { source, document: undefined, rowCount: () => source?.table.rowCount ?? 0, mark };
  }
  const json = await text(readText(file, encoding));
  discard(file.path);
  const document = parsedJson(json);
  if (document === undefined)
    throw new Fault(`page ${number} of ${file.label} is not JSON, or is cut short. It may be a sign-in or error page.`);
  checkEmptyPage(document, settings.path, number, context);
  const records = () => recordsIn(document, settings.path, number);
  return {
    json,
    document,
    rowCount: () => records().length,
    mark: async () => hash('sha1', JSON.stringify(records())),
  };
}

/** Past the last page a counted list may repeat that one, so there only a repeat of the first shows a slip. */
function warnOfRepeat(number: number, paging: Paging, { log }: StepContext): void {
  const leftOut = 'and is left out. If there should be more';
  if (!isCounted(paging)) log('warning', `page ${number} is the same as the one before, ${leftOut}, check next.`);
  else if (number === 2)
    log(
      'warning',
      `page 2 is the same as page 1, ${leftOut}, ${paging.parameter} is not the name that the server knows.`,
    );
}

const tooMany = (most: number): Fault =>
  new Fault(`there is more after ${count(most, 'page')}. Raise max_pages, or ask for larger pages or fewer rows.`, {
    setting: 'max_pages',
  });

async function* pagesFrom(
  first: URL,
  paging: Paging,
  call: Call,
  settings: Settings,
  context: StepContext,
): AsyncGenerator<Content> {
  const { max_pages: most = USUAL_MOST_PAGES } = settings;
  const counted = isCounted(paging);
  const visited = new Set<string>();
  let previous: string | undefined;
  let asked: URL | undefined = firstPage(first, paging);
  for (let number = 1; asked && !visited.has(asked.href); number++) {
    // A counted list shows its end only by one more page.
    if (number > most && !counted) throw tooMany(most);
    visited.add(asked.href);
    const reply = await call(asked, (status) => counted && number > 1 && (status === 404 || status === 416));
    if (reply.status >= 400) break;
    const content = await contentOf(reply, number, settings, context);
    const mark = counted ? await content.mark() : content.json;
    if (mark !== undefined && mark === previous) {
      warnOfRepeat(number, paging, context);
      break;
    }
    if (counted && number > 1 && content.rowCount() === 0) break;
    if (number > most) throw tooMany(most);
    previous = mark;
    yield content;
    asked = nextPage({ ...content, asked, reply }, paging, number === 1);
    if (number === 1 && 'field' in paging && at(content.document, paging.field) === undefined)
      context.log('info', `the reply has no field ${paging.field}, so it is taken as the only page.`);
  }
  context.log('info', `fetched ${count(visited.size, 'page')}.`);
}

/** Pages of JSON are gathered in one file, a line each, and read together. */
export async function readPages(
  first: URL,
  paging: Paging,
  call: Call,
  settings: Settings,
  context: StepContext,
): Promise<Source[]> {
  const { tables, connections } = context;
  const gathered = { path: tables.scratchFile(), label: `the pages of ${addressOf(first, connections)}` };
  const sources: Source[] = [];
  let hasJson = false;
  for await (const { json, source } of pagesFrom(first, paging, call, settings, context)) {
    if (source) sources.push(source);
    if (json === undefined) continue;
    await appendFile(gathered.path, `${json.replace(/[\r\n]/g, '')}\n`);
    hasJson = true;
  }
  if (hasJson) sources.unshift(await fileSource(gathered, 'jsonl', { ...settings, encoding: undefined }, context));
  return sources;
}
