import { expect, test } from 'vitest';
import { deskWith, step, variable } from '../support/desk';
import { say, script } from '../support/steps';

const times = (length, make) => Array.from({ length }, (_, at) => make(at));

const problemsOf = async (sheets) => (await (await deskWith(sheets)).json('check', 'book.xlsx')).problems;

const nested = (job, depth) =>
  times(depth + 1, (at) => {
    const place = { job, inside: at > 0 ? `s${at - 1}` : undefined };
    return at < depth ? step(`s${at}`, 'group', place) : say(`s${at}`, 'x', place);
  });

/** Each variable is made of the one before. */
const chain = (job, length, value) =>
  times(length, (at) => variable(`v${at}`, at > 0 ? value(`\${v${at - 1}}`) : 'x', { job }));

test('blocks and variables may be nested up to a limit, and variables cannot blow up', async () => {
  const keyed = (var_key) => chain('blocks', 41, String).map((row) => ({ ...row, 'details.var_key': var_key }));
  const desk = await deskWith({
    Steps: [
      ...nested('fits', 50),
      ...nested('deep', 51),
      ...['long', 'backwards', 'doubled', 'blocks'].map((job) => say('said', 'x', { job })),
      say('repeated', '${v20}'.repeat(5000), { job: 'repeated' }),
      script('chain', `return etl${'.a'.repeat(16_000)}`, { job: 'script' }),
    ],
    Variables: [
      ...chain('fits', 100, String),
      ...chain('long', 101, String),
      ...chain('backwards', 101, String).reverse(),
      ...chain('doubled', 41, (token) => token + token),
      ...chain('repeated', 21, (token) => token + token),
      ...['a', 'b'].flatMap(keyed),
    ],
  });
  const { problems } = await desk.json('check', 'book.xlsx');
  const [tooDeep, tooLarge] = [
    'variables refer to each other more than 100 deep',
    'the variables here expand to more than 10,000,000 characters',
  ];
  expect(problems.map((problem) => problem.split('. ')[0])).toEqual([
    'Steps!D104: a step may be inside 50 blocks',
    `Steps!E109: ${tooLarge}`,
    'Steps!E110: the JavaScript has an expression with thousands of parts',
    `Variables!C202: ${tooDeep}`,
    `Variables!C203: ${tooDeep}`,
    `Variables!C327: ${tooLarge}`,
    `Variables!C421: ${tooLarge}`,
  ]);
});

test('too many rows, jobs or steps, and too long a cell, are refused at the first cell past the limit', async () => {
  const steps = (length, job) => times(length, (at) => say(`s${at}`, 'x', { job: job(at) }));
  const found = await Promise.all(
    [
      { Steps: [['step_name', 'step'], ...times(25_000, () => [1])] },
      [...steps(3000, () => 'fits'), ...steps(3001, () => 'large')],
      steps(1001, (at) => `j${at}`),
      [say('long', 'x'.repeat(32_768))],
    ].map(problemsOf),
  );
  expect(found).toEqual([
    [expect.stringMatching(/^Steps!A25001: a definition sheet may have 25,000 rows/)],
    [expect.stringMatching(/^Steps!A6002: a job may have 3,000 steps/)],
    [expect.stringMatching(/^Steps!D1002: a workbook may have 1,000 jobs/)],
    [expect.stringMatching(/^Steps!C2: the cell has more than the 32,767 characters/)],
  ]);
});

test('a long secret is masked, a long blank line is read, and many rows that set one variable can be run in part', async () => {
  const desk = await deskWith([
    ...times(45, (at) => step('n', 'set_variable', { var_value: at })),
    step('said', 'log', { details: `code: \${n} {!env.API_TOKEN}\n${' '.repeat(30_000)}!` }),
  ]);
  desk.env = { API_TOKEN: times(800, (at) => `k${at}`).join(' '.repeat(20)) };
  const { log } = await desk.succeed('--only', 'said');
  expect(log.join('\n')).toMatch(/^44 \*+ ?\*/m);
  expect(log.join('\n')).not.toMatch(/k\d/);
});
