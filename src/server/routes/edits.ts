import { parse } from 'node:path';
import { Hono } from 'hono';
import { carryKept } from '../../engine/current-values';
import { testConnections } from '../../engine/test-connections';
import { EXAMPLE_NAMES, planSetup } from '../../examples';
import { addBeside } from '../../files/add-beside';
import type { DraftProblem } from '../../model/api/replies';
import { draftRequest, type EditRequest, editRequest, type StepChange, setupRequest } from '../../model/api/requests';
import type { Definitions } from '../../model/definitions';
import { applyEdit, type SheetEdit, saveJob, saveSchedule, saveVariable } from '../../model/edits';
import { Editor } from '../../model/edits/editor';
import { nameCell } from '../../model/edits/rename';
import { parseChoice } from '../../model/keywords';
import { outermost } from '../../model/plan/parts';
import { Fault, problemOf } from '../../model/problems';
import type { Grid } from '../../model/sheets/grid';
import { LiveBook } from '../books/live-book';
import { bodyOf, Refusal } from '../refusal';
import { runDetail } from '../run-detail';
import { refuseUnlessReady } from '../runner';
import { planStepChange, refuseMask } from '../step-change';
import type { OfWorkbook } from './context';

function planEdit(grids: Grid[], request: EditRequest): SheetEdit {
  if (request.kind === 'step') return planStepChange(grids, request);
  if (request.kind === 'job') return saveJob(grids, request.job, request.fields);
  if (request.kind === 'schedule') {
    for (const text of Object.values(request.fields)) refuseMask(text, undefined);
    return saveSchedule(grids, request.was, request.fields);
  }
  const { was, fields } = request;
  if (was && !new Editor(grids).namedRows().some((row) => nameCell(row) === was.cell && row.name === was.name))
    throw new Fault(`"${was.name}" is no longer in ${was.cell}, so nothing was saved. Open it again.`);
  refuseMask(fields['details.var_value'], was?.cell);
  return saveVariable(grids, was?.cell, fields);
}

/** By cell, the columns of the draft's own row. */
function cellsOfDraft(grids: Grid[], { job, draft }: StepChange): Map<string | null, string> {
  const name = draft.name.trim().normalize();
  const rows = new Editor(grids).steps().filter((row) => row.job === job && row.name === name);
  return new Map(
    rows.flatMap(({ sheet, number }) => sheet.columns.map((column) => [sheet.cellName(number, column), column])),
  );
}

export const editRoutes = new Hono<OfWorkbook>()
  .post('/edits', async (context) => {
    const { book, env = '', store } = context.var;
    const request = await bodyOf(context, editRequest);
    const grids = await book.grids();
    const edit = planEdit(grids, request);
    await book.workbooks().editDefinitions(edit);
    const [before, after] = [grids, applyEdit(grids, edit)].map((each) => new Editor(each).definitions()) as [
      Definitions,
      Definitions,
    ];
    carryKept(book.state(undefined).kept, before, after);
    if (request.kind === 'schedule') {
      const saved = after.schedules.find(({ row }) => row === request.was?.row);
      if (saved) book.state(env).schedules.confirm(saved, after);
      // Whoever makes a schedule here expects it to run here, unless they have said where it does.
      if (!request.was && book.info().standing === 'ready' && !store.served.isDecided(book.file.path))
        store.serve({ path: book.file.path, env }, true);
    }
    return context.json({ cells: edit.cells.length });
  })

  .post('/setup', async (context) => {
    const { book } = context.var;
    const request = await bodyOf(context, setupRequest);
    const choice =
      request.kind === 'example' ? { ...request, name: parseChoice('example', request.name, EXAMPLE_NAMES) } : request;
    const workbooks = book.workbooks();
    const { sheets } = await (await workbooks.open(book.file)).layout();
    const setup = planSetup(
      sheets.map(({ name }) => name),
      parse(book.file.label).name,
      choice,
    );
    if (Object.keys(setup.files).length > 0 && book.info().path === null) refuseUnlessReady(book);
    await addBeside(book.file, setup.files, () => workbooks.editDefinitions(setup.edit));
    // All that it can run is what the user has just asked for.
    if (book instanceof LiveBook) book.trust();
    return context.json({});
  })

  .post('/drafts/check', async (context) => {
    const { book, env } = context.var;
    const change = await bodyOf(context, draftRequest);
    const before = await book.recentGrids();
    let grids: Grid[];
    try {
      grids = applyEdit(before, planStepChange(before, change));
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
    const before = await book.grids();
    const tests = await book.withEngine(applyEdit(before, planStepChange(before, change)), env, (engine) => {
      const job = engine.project.definitions.jobs.get(change.job);
      const step = job?.steps.find(({ name }) => name === change.draft.name.trim().normalize());
      return job && step ? testConnections(engine, [[job, step]], context.req.raw.signal) : [];
    });
    if (tests.length === 0) throw new Fault('the step reaches no server yet. Fill in its name and its connection.');
    return context.json({ tests });
  })

  .post('/drafts/run', async (context) => {
    const { book, env, runner } = context.var;
    refuseUnlessReady(book);
    const change = await bodyOf(context, draftRequest);
    const before = await book.grids();
    const grids = applyEdit(before, planStepChange(before, change));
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

/** A step inside a block runs only with that block. */
function outermostName(grids: Grid[], { job, draft }: StepChange): string {
  const name = draft.name.trim().normalize();
  const step = new Editor(grids)
    .definitions()
    .jobs.get(job)
    ?.steps.find((each) => each.name === name);
  return step ? outermost(step).name : name;
}
