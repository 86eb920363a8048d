import { text } from 'node:stream/consumers';
import { addressOf } from '../connectors/http/exchange';
import { at } from '../connectors/http/paging';
import { type Reply, Service } from '../connectors/http/service';
import { readText } from '../files/read';
import { withLongNumbers } from '../model/exact-json';
import { Fault } from '../model/problems';
import type { SettingsOf } from '../model/step-types';
import type { Given } from '../tables/result';
import { assemble } from '../tables/sources/assemble';
import type { RunStep, StepContext } from './context';
import { type Call, checkEmptyPage, fileOf, parsedJson, plainPath, readPages } from './http-pages';
import { NO_ROWS, textResult } from './output';
import { fileSource } from './read-file';

const LARGEST_OBJECT = 8 << 20;

/** One object or a scalar keeps its shape; a list is rows. */
async function resultOf(reply: Reply, settings: SettingsOf<'http'>, context: StepContext): Promise<Given> {
  const { file, format, encoding } = fileOf(reply, settings, context);
  if (file.size === 0) return NO_ROWS;
  if (format === 'text') return textResult(file, encoding);
  if (format === 'json' && file.size <= LARGEST_OBJECT && !settings.types) {
    const json = await text(readText(file, encoding));
    const document = /^\s*\[/.test(json) ? undefined : parsedJson(json);
    const found = at(document, plainPath(settings.path));
    if (document && settings.path && (found === null || found === undefined || Array.isArray(found)))
      checkEmptyPage(document, settings.path, 1, context);
    if (found === null) return NO_ROWS;
    if (found !== undefined && !Array.isArray(found)) return { json: withLongNumbers(found), rowCount: 1 };
  }
  const source = await fileSource(file, format, { ...settings, encoding }, context);
  return assemble([source], { ...context, settings });
}

/** Undefined in a dry run, unless the request only reads. */
export const http: RunStep<'http', Given | undefined> = async (settings, context) => {
  const { from, auth, headers, body, next, method = body ? 'POST' : 'GET' } = settings;
  const { connections, tables, dryRun, irrevocably, log } = context;
  const service = new Service(
    { url: from, auth, headers },
    { method, body },
    { connections, signal: tables.signal, log },
  );
  const onlyReads = method === 'GET' || method === 'HEAD';
  if (dryRun && !onlyReads) {
    log('info', `would send ${method} ${addressOf(service.url, connections)}.`);
    return undefined;
  }
  const call: Call = (url, isExpected) => {
    const send = () => service.call(url, tables.scratchFile(), isExpected);
    return onlyReads ? send() : irrevocably(send);
  };
  if (next) {
    const sources = await readPages(service.url, next, call, settings, context);
    return sources.length > 0 ? assemble(sources, { ...context, settings }) : NO_ROWS;
  }
  const reply = await call(service.url);
  if (method === 'HEAD') {
    const told = [...reply.headers].filter(([name]) => name !== 'set-cookie');
    return { json: JSON.stringify({ status: reply.status, ...Object.fromEntries(told) }), rowCount: 1 };
  }
  return resultOf(reply, settings, context).catch((error) => {
    if (onlyReads || settings.path || settings.format || !(error instanceof Fault)) throw error;
    // The request has been carried out, and failing now would have it sent again.
    log('warning', `the reply is taken as text, since ${error.message}`);
    return resultOf(reply, { ...settings, format: 'text' }, context);
  });
};
