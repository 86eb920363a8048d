import { readdirSync } from 'node:fs';
import { Hono } from 'hono';
import { streamSSE } from 'hono/streaming';
import type { Overview, WorkbookEvent } from '../../model/api/replies';
import { answerRequest, linkRequest } from '../../model/api/requests';
import { reachOf } from '../../model/reach';
import { live } from '../books/shelf';
import { outlineJobs } from '../outline';
import { bodyOf } from '../refusal';
import { nextLook, type OfWorkbook } from './context';

function environmentsIn(folder: string): string[] {
  const names = readdirSync(folder).flatMap((name) => /^\.env\.(.+)$/.exec(name)?.[1] ?? []);
  return names.filter((name) => !['example', 'sample', 'template'].includes(name));
}

export const workbookRoutes = new Hono<OfWorkbook>()
  .get('/', async (context) => {
    const { book, env } = context.var;
    const grids = await book.gridsToShow();
    return book.withEngine(grids, env, async (engine) => {
      const { definitions, folder } = engine.project;
      const info = book.info();
      const problems = await engine.check();
      return context.json<Overview>({
        ...info,
        hasDefinitions: grids.length > 0,
        problems,
        reach: reachOf(definitions, info.name),
        environments: info.path ? environmentsIn(folder) : [],
        jobs: outlineJobs(engine, grids),
      });
    });
  })

  .get('/events', (context) => {
    const { book, store, shelf } = context.var;
    const line = context.req.query('pane') ? live(book).line : undefined;
    return streamSSE(context, async (stream) => {
      const send = (event: WorkbookEvent) => void stream.writeSSE({ data: JSON.stringify(event) });
      const hangUp = line?.connect(send);
      stream.onAbort(() => hangUp?.());
      const seen = { definitions: '', runs: '', saved: '' };
      for (; !stream.aborted && store.isOpen; await nextLook(book)) {
        shelf.announcePanes();
        // Excel does not tell the pane of a save.
        const now = {
          definitions: book.version(),
          runs: store.refresh(),
          saved: line ? live(book).savedVersion() : '',
        };
        for (const type of ['definitions', 'runs', 'saved'] as const) if (now[type] !== seen[type]) send({ type });
        Object.assign(seen, now);
      }
      if (store.isOpen) shelf.announcePanes();
    });
  })

  .post('/answers/:call', async (context) => {
    live(context.var.book).line.answered(Number(context.req.param('call')), await bodyOf(context, answerRequest));
    return context.json({});
  })

  .post('/trust', (context) => {
    live(context.var.book).trust();
    return context.json(context.var.book.info());
  })

  .post('/link', async (context) => {
    await live(context.var.book).link((await bodyOf(context, linkRequest)).path);
    return context.json(context.var.book.info());
  });
