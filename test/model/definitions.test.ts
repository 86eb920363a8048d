import { describe, expect, test } from 'vitest';
import { Desk, deskWith, sql, step, variable } from '../support/desk';

const problemsOf = async (sheets) => (await (await deskWith(sheets)).json('check', 'book.xlsx')).problems;

describe('sheets as people type them', () => {
  test('case, spaces, dashes, column order, titles, blank rows, comments and own columns change nothing', async () => {
    const desk = await deskWith({
      ' STEPS ': [
        ['Month-end jobs'],
        [],
        ['#', 'Details.Code', 'id', ' Step-Name', 'STEP', 'Job', 'Depends On', 'Owner', 'enabled'],
        [1, 'select 1 as n', 7, 'first', ' SQL ', 'daily', null, 'Ann', 'Y'],
        ['# not yet', 'nonsense', null, 'draft', 'sql'],
        [],
        [null, null, null, null, null, null, null, 'a note of my own'],
        [2, 'n is ${step_first.n}', 8, 'second\u00a0', 'Log', null, 'first', 'Bob', true],
        [3, 'nonsense', 9, 'third', 'Read File', null, null, null, 'off'],
      ],
    });
    const { run, log, problems } = await desk.succeed();
    expect(problems).toEqual([]);
    expect([run.job, ...run.steps.map(({ name }) => name)]).toEqual(['daily', 'first', 'second']);
    expect(log).toContain('n is 1');
  });

  test('with etl_Steps, the sheets called Jobs and Steps are data', async () => {
    const desk = await deskWith({
      Jobs: [{ title: 'Baker' }],
      Steps: [{ walked: 9000 }],
      etl_Steps: [step('jobs', 'read_sheet', { from: '${sheet}' })],
      'ETL Variables': [variable('sheet', 'Jobs')],
    });
    await desk.succeed();
    expect(await desk.rows('jobs')).toEqual([{ title: 'Baker' }]);
  });

  test('settings go in columns or on lines of details, where code may run over several lines', async () => {
    const desk = await deskWith(
      [
        step('file', 'read_file', {
          details: 'From: “in put.csv”\r\n\n# a remark\nTypes: n text\ndetails.delimiter: ;',
        }),
        step('query', 'sql', { details: 'code: select n,\nn::int + 1 as m,\n  total: 5\nfrom ${step_file}' }),
      ],
      { 'in put.csv': 'n;x\n1;2\n' },
    );
    await desk.succeed();
    expect(await desk.rows('query')).toEqual([{ n: '1', m: 2, total: 5 }]);
  });

  test('names may be in any script', async () => {
    const desk = await deskWith({
      Steps: [sql('売上', 'select ${größe} as n', { job: 'задача' }), step('記録', 'log', { code: '${step_売上.n}' })],
      Variables: [variable('größe', 3)],
    });
    expect((await desk.succeed('--job', 'задача')).log).toContain('3');
  });

  test("a formula's stored value is used, FALSE and 0 too", async () => {
    const desk = await deskWith({
      Steps: [
        sql('shown', { formula: '"select ${zero} as n"', result: 'select ${zero} as n' }),
        sql('hidden', 'select 1', { enabled: { formula: '1=2', result: false } }),
      ],
      Variables: [variable('zero', { formula: '1-1', result: 0 })],
    });
    const { run } = await desk.succeed();
    expect([run.variables, run.steps.length]).toEqual([{ zero: 0 }, 1]);
  });

  test('a plain yes or no is a condition', async () => {
    const desk = await deskWith(['Yes', 'no', ' x', 'OFF'].map((word, at) => sql(`q${at}`, 'select 1', { if: word })));
    const { run } = await desk.succeed();
    expect(run.steps.map(({ status }) => status)).toEqual(['success', 'skipped', 'success', 'skipped']);
  });

  test('what Excel makes of typed text is understood', async () => {
    const desk = new Desk();
    const sheets = {
      Steps: [sql('q', 'select 1', { timeout: 1.5 / 24 })],
      Variables: [variable('since', { formula: '-7d', result: { error: '#NAME?' } }, { type: 'date' })],
    };
    await desk.book(sheets, {
      adjust: (book) => Object.assign(book.getWorksheet('Steps').getCell('D2'), { numFmt: 'h:mm' }),
    });
    expect((await desk.succeed('--at', '2027-01-10')).run.variables).toEqual({ since: '2027-01-03' });
  });
});

