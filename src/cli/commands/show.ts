import { openProject, type Project } from '../../engine/project';
import { storedResult } from '../../engine/results';
import { count, Fault, listOf, unknown } from '../../model/problems';
import { textOf } from '../../model/value';
import { Database } from '../../tables/database';
import { csv, jsonArray } from '../../tables/export';
import { Result } from '../../tables/result';
import { scalarType, type Table } from '../../tables/table';
import type { Tables } from '../../tables/tables';
import { readValues } from '../../tables/values';
import { EXIT, type Outcome } from '../outcome';
import { harmless, paint, table } from '../terminal/text';
import { withStore } from '../with-store';

export interface ShowOptions {
  run?: string;
  env?: string;
  format: 'table' | 'csv' | 'json';
}

const MOST_ROWS = 100;
const WIDEST_CELL = 60;

function cellText(text: string): string {
  const characters = [...harmless(text.replace(/\r?\n/g, '↵').replaceAll('\t', ' '))];
  return characters.length > WIDEST_CELL ? `${characters.slice(0, WIDEST_CELL - 1).join('')}…` : characters.join('');
}

async function tableText(tables: Tables, result: Table): Promise<string> {
  const { columns, rowCount } = result;
  const rows = (await readValues(tables, result, columns, MOST_ROWS)).map((row) =>
    row.map((value) => cellText(textOf(value))),
  );
  const isNumber = (column: number) => scalarType(columns[column]?.type ?? '') === 'number';
  const footer =
    rowCount > MOST_ROWS
      ? `The first ${MOST_ROWS} of ${count(rowCount, 'row')}; --format csv gives them all.`
      : count(rowCount, 'row');
  return `${table(
    columns.map(({ name }) => cellText(name)),
    rows,
    isNumber,
  )}\n${paint('dim', footer)}`;
}

function whyNoResult({ definitions }: Project, job: string, step: string, runId: string | undefined): Fault {
  const steps = definitions.jobs.get(job)?.steps.map(({ name }) => name);
  if (!steps) return new Fault(unknown('job', job, definitions.jobs.keys()));
  if (!steps.includes(step)) return new Fault(unknown('step', step, steps));
  return new Fault(
    runId
      ? `"${step}" gave no result in run ${runId}. Leave --run out for its latest.`
      : `"${step}" has given no result yet. Run the job first.`,
  );
}

interface Named {
  job?: string;
  step?: string;
}

/** The job may go unsaid if no other has such a step. */
function findStep({ definitions }: Project, { job, step }: Named): Required<Named> {
  if (job && step) return { job, step };
  const all = [...definitions.jobs.values()].flatMap(({ name, steps }) =>
    steps.map((each) => ({ job: name, step: each.name })),
  );
  const namesIn = (some: typeof all, key: keyof Named) => [...new Set(some.map((each) => each[key]))];
  const jobs = namesIn(
    all.filter((each) => each.step === step),
    'job',
  );
  if (step && jobs[0] && jobs.length === 1) return { job: jobs[0], step };
  if (jobs.length > 1) throw new Fault(`${listOf(jobs, 'and')} each have a step "${step}". Name the job before it.`);
  if (step && !definitions.jobs.has(step)) throw new Fault(unknown('step', step, namesIn(all, 'step')));
  const choices = namesIn(
    all.filter((each) => !step || each.job === step),
    'step',
  );
  throw new Fault(
    choices.length > 0 ? `name the step to show: ${listOf(choices, 'or', 20)}.` : 'there is no step to show.',
  );
}

export function show(file: string, named: Named, options: ShowOptions): Promise<Outcome> {
  return withStore(async (store) => {
    const project = await openProject(file, options.env, store);
    const { job, step } = findStep(project, named);
    const found = storedResult(project.state, job, step, options.run);
    if (!found) throw whyNoResult(project, job, step, options.run && project.state.history.run(options.run).id);
    const database = new Database(found.run.zone, store.scratch);
    try {
      const tables = database.tables();
      const result = await new Result(found.rows, tables).table();
      if (options.format === 'table') console.log(await tableText(tables, result));
      else {
        for await (const bytes of options.format === 'csv' ? csv(tables, result, ',') : jsonArray(tables, result)) {
          const isClosed = await new Promise((resolve) => process.stdout.write(bytes, resolve));
          if (isClosed) break;
        }
      }
      return { exit: EXIT.success };
    } finally {
      database.close();
    }
  });
}
