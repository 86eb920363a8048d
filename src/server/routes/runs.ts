import { type Context, Hono } from 'hono';
import { streamSSE } from 'hono/streaming';
import { runOptions } from '../../engine/engine';
import { resumableRun } from '../../engine/jobs/start';
import type { JobActivity, RunDetail } from '../../model/api/replies';
import { runRequest } from '../../model/api/requests';
import { isOver, RUN_STATUSES } from '../../model/events';
import { parseValue } from '../../model/exact-json';
import { parseChoice, parseCount } from '../../model/keywords';
import { type Block, jsonText, type Value } from '../../model/value';
import { bodyOf } from '../refusal';
import { runDetail } from '../run-detail';
import { refuseUnlessReady } from '../runner';
import { nextLook, type OfWorkbook } from './context';

const MOST_LISTED = 500;

/** The caller is the author, whose values may name any path. */
const asTyped = (value: Value): Value => (value && 'text' in value ? { type: value.type, text: value.text } : value);

/** Variables and rows are taken from the body's own text, since JSON.parse rounds long numbers. */
function exactParts(body: string) {
  const part = (name: string, whole: Value) => [
    ...(((whole as Block).entries.get(name) as Block | undefined)?.entries ?? []),
  ];
  const whole = parseValue(body || '{}');
  const rowsOf = (rows: Value) => ({ json: jsonText(rows), rowCount: rows?.type === 'list' ? rows.items.length : 0 });
  return {
    overrides: new Map(part('variables', whole).map(([name, value]) => [name.normalize(), asTyped(value)])),
    inputs: new Map(part('inputs', whole).map(([name, rows]) => [name.normalize(), rowsOf(rows)])),
  };
}

/** The run each time that it changes, with only the new entries of its log, until it is over. */
async function* following(context: Context<OfWorkbook>, id: string): AsyncGenerator<RunDetail> {
  const { book, env, store } = context.var;
  let [logged, seen] = [0, ''];
  for (; !context.req.raw.signal.aborted; await nextLook(book)) {
    store.refresh();
    const run = runDetail(book.state(env), id, logged);
    const mark = JSON.stringify([run.status, run.steps]);
    if (mark !== seen || run.log.length > 0) yield run;
    if (isOver(run)) return;
    [logged, seen] = [logged + run.log.length, mark];
  }
}

async function detailOf(context: Context<OfWorkbook>, id: string): Promise<RunDetail> {
  const { book, env } = context.var;
  // A file may stay open for days.
  const isStuck = ({ job, status }: RunDetail) =>
    status !== 'running' &&
    book
      .state(env)
      .queue.leftOver()
      .some((run) => run.job === job && run.wait && book.workbooks().isHeld(run.wait));
  if (context.req.query('wait') !== undefined) for await (const run of following(context, id)) if (isStuck(run)) break;
  return runDetail(context.var.book.state(context.var.env), id);
}

export const runRoutes = new Hono<OfWorkbook>()
  .post('/runs', async (context) => {
    const { book, env, runner } = context.var;
    refuseUnlessReady(book);
    const { job, at, schedule, variables: _, inputs: __, ...flags } = await bodyOf(context, runRequest);
    const { overrides, inputs } = exactParts(await context.req.text());
    const id = await runner.start(book, {
      grids: await book.grids(),
      request: { env, at, overrides, schedule },
      choice: { job: job === undefined ? [] : [job], resume: flags.resume },
      options: { ...runOptions(flags), inputs },
    });
    const run = await detailOf(context, id);
    return context.json(run, isOver(run) ? 200 : 202);
  })

  .get('/runs', (context) => {
    const { req } = context;
    const { history, slots } = context.var.book.state(context.var.env);
    const limit = Math.min(parseCount(req.query('limit') ?? '50'), MOST_LISTED);
    const statuses = req.queries('status')?.map((status) => parseChoice('status', status, RUN_STATUSES));
    const filter = { jobs: req.queries('job'), statuses, schedule: req.query('schedule'), before: req.query('before') };
    return context.json({ runs: history.runs(limit, filter), missed: statuses ? [] : slots.missed(limit, filter) });
  })

  .get('/activity', (context) => {
    const { history, progress } = context.var.book.state(context.var.env);
    const jobs = history.jobs().flatMap((job) => {
      const run = history.latest(job, true);
      if (!run) return [];
      const whole = run.kind === 'full' || run.kind === 'resumed' ? run : history.latest(job);
      const canResume = isOver(run) && resumableRun(job, progress) !== undefined;
      return { job, run, outcome: { ...(whole && isOver(run) ? whole : run), steps: [] }, canResume };
    });
    return context.json<{ jobs: JobActivity[] }>({ jobs });
  })

  .get('/runs/:run', async (context) => context.json(await detailOf(context, context.req.param('run'))))

  .get('/runs/:run/events', (context) => {
    const { id } = runDetail(context.var.book.state(context.var.env), context.req.param('run'));
    return streamSSE(context, async (stream) => {
      for await (const run of following(context, id)) await stream.writeSSE({ data: JSON.stringify(run) });
    });
  })

  .post('/runs/:run/cancel', async (context) => {
    const state = context.var.book.state(context.var.env);
    const { id } = runDetail(state, context.req.param('run'));
    state.queue.askToCancel(id);
    return context.json(await detailOf(context, id));
  });
