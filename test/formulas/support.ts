import { expect } from 'vitest';
import { Desk } from '../support/desk';
import { read, rowsRead, stepRows } from '../workbooks/support/jobs';
import { madeBook } from '../workbooks/support/made-book';

export const stored = (f, v = 7) => ({ f, v });

/** A formula that spills, and last filled `ref`. */
export const spilling = (f, ref, v = 7) => ({ f, v, cm: 1, with: `t="array" ref="${ref}"` });

export const cells = (name, from, more = {}) => read(name, from, { header: 'no', ...more });

export const valuesRead = (desk, name) => rowsRead(desk, name).flatMap(Object.values);

export const containing = (messages) =>
  Object.fromEntries(Object.entries(messages).map(([name, text]) => [name, expect.stringContaining(text)]));

/** The number that a sheet has for 2027-01-04, which is the day of `runOnMonday`. */
export const MONDAY = 46391;

export function deskWithBook(steps, sheets, options = {}) {
  const desk = new Desk();
  desk.write('book.xlsx', madeBook({ Steps: stepRows(steps), ...sheets }, options));
  return desk;
}

/** Gives the error of each step that failed. */
export async function runOnMonday(desk) {
  const { run, problems } = await desk.run('--at', '2027-01-04T09:30');
  expect(run, problems.join('\n')).toBeDefined();
  return Object.fromEntries(run.steps.flatMap(({ name, error }) => (error ? [[name, error]] : [])));
}
