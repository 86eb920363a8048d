import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { deskWith, sql, step, variable } from '../support/desk';
import { logsOf, say, script, write } from '../support/steps';

const PIECES = [
  ...'\'"`\\\n\r\t\0\u2028\u2029\ufeff😀é’ $%_;,{}',
  ...['${', '${x}', '{!', '{!job.x}', '{{!', '$${', '$&', '$$', '--', '/*', '*/', '//', '\\u0041', "etl.globals['x']"],
  ...['null', 'true', '007', '1e5', '-1'],
];
const piece = fc.oneof(
  { arbitrary: fc.constantFrom(...PIECES), weight: 4 },
  fc.string({ unit: 'binary', maxLength: 3 }),
);
const text = fc.array(piece, { maxLength: 8 }).map((pieces) => pieces.join(''));
const texts = (numRuns) => fc.sample(text, { seed: 20_270_104, numRuns });

/** Runs the steps once for each text, which is `{!row.x}`. They must give it back in each column of the step `back`. */
async function roundTrip(given, inner, sheets: { Steps?: object[]; Variables?: object[] } = {}) {
  const steps = [
    step('texts', 'read_file', { from: 'texts.json' }),
    step('each', 'for_each', { from: '${step_texts}' }),
    ...inner.map((each) => ({ ...each, inside: 'each' })),
    write('file', 'back', 'back.json'),
  ];
  const desk = await deskWith(
    { ...sheets, Steps: [...steps.map((each) => ({ job: 'main', ...each })), ...(sheets.Steps ?? [])] },
    { 'texts.json': JSON.stringify(given.map((x) => ({ x }))) },
  );
  const ended = await desk.succeed('--job', 'main');
  const rows = JSON.parse(desk.text('back.json'));
  const inEachColumn = (x) => Object.fromEntries(Object.keys(rows[0]).map((place) => [place, x]));
  expect(rows).toEqual(given.map(inEachColumn));
  return ended;
}

const inScript = (token) =>
  `${token}, '${token}', "${token}", \`${token}\`, String.raw\`${token}\`, \`\${${token}}\`, \`\${'${token}'}\`, '\\0${token}'.slice(1)`;

test('any text comes through a token in a script, and through a variable that it sets', async () => {
  await roundTrip(
    ['', ...PIECES, ...(await texts(200))],
    [
      script('set', 'etl.globals.x = {!row.x}; return {!row.x}'),
      script(
        'back',
        `// {!row.x}
        return { ...[${inScript('{!row.x}')}, ${inScript('{!job.x}')}, \${x}, '\${x}', \${step_set}, etl.globals.x] } /* \${x} */`,
      ),
    ],
  );
});

test('any text comes through a token in SQL, a condition, a variable and the log', async () => {
  const given = ['', ...PIECES, ...(await texts(40))];
  const ended = await roundTrip(given, [
    step('x', 'set_variable', { var_value: '{!row.x}' }),
    step('y', 'set_variable', { code: "'{!row.x}'" }),
    say('said', '<{!row.x}>'),
    sql(
      'back',
      `select '{!row.x}' as quoted, \${x} as bare, '\${y}' as typed, etl.globals['y'] as global, -- {!row.x}
      $$\${x}$$ as dollars, \${step_y.value} as result, '\${step_said.message}'[2:-2] as logged /* \${x} */`,
      { if: "(select x from ${step_texts} limit 1 offset {!row._number} - 1) = '{!row.x}' and ${x} = ${y}" },
    ),
  ]);
  const logged = given.filter((x) => !x.includes('\0')).map((x) => `<${x}>`);
  expect(logsOf(ended).said).toEqual(expect.arrayContaining(logged));
});

test("any text comes through a called job's variable", async () => {
  await roundTrip(
    ['', PIECES.join(''), '{!job.x}', ' 007 ', ...(await texts(10))],
    [
      step('call', 'run_job', { from: 'echo', details: 'var.x: {!row.x}' }),
      step('back', 'read_result', { from: 'echo/say', depends_on: 'call' }),
    ],
    {
      Steps: [script('say', "return { bare: ${x}, quoted: '{!job.x}' }", { job: 'echo' })],
      Variables: [variable('x', 'unset', { job: 'echo' })],
    },
  );
});
