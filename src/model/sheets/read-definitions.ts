import { cellName } from '../address';
import type { Definitions } from '../definitions';
import { checkJobGraph } from '../jobs/job-graph';
import { refuseLargeGrid } from '../limits';
import type { Problems } from '../problems';
import { findDefinitionSheets, type Grid, type SheetKind } from './grid';
import { readJobsSheet, reportMissingJob } from './read-jobs';
import { readSchedulesSheet } from './read-schedules';
import { readStepsSheet } from './read-steps';
import { readVariablesSheet } from './read-variables';
import { type Row, readRows } from './rows';

/** Reads what the definition sheets say. References between steps are checked when a job is planned. */
export function readDefinitions(grids: Grid[], problems: Problems): Definitions {
  const sheets = findDefinitionSheets(grids.map((grid) => grid.name));
  const rowsOf = (kind: SheetKind): Row[] => {
    const grid = grids.find(({ name }) => name === sheets.get(kind));
    const rows = problems.attempt(null, () => {
      if (grid) refuseLargeGrid(grid);
      return grid && readRows(grid, kind, problems);
    });
    return rows ?? [];
  };
  const jobs = readStepsSheet(rowsOf('Steps'), problems);
  if (jobs.size === 0 && problems.list().length === 0) {
    const steps = sheets.get('Steps');
    if (steps) problems.error(cellName(steps, 1, 1), 'the sheet has no steps. Add a row with a step_name and a step.');
    else
      problems.error(
        null,
        'the workbook has no sheet named Steps. Add one, or start from an example with run-workbook init.',
      );
  }
  readJobsSheet(rowsOf('Jobs'), jobs, problems);
  const declared = readVariablesSheet(rowsOf('Variables'), problems);
  for (const { job, cell } of declared) {
    if (job !== undefined && !jobs.has(job)) reportMissingJob(job, cell, jobs, problems);
  }
  const assigned = [...jobs.values()].flatMap((job) => job.steps.flatMap((step) => step.sets));
  const definitions: Definitions = { jobs, variables: [...declared, ...assigned], schedules: [] };
  checkJobGraph(definitions, problems);
  return { ...definitions, schedules: readSchedulesSheet(rowsOf('Schedules'), definitions, problems) };
}
