import { Hono } from 'hono';
import { SCHEDULE_FIELDS, type ScheduleOutline, type SchedulesReply } from '../../model/api/replies';
import { backfillRequest, servedRequest } from '../../model/api/requests';
import { Editor } from '../../model/edits/editor';
import { listSchedules } from '../../scheduler/outlook';
import { bodyOf } from '../refusal';
import { runDetail } from '../run-detail';
import { refuseUnlessReady } from '../runner';
import type { OfWorkbook } from './context';

const LISTED_TIMES = 3;

export const scheduleRoutes = new Hono<OfWorkbook>()
  .get('/schedules', async (context) => {
    const { book, env = '', store } = context.var;
    const grids = await book.recentGrids();
    const isSaved = await book.hasSaved(grids);
    return book.withEngine(grids, env || undefined, (engine) => {
      const sheet = new Editor(grids).sheet('Schedules');
      const listed = listSchedules(engine, LISTED_TIMES);
      const schedules = engine.project.definitions.schedules.map(({ row, cell, enabled }, at) => {
        const fields = Object.fromEntries(SCHEDULE_FIELDS.map((column) => [column, sheet?.text(row, column)]));
        return { ...listed[at], row, cell, isEnabled: enabled, fields } as ScheduleOutline;
      });
      const isServed = store.served.isOn({ path: book.file.path, env }) ?? null;
      const servedIn = store.served.list().flatMap((post) => (post.path === book.file.path ? post.env : []));
      return context.json<SchedulesReply>({ schedules, timezone: engine.zone.name, isSaved, isServed, servedIn });
    });
  })

  .put('/served', async (context) => {
    const { book, env = '', store } = context.var;
    const { isServed } = await bodyOf(context, servedRequest);
    if (isServed) refuseUnlessReady(book);
    store.serve({ path: book.file.path, env }, isServed);
    return context.json({});
  })

  .post('/backfills', async (context) => {
    const { book, env, runner } = context.var;
    refuseUnlessReady(book);
    const { schedule, alone, ...period } = await bodyOf(context, backfillRequest);
    const wish = {
      grids: await book.grids(),
      request: { env, schedule },
      choice: {},
      options: { isAlone: alone },
      period,
    };
    return context.json(runDetail(book.state(env), await runner.start(book, wish)), 202);
  });
