import { Hono } from 'hono';
import { testConnections } from '../../engine/test-connections';
import type { DraftProblem } from '../../model/api/replies';
import { draftRequest, type StepChange } from '../../model/api/requests';
import { applyEdit } from '../../model/edits';
import { Editor } from '../../model/edits/editor';
import { outermost } from '../../model/plan/parts';
import { Fault, problemOf } from '../../model/problems';
import type { Grid } from '../../model/sheets/grid';
import { bodyOf, Refusal } from '../refusal';
import { runDetail } from '../run-detail';
import { refuseUnlessReady } from '../runner';
import { planStepChange } from '../step-change';
import type { OfWorkbook } from './context';

const withDraft = (grids: Grid[], change: StepChange): Grid[] => applyEdit(grids, planStepChange(grids, change));

const nameOf = ({ draft }: StepChange): string => draft.name.trim().normalize();

/** By cell, the columns of the draft's own row. */
function cellsOfDraft(grids: Grid[], change: StepChange): Map<string | null, string> {
  const [job, name] = [change.job, nameOf(change)];
  const rows = new Editor(grids).steps().filter((row) => row.job === job && row.name === name);
  return new Map(
    rows.flatMap(({ sheet, number }) => sheet.columns.map((column) => [sheet.cellName(number, column), column])),
  );
}

/** A step inside a block runs only with that block. */
function outermostName(grids: Grid[], change: StepChange): string {
  const [job, name] = [change.job, nameOf(change)];
  const step = new Editor(grids)
    .definitions()
    .jobs.get(job)
    ?.steps.find((each) => each.name === name);
  return step ? outermost(step).name : name;
}

/** What can be done with a step's form before it is saved. */
export const draftRoutes = new Hono<OfWorkbook>()
  .post('/drafts/check', async (context) => {
    const { book, env } = context.var;
    const change = await bodyOf(context, draftRequest);
    const before = await book.recentGrids();
    let grids: Grid[];
    try {
      grids = withDraft(before, change);
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      return context.json<{ problems: DraftProblem[] }>({ problems: [problemOf(error)] });
    }
    const columns = cellsOfDraft(grids, change);
    const all = await book.withEngine(grids, env, (engine) => engine.check());
    const problems = all.flatMap((each) => (columns.has(each.cell) ? { ...each, column: columns.get(each.cell) } : []));
    return context.json<{ problems: DraftProblem[] }>({ problems });
  })

  .post('/drafts/connect', async (context) => {
    const { book, env } = context.var;
    refuseUnlessReady(book);
    const change = await bodyOf(context, draftRequest);
    const tests = await book.withEngine(withDraft(await book.grids(), change), env, (engine) => {
      const job = engine.project.definitions.jobs.get(change.job);
      const step = job?.steps.find(({ name }) => name === nameOf(change));
      return job && step ? testConnections(engine, [[job, step]], context.req.raw.signal) : [];
    });
    if (tests.length === 0) throw new Fault('the step reaches no server yet. Fill in its name and its connection.');
    return context.json({ tests });
  })

  .post('/drafts/run', async (context) => {
    const { book, env, runner } = context.var;
    refuseUnlessReady(book);
    const change = await bodyOf(context, draftRequest);
    const grids = withDraft(await book.grids(), change);
    const step = outermostName(grids, change);
    const start = (extent: 'only' | 'to') =>
      runner.start(book, {
        grids,
        request: { env },
        choice: { job: [change.job] },
        options: { part: { extent, step }, isDry: true, trigger: 'DEBUG' },
      });
    // Earlier results are used where they still hold, and made afresh where they do not.
    const id = await start('only').catch((error) => (error instanceof Refusal ? start('to') : Promise.reject(error)));
    return context.json(runDetail(book.state(env), id), 202);
  });
