import { expect } from 'vitest';
import { Desk, sql, step } from '../../support/desk';
import { madeBook } from './made-book';
import { Parts } from './parts';
import { structuralFaults } from './structure';

const details = (settings) =>
  Object.fromEntries(Object.entries(settings).map(([key, value]) => [`details.${key}`, value]));

/** The steps that write a query's rows. */
export const write = (name, query, to, settings = {}) => [
  sql(`${name}_rows`, query),
  step(name, 'write_sheet', { from: `\${step_${name}_rows}`, to, ...details(settings) }),
];

/** The steps that read cells, and leave the rows where `rowsRead` finds them. */
export const read = (name, from, settings = {}) => [
  step(name, 'read_sheet', { from, ...details(settings) }),
  step(`${name}_kept`, 'write_file', { from: `\${step_${name}}`, to: `read/${name}.json` }),
];

export const rowsRead = (desk, name) => JSON.parse(desk.text(`read/${name}.json`));

/** A query of so many regions, r1, r2, …, with the amounts 10, 20, …. */
export const sales = (count, columns = 'region, amount') =>
  `select ${columns} from (select 'r' || n as region, n * 10 as amount, n from range(1, ${count + 1}) t(n)) order by n`;

const carryingOn = (steps) => steps.flat(2).map((each) => ({ ...each, on_error: 'continue' }));

/** Saves book.xlsx with these steps, none of which stops the others. */
export const saveJob = (desk, steps, sheets = {}, options = {}) =>
  desk.book({ Steps: carryingOn(steps), ...sheets }, options);

/** The same steps as rows for `madeBook`. */
export function stepRows(steps) {
  const rows = carryingOn(steps);
  const header = [...new Set(rows.flatMap(Object.keys))];
  return [header, ...rows.map((row) => header.map((key) => row[key]))];
}

/** Runs book.xlsx, and gives the error of each step that failed. */
export async function errorsOf(desk) {
  const { run, problems } = await desk.run();
  expect(run, problems.join('\n')).toBeDefined();
  return Object.fromEntries(run.steps.flatMap(({ name, error }) => (error ? [[name, error]] : [])));
}

/** Runs the steps on a new desk that has these files. */
export async function runJob(steps, files = {}, env = {}) {
  const desk = new Desk();
  desk.env = env;
  for (const [name, content] of Object.entries(files)) desk.write(name, content);
  await saveJob(desk, steps);
  return { desk, errors: await errorsOf(desk) };
}

/** Runs the steps from inside a made workbook that has these sheets too. */
export async function runInside(steps, sheets, options = {}) {
  const desk = new Desk();
  desk.write('book.xlsx', madeBook({ Steps: stepRows(steps), ...sheets }, options));
  return { desk, errors: await errorsOf(desk) };
}

/** A saved workbook, which must be sound. */
export function saved(desk, name = 'book.xlsx') {
  const parts = new Parts(desk.bytes(name));
  expect(structuralFaults(parts)).toEqual([]);
  return parts;
}

/** Each case is `[workbook, ...writes]`, and each write `[query, settings]`, to the table Sales. Gives what is saved. */
export async function writtenCases(cases) {
  const entries = Object.entries(cases);
  const { desk, errors } = await runJob(
    entries.flatMap(([name, [, ...writes]]) =>
      writes.map(([query, { to = 'Sales', ...settings } = {}], at) =>
        write(`${name}${at}`, query, to, { workbook: `${name}.xlsx`, ...settings }),
      ),
    ),
    Object.fromEntries(entries.map(([name, [bytes]]) => [`${name}.xlsx`, bytes])),
  );
  expect(errors).toEqual({});
  return { desk, ...Object.fromEntries(entries.map(([name]) => [name, saved(desk, `${name}.xlsx`)])) };
}

/** Writes each query in turn to the sheet Report of a workbook, and gives what is saved. */
export async function refreshed(bytes, ...queries) {
  const steps = queries.map((query, at) =>
    write(`write${at}`, query, 'Report', { workbook: 'out.xlsx', if_empty: 'clear' }),
  );
  const { desk, errors } = await runJob(steps, { 'out.xlsx': bytes });
  expect(errors).toEqual({});
  return Object.assign(saved(desk, 'out.xlsx'), { desk });
}

/** Each case is `[workbook, message, query, to, settings]`. Its write must fail with that message and leave the file as it was. */
export async function expectRefusals(cases) {
  const entries = Object.entries(cases);
  const { desk, errors } = await runJob(
    entries.map(([name, [, , query = sales(4), to = 'Report', settings]]) =>
      write(name, query, to, { workbook: `${name}.xlsx`, ...settings }),
    ),
    Object.fromEntries(entries.map(([name, [bytes]]) => [`${name}.xlsx`, bytes])),
  );
  expect(errors).toEqual(
    Object.fromEntries(entries.map(([name, [, message]]) => [name, expect.stringContaining(message)])),
  );
  expect(entries.filter(([name, [bytes]]) => !desk.bytes(`${name}.xlsx`).equals(bytes)).map(([name]) => name)).toEqual(
    [],
  );
}
