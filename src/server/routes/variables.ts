import { Hono } from 'hono';
import { changeKept, type JobVariable, listed, variablesIn } from '../../engine/current-values';
import type { Engine } from '../../engine/engine';
import { VARIABLE_FIELDS, type VariableFields, type VariableOutline } from '../../model/api/replies';
import { keptRequest } from '../../model/api/requests';
import { Editor, type NamedRow } from '../../model/edits/editor';
import { nameCell } from '../../model/edits/rename';
import { settingsOf } from '../../model/edits/row-settings';
import { Plan } from '../../model/plan/plan';
import { Problems } from '../../model/problems';
import type { Grid } from '../../model/sheets/grid';
import { isSecret } from '../../model/sheets/read-variables';
import { slotId, slotName } from '../../model/variables/catalog';
import { typeOfValue } from '../../model/variables/types';
import { ownerOf } from '../../store/kept';
import { shownValue } from '../outline';
import { bodyOf } from '../refusal';
import type { OfWorkbook } from './context';

function fieldsOf({ sheet, number, name, job = '' }: NamedRow): VariableFields {
  const fields = Object.fromEntries(
    VARIABLE_FIELDS.map((column) => [column, sheet.text(number, column)]),
  ) as VariableFields;
  const { var_key: key = '', var_value: value = '' } = Object.fromEntries(settingsOf(sheet, number));
  return { ...fields, job, 'details.var_key': key, 'details.var_value': shownValue(value, name, key, fields.type) };
}

const keyOf = ({ job, slot }: Pick<JobVariable, 'job' | 'slot'>) => `${ownerOf(slot, job)} ${slotId(slot)}`;

/** By `keyOf`, the steps that read or set each variable. */
function usesIn({ project: { definitions } }: Engine, jobs: string[]): Map<string, VariableOutline['usedBy']> {
  const uses = new Map<string, VariableOutline['usedBy']>();
  for (const job of jobs.flatMap((name) => definitions.jobs.get(name) ?? [])) {
    const plan = new Plan(definitions, job, new Problems());
    for (const step of job.steps) {
      for (const slot of plan.usedBy(step)) {
        const [key, use] = [keyOf({ job: job.name, slot }), { job: job.name, step: step.name }];
        if (!uses.has(key)) uses.set(key, []);
        uses.get(key)?.push(use);
      }
    }
  }
  return uses;
}

/** A workbook that has no job yet still has the variables that every job will have. */
const jobsOf = ({ project: { definitions } }: Engine): string[] =>
  definitions.jobs.size > 0 ? [...definitions.jobs.keys()] : [''];

function outlineVariables(engine: Engine, grids: Grid[], jobs = jobsOf(engine)): VariableOutline[] {
  const rows = new Map(new Editor(grids).namedRows().map((row) => [nameCell(row), row]));
  const uses = usesIn(engine, jobs);
  const latest = new Map(jobs.map((job) => [job, engine.project.state.history.latest(job, true)]));
  const fields = new Map<NamedRow, VariableFields>();
  const distinct = new Map(variablesIn(engine, jobs).map((each) => [keyOf(each), each]));
  return [...distinct].map(([key, each]) => {
    const { slot } = each;
    const first = slot.start ?? slot.rows[0];
    const row = first && first.origin !== 'script' ? rows.get(first.cell) : undefined;
    const usedBy = uses.get(key) ?? [];
    const [run] = usedBy.flatMap(({ job }) => latest.get(job) ?? []).sort((a, b) => b.started.localeCompare(a.started));
    const cellValue = first?.value?.tokens.length === 0 ? first.value.value : null;
    return {
      ...listed(each, () => {}),
      type: slot.rows.find(({ type }) => type)?.type ?? typeOfValue(cellValue) ?? null,
      isSecret: slot.rows.some(isSecret),
      fields: row ? fields.getOrInsertComputed(row, fieldsOf) : null,
      usedBy,
      lastUse: run ? { run: run.id, started: run.started, value: run.variables[slotName(slot)] } : null,
    };
  });
}

export const variableRoutes = new Hono<OfWorkbook>()
  .get('/variables', async (context) => {
    const { book, env } = context.var;
    const grids = await book.recentGrids();
    return context.json({
      variables: await book.withEngine(grids, env, (engine) =>
        outlineVariables(engine, grids, context.req.queries('job')),
      ),
    });
  })

  .post('/kept', async (context) => {
    const { book, env } = context.var;
    const { job, name, value } = await bodyOf(context, keptRequest);
    await book.withEngine(await book.grids(), env, (engine) =>
      engine.project.state.together(() =>
        changeKept(engine, variablesIn(engine, job === undefined ? jobsOf(engine) : [job]), name.normalize(), value),
      ),
    );
    return context.json({});
  });
