import { hash } from 'node:crypto';
import { basename, dirname, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { existingFile, type LocalFile, realPathOf } from '../files/find';
import type { Clock } from '../model/clock';
import type { Definitions } from '../model/definitions';
import { Problems } from '../model/problems';
import { cellsIn, type Grid } from '../model/sheets/grid';
import { readDefinitions } from '../model/sheets/read-definitions';
import type { State, Store } from '../store/store';
import type { Workbooks } from '../workbook/port';
import { FileWorkbooks } from '../xlsx/file-workbooks';

/** A workbook with its definitions read and its history found. */
export interface Project {
  file: LocalFile;
  folder: string;
  grids: Grid[];
  definitions: Definitions;
  problems: Problems;
  workbooks: Workbooks;
  state: State;
  /** The definitions are those of the saved file, so any process can carry its runs on. */
  isSaved: boolean;
}

export function projectOf(grids: Grid[], workbooks: Workbooks, stateOf: (definitions: Definitions) => State): Project {
  const problems = new Problems();
  const definitions = readDefinitions(grids, problems);
  const file = workbooks.own;
  return {
    file,
    folder: dirname(file.path),
    grids,
    definitions,
    problems,
    workbooks,
    state: stateOf(definitions),
    isSaved: true,
  };
}

/** The project with its definitions' formulas as they come out now, by this clock. The same one if that changes nothing. */
export async function projectAt(project: Project, clock: Clock): Promise<Project> {
  const cells = cellsIn(project.grids);
  if (cells.every(({ formula }) => formula === undefined)) return project;
  const { workbooks, state, isSaved } = project;
  const grids = await workbooks.at(clock).grids();
  return isDeepStrictEqual(cellsIn(grids), cells) ? project : { ...projectOf(grids, workbooks, () => state), isSaved };
}

export async function workbookFile(path: string): Promise<LocalFile> {
  const given = await existingFile({ path: resolve(path), label: path });
  return { path: await realPathOf(given), label: basename(path) };
}

/** What moving or renaming a workbook keeps. */
function identityOf(created: string, { jobs }: Definitions): string {
  const outline = [...jobs.values()].map(({ name, steps }) => [name, steps.map((step) => step.name)]);
  return hash('sha256', JSON.stringify([created, outline]));
}

/** The first error that stops every job, with its cell. */
function wideError({ problems }: Project): string | undefined {
  const error = problems.list().find(({ severity, job }) => severity === 'error' && job === undefined);
  return error && `${error.cell ? `${error.cell}: ` : ''}${error.message}`;
}

export async function openProject(path: string, env: string | undefined, store: Store): Promise<Project> {
  const file = await workbookFile(path);
  const workbooks = new FileWorkbooks(file, store);
  const { grids, created } = await (await workbooks.open(file)).definitions();
  const project = projectOf(grids, workbooks, (definitions) =>
    store.state(file.path, identityOf(created, definitions), env ?? ''),
  );
  project.state.schedules.follow(project.definitions, wideError(project));
  return project;
}
