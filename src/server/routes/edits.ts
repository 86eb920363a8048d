import { parse } from 'node:path';
import { Hono } from 'hono';
import { carryKept } from '../../engine/current-values';
import { EXAMPLE_NAMES, planSetup } from '../../examples';
import { addBeside } from '../../files/add-beside';
import { type EditRequest, editRequest, setupRequest } from '../../model/api/requests';
import type { Definitions } from '../../model/definitions';
import { applyEdit, type SheetEdit, saveJob, saveSchedule, saveVariable } from '../../model/edits';
import { Editor } from '../../model/edits/editor';
import { nameCell } from '../../model/edits/rename';
import { parseChoice } from '../../model/keywords';
import { Fault } from '../../model/problems';
import type { Grid } from '../../model/sheets/grid';
import { LiveBook } from '../books/live-book';
import { bodyOf } from '../refusal';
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
  });
