import { type SheetEdit, type SheetTemplate, sheetTemplate } from '../model/edits';
import { keyword } from '../model/keywords';
import { Fault } from '../model/problems';
import { findDefinitionSheets, SHEET_KINDS } from '../model/sheets/grid';
import { EXAMPLES, type ExampleName } from './catalog';
import type { Example, Names, Rows } from './example';
import { firstJob } from './first-job';

export type SetupChoice = { kind: 'blank' } | { kind: 'example'; name: ExampleName } | { kind: 'table'; from: string };

export interface Setup extends Pick<Example, 'files' | 'flags' | 'titledSheets' | 'folder'> {
  edit: SheetEdit;
}

const BLANK: Example = { jobs: [], steps: [], variables: [], sheets: {}, files: {} };
const DATA_WIDTH = 14;

const findNamed = (names: string[], wanted: string) => names.find((name) => keyword(name) === keyword(wanted));

function refuseDefinitions(sheetNames: string[]): void {
  const steps = findDefinitionSheets(sheetNames).get('Steps');
  if (steps)
    throw new Fault(
      `the workbook already has its definitions, in the sheet ${steps}. If that sheet is your own data, rename it first.`,
    );
}

/** Under a definition sheet's name, a sheet of the user's would be read as one. */
function prefixAmong(taken: string[]): string {
  if (!SHEET_KINDS.some((kind) => findNamed(taken, kind))) return '';
  const [clash] = SHEET_KINDS.flatMap((kind) => findNamed(taken, `etl_${kind}`) ?? []);
  if (clash) throw new Fault(`the name of the sheet ${clash} is needed for the definitions. Rename that sheet first.`);
  return 'etl_';
}

function namesAmong(taken: string[], stem: string): Names {
  const sheet = (wanted: string) => {
    let name = wanted;
    for (let copy = 2; findNamed(taken, name); copy++) name = `${wanted}_${copy}`;
    return name;
  };
  return {
    file: (wanted) => `${stem.replace(/[^\p{L}\p{N} _-]/gu, '_')}-${wanted}`,
    sheet,
    // A bare name could also mean a table of the user's, on any sheet.
    output: (wanted) => (taken.length > 0 ? `${sheet(wanted)}!A1` : wanted),
  };
}

function dataSheet(name: string, rows: Rows): SheetTemplate {
  const headers = Object.keys(rows[0] ?? {});
  return {
    name,
    columns: headers.map((header) => ({ header, width: DATA_WIDTH, kind: 'general' })),
    rows: rows.map((row) => headers.map((header) => row[header] ?? null)),
    frozenColumns: 0,
  };
}

function exampleOf(choice: SetupChoice, names: Names): Example {
  if (choice.kind === 'blank') return BLANK;
  return choice.kind === 'table' ? firstJob(choice.from, names) : EXAMPLES[choice.name](names);
}

/** What gives a workbook its first definitions. `stem` is its file's name without the extension. */
export function planSetup(sheetNames: string[], stem: string, choice: SetupChoice): Setup {
  refuseDefinitions(sheetNames);
  // A new sheet would hide a table of the same name from read_sheet.
  const taken = choice.kind === 'table' ? [...sheetNames, choice.from] : sheetNames;
  const prefix = prefixAmong(taken);
  const { steps, variables, jobs, sheets, ...others } = exampleOf(choice, namesAmong(taken, stem));
  const newSheets = [
    sheetTemplate('Steps', steps, prefix),
    sheetTemplate('Variables', variables, prefix),
    sheetTemplate('Jobs', jobs, prefix),
    sheetTemplate('Schedules', [], prefix),
    ...Object.entries(sheets).map(([name, rows]) => dataSheet(name, rows)),
  ];
  return { edit: { newSheets, cells: [] }, ...others };
}