describe('problems', () => {
  test('all are found at once, each with its cell and a way out, and nothing runs', async () => {
    const desk = await deskWith({
      Steps: [
        ['job', 'step_name', 'step', 'details.from', 'details.code', 'details.to', 'details', 'depends_on', 'timeout'],
        ['daily', 'made', 'sql', null, 'select 1'],
        [null, 'saved', 'write_file', '${step_made}', null, 'out.csv'],
        [null, 'a', 'read_fiel', 'x.csv'],
        [null, 'b', 'read_file', 'x.csv', null, null, 'delimeter: ;\ndate_order: ymd'],
        [null, 'two words', 'log', null, 'hello'],
        [null, 'c', 'sql', null, 'select ${batchsize} from ${step_mad}', null, null, 'svaed', 'soon'],
        [null, 'd', 'write_sheet', 'made'],
        [null, 'made', 'log', null, '{!sytem.TODAY}'],
      ],
      Variables: [variable('batch_size', 5), variable('day', 'someday', { type: 'date' })],
    });
    const { code, problems, runs, stderr } = await desk.run();
    expect(problems).toEqual([
      'Steps!C4: unknown step type "read_fiel". Did you mean "read_file"?',
      'Steps!G5: unknown setting "delimeter". Did you mean "delimiter"?',
      'Steps!G5: unknown date order "ymd". Did you mean "dmy"?',
      'Steps!B6: "two words" is not a valid name. Use letters, digits and _ only: two_words.',
      'Steps!E7: unknown variable "batchsize". Did you mean "batch_size"?',
      'Steps!E7: unknown step "mad". Did you mean "made"?',
      'Steps!H7: unknown step "svaed". Did you mean "saved"?',
      'Steps!I7: "soon" is not a duration. Write a number and its unit: 90s, 5m, 2h or 1d.',
      "Steps!D8: this must be a step's result, and nothing else. Write ${step_made}.",
      'Steps!F8: write_sheet needs the setting "to". A sheet, a table, or a top left cell such as Report!B4.',
      'Steps!B9: the job already has a step "made", in Steps!B2. Rename one of them.',
      expect.stringMatching(/^Steps!E9: .* Did you mean {!system.TODAY}\?$/),
      expect.stringMatching(/^Variables!C3: "someday" is not a date\. Write /),
    ]);
    expect([code, runs]).toEqual([2, []]);
    expect(stderr).toContain('error Steps!C4: unknown step type');
    expect(() => desk.bytes('out.csv')).toThrow('ENOENT');
  });

  test('a near miss of a real column is an error, and its cells are still read', async () => {
    const rows = [
      ['step_name', 'step', 'code', 'depend_on'],
      ['a', 'sql', 'select 1', 'b'],
    ];
    expect(await problemsOf({ Steps: rows })).toEqual([
      expect.stringContaining('Steps!C1: unknown column "code". Did you mean "details.code"?'),
      expect.stringContaining('Steps!D1: unknown column "depend_on". Did you mean "depends_on"?'),
      expect.stringContaining('Steps!D2: unknown step "b"'),
    ]);
  });

  test('a cycle is shown as its whole chain, and a disabled step cannot be used', async () => {
    const problems = await problemsOf([
      sql('a', 'from ${step_c}'),
      sql('b', 'from ${step_a}'),
      sql('c', 'from ${step_b}, ${step_off}'),
      sql('off', 'select 1', { enabled: 'no' }),
    ]);
    expect(problems).toEqual([
      'Steps!C4: steps wait for each other in a circle: c → b → a → c. Remove one link.',
      'Steps!C4: the step "off" is disabled. Enable it, or remove this reference.',
    ]);
  });

  test.each([
    ['select 1 +', 'syntax error'],
    ['select 1\nfrom t\nwhere ${n} = = 2\norder by 1', '(line 3: where ${n} = = 2)'],
    ['select ‘a’', 'curled quote (‘)'],
    ["a' = 'a'", "Excel hides a ' at the very start"],
    ['select 1; select 2', 'several statements'],
    ['with gone as (delete from t returning *) from gone', 'cannot DELETE'],
    ["copy (select 1) to 'x.csv'", 'cannot COPY'],
    ['select 1) union (select 2', 'a ) with no ('],
    ["select * from read_csv('x.csv')", 'Read it with a read_file step'],
    ["select * from 'x.csv'", 'Read it with a read_file step'],
    [{ formula: '--note', result: { error: '#NAME?' } }, 'format the cell as Text'],
  ])('SQL that cannot run is found before the run: %j', async (code, cause) => {
    const problems = await problemsOf({ Steps: [sql('q', code)], Variables: [variable('n', 1)] });
    expect(problems).toEqual([expect.stringContaining(cause)]);
    expect(problems[0]).toMatch(/^Steps!C2: /);
  });

  test('ordinary SQL is not mistaken for a change or a file', async () => {
    const code = `select trim(both 'x' from 'xax') as "delete from", 'a;b' as "update", 1 is distinct from '2' as d; -- done`;
    const desk = await deskWith([sql('q', code)]);
    await desk.succeed();
    expect(await desk.rows('q')).toEqual([{ 'delete from': 'a', update: 'a;b', d: true }]);
  });

  test("one job's errors do not stop another", async () => {
    const desk = await deskWith([sql('a', 'select 1', { job: 'good' }), sql('b', 'select ${nope}', { job: 'bad' })]);
    expect((await desk.run('--job', 'good')).run.status).toBe('success');
    expect((await desk.run('--job', 'bad')).code).toBe(2);
    expect((await desk.run('--all')).runs).toEqual([]);
  });

  test('a workbook without steps says what to add', async () => {
    expect(await problemsOf({ Data: [{ a: 1 }] })).toEqual([expect.stringContaining('no sheet named Steps')]);
    expect(await problemsOf({ Steps: [{ walked: 1, day: 2 }] })).toEqual([expect.stringContaining('etl_Steps')]);
  });

  test('a slip in the Jobs sheet stops the job that was meant', async () => {
    const desk = await deskWith({
      Steps: [sql('a', 'select 1', { job: 'daily' })],
      Jobs: [{ job: 'dialy', enabled: 'no' }],
    });
    expect(await desk.run()).toMatchObject({
      code: 2,
      problems: ['Jobs!A2: unknown job "dialy". Did you mean "daily"?'],
    });
  });
});
