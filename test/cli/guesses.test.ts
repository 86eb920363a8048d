import { expect, test } from 'vitest';
import { deskWith, sql, step, variable } from '../support/desk';

test("a newcomer's guesses get the way out", async () => {
  const desk = await deskWith([step('a', 'read_csv'), step('b', 'Write Excel')]);
  expect((await desk.run()).problems).toEqual([
    'Steps!B2: unknown step type "read_csv". Did you mean "read_file"?',
    'Steps!B3: unknown step type "Write Excel". Did you mean "write_sheet"?',
  ]);
  expect((await desk.command('check', 'book')).stderr).toContain('Did you mean book.xlsx?');

  const on_error = 'continue';
  await desk.book({
    Steps: [
      sql('names', "select 'name' as name"),
      step('each', 'for_each', { from: '${step_names}' }),
      sql('bare', 'from ${step_names} where name = {!row.name}', { inside: 'each', on_error }),
      step('inbox', 'read_file', { from: 'inbox/*.csv', on_error }),
      step('own', 'javascript', { code: "throw new Error('the server is out of memory')", on_error }),
    ],
  });
  const { steps } = await desk.run();
  expect(steps.bare.error).toContain("Quote it: '{!row.name}' for a value");
  expect(steps.inbox.error).toContain('give the job a schedule');
  expect(steps.own.error).toMatch(/the server is out of memory\.$/);
});

test('a number that SQL would round, and an append to a workbook as a file, are found before anything runs', async () => {
  const desk = await deskWith({
    Steps: [
      sql('long', 'select ${n} as n'),
      step('add', 'write_file', { from: '${step_long}', to: 'out.xlsx', details: 'mode: append' }),
    ],
    Variables: [variable('n', `0.${'1234567890'.repeat(4)}`, { type: 'number' })],
  });
  const { code, problems } = await desk.run();
  expect([code, ...problems]).toEqual([
    2,
    expect.stringContaining('38 digits'),
    expect.stringContaining('Append with write_sheet'),
  ]);
});
