import { ReadableStream } from 'node:stream/web';
import { type Context, Hono } from 'hono';
import { storedResult } from '../../engine/results';
import type { LatestResults } from '../../model/api/replies';
import { parseChoice, parseCount } from '../../model/keywords';
import { csv, jsonArray, parquet } from '../../tables/export';
import { freeSheetName } from '../../workbook/find-target';
import { planWrite } from '../../workbook/plan-write';
import { type Opened, openResult, type Stored } from '../previews';
import { Refusal } from '../refusal';
import type { OfWorkbook } from './context';

const MOST_PER_PAGE = 1000;
const RUNS_SEARCHED = 50;

const FORMATS = {
  csv: { type: 'text/csv; charset=utf-8', bytes: ({ tables, table }: Opened) => csv(tables, table, ',') },
  json: { type: 'application/json', bytes: ({ tables, table }: Opened) => jsonArray(tables, table) },
  parquet: { type: 'application/vnd.apache.parquet', bytes: ({ tables, table }: Opened) => parquet(tables, table) },
};

function stored({ req, var: { book, env } }: Context<OfWorkbook>): Stored {
  const { job = '', step = '' } = req.param() as Record<string, string>;
  const run = req.query('run');
  const found = storedResult(book.state(env), job.normalize(), step.normalize(), run);
  if (found) return found;
  throw new Refusal(
    404,
    run ? `"${step}" gave no result in run ${run}.` : `"${step}" has given no result yet. Run it first.`,
  );
}

export const resultRoutes = new Hono<OfWorkbook>()
  .get('/results/:job', (context) => {
    const { progress } = context.var.book.state(context.var.env);
    const latest = new Map<string, LatestResults['results'][number]>();
    const includesDry = context.req.query('dry') !== undefined;
    for (const { id: run } of progress.recentRuns(context.req.param('job').normalize(), RUNS_SEARCHED, {
      includesDry,
    })) {
      for (const step of progress.withResults(run).filter((name) => !latest.has(name)))
        latest.set(step, { step, run, columns: progress.entryOf(run, step)?.result?.columns ?? [] });
    }
    return context.json<LatestResults>({ results: [...latest.values()] });
  })

  .get('/results/:job/:step', (context) => {
    const names = Object.keys(FORMATS) as (keyof typeof FORMATS)[];
    const { type, bytes } = FORMATS[parseChoice('format', context.req.query('format') ?? 'json', names)];
    const result = stored(context);
    async function* chunks() {
      const opened = await openResult(context.var.store, result);
      try {
        yield* bytes(opened);
      } finally {
        opened.close();
      }
    }
    // Hono's stream() would end the reply as usual after a failure, and half a result would pass for the whole.
    return context.body(ReadableStream.from(chunks()), 200, { 'Content-Type': type });
  })

  .get('/results/:job/:step/page', async (context) => {
    const { offset = '0', limit = '100', sort, order = 'asc' } = context.req.query();
    const paging = {
      offset: parseCount(offset),
      limit: Math.min(parseCount(limit), MOST_PER_PAGE),
      sort,
      isDescending: parseChoice('order', order, ['asc', 'desc']) === 'desc',
    };
    return context.json(await context.var.previews.page(stored(context), paging));
  })

  .post('/results/:job/:step/sheet', async (context) => {
    const { book, store } = context.var;
    const { tables, table, close } = await openResult(store, stored(context));
    const written = book.workbooks().change(book.file, async (workbook) => {
      const sheet = freeSheetName(await workbook.layout(), context.req.param('step'));
      await workbook.apply((await planWrite(workbook, { to: sheet }, table, tables)).edit, table, tables);
      return sheet;
    });
    return context.json({ sheet: await written.finally(close) });
  });
