import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import manifest from '../../package.json';
import { attachRequest } from '../model/api/requests';
import { withToken } from './guards';
import { bodyOf, Refusal } from './refusal';
import type { OfWorkbook } from './routes/context';
import { draftRoutes } from './routes/drafts';
import { editRoutes } from './routes/edits';
import { resultRoutes } from './routes/results';
import { runRoutes } from './routes/runs';
import { scheduleRoutes } from './routes/schedules';
import { variableRoutes } from './routes/variables';
import { workbookRoutes } from './routes/workbook';

const LARGEST_BODY_MB = 50;

function refuseLargeBody(): never {
  throw new Refusal(
    413,
    `a request holds at most ${LARGEST_BODY_MB} MB. Put the rows in a file, and pass its path as a variable.`,
  );
}

/** All under /api. docs/api.md describes it. */
export function api(token: string, services: Omit<OfWorkbook['Variables'], 'book' | 'env'>) {
  const { shelf } = services;
  const ofWorkbook = new Hono<OfWorkbook>().use((context, next) => {
    context.set('book', shelf.find(context.req.param('workbook') ?? ''));
    context.set('env', context.req.query('env') || undefined);
    for (const name of ['store', 'shelf', 'runner', 'previews'] as const) context.set(name, services[name]);
    return next();
  });
  for (const routes of [
    workbookRoutes,
    runRoutes,
    resultRoutes,
    variableRoutes,
    scheduleRoutes,
    editRoutes,
    draftRoutes,
  ])
    ofWorkbook.route('/', routes);
  return new Hono()
    .use(withToken(token), bodyLimit({ maxSize: LARGEST_BODY_MB * 2 ** 20, onError: refuseLargeBody }))
    .get('/status', (context) => context.json({ version: manifest.version }))
    .get('/workbooks', (context) => context.json({ workbooks: shelf.list().map((book) => book.info()) }))
    .put('/workbooks/:workbook', async (context) => {
      const { location } = await bodyOf(context, attachRequest);
      return context.json((await shelf.attach(context.req.param('workbook'), location)).info());
    })
    .route('/workbooks/:workbook', ofWorkbook);
}
