import { addressOf } from '../connectors/http/exchange';
import { Service } from '../connectors/http/service';
import { Fault } from '../model/problems';
import type { Given } from '../tables/result';
import { assemble } from '../tables/sources/assemble';
import type { RunStep } from './context';
import { type Call, readPages } from './http-pages';
import { resultOf } from './http-reply';
import { NO_ROWS } from './output';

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
