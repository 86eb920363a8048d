import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { changeAreas, columnsIn, mentions, shifted } from '../../src/workbook/formula-syntax';
import { deskWith, sql, step, variable } from '../support/desk';

const { MUTANTS = '120', SEED = '1' } = process.env;

const MARKS = [
  ...'\'"`“”[](){}<>\\/!$:;,.|@#*-=%_ \n\t0aé😀',
  ...['{!', '${', '{{!', '$$', '/*', '--', '://', '${v}', '{!job.v', '__proto__', 'constructor', '9'.repeat(30)],
];

/** Puts a mark, or a run of it, in place of a few characters, or repeats those. */
const change = fc.tuple(
  fc.nat(999),
  fc.nat(3),
  fc.constantFrom('', undefined, ...MARKS),
  fc.constantFrom(1, 1, 1, 2, 300),
);

async function mutantsOf(sound, count) {
  const mutation = fc.tuple(fc.nat(sound.length - 1), fc.array(change, { minLength: 1, maxLength: 3 }));
  const samples = await fc.sample(mutation, { seed: Number(SEED), numRuns: count, unbiased: true });
  return samples.map(([which, changes]) => ({
    which,
    text: changes.reduce((text, [place, length, mark, times]) => {
      const characters = Array.from(text);
      const at = place % (characters.length + 1);
      const put = (mark ?? characters.slice(at, at + length).join('')).repeat(times);
      return characters.toSpliced(at, length, put).join('');
    }, sound[which]),
  }));
}

const inStep =
  (type, setting, more = {}) =>
  (text) => ({ Steps: step('it', type, { ...more, [setting]: text }) });
const typed = (type) => (text) => ({ Variables: variable('own', text, { type }) });
const when = (text) => ({ Schedules: { when: text } });
const [HTTP, MAIL] = [
  { from: 'http://localhost/a' },
  { to: 'a@example.com', 'details.connection': 'drafts', 'details.subject': 's' },
];

/** A sound text, and the rows that it goes into. The workbook is only checked, so nothing is reached. */
const CELLS = [
  ["select '{!job.v}%', e'\\x41', $a$b$a$ /* c */ from ${step_rows} where n in (${v}) -- d", inStep('sql', 'code')],
  [
    "do $$ begin perform '{!job.v}'; end $$; select `a`, [b]",
    inStep('sql', 'code', { 'details.connection': 'sqlite:a.db' }),
  ],
  ["etl.globals['v'] = `${{!job.v}}` + '${v}'; /* ${x} */ return ${step_rows}", inStep('javascript', 'code')],
  ["{!system.LAST_MONTH.end:yyyy-MM-dd'T'HH} $${ {!system.NOW:iso} ${v:json}", inStep('log', 'code')],
  [
    'from: “a {!job.v}.csv”\ntypes: zip text, "a b" decimal\nheader: 2\ndelimiter: ;\nencoding: utf-8',
    inStep('read_file', 'details'),
  ],
  [
    'from: https://u:${v}@localhost/${v}?q=${v}\nnext: cursor a.b after\npath: data.items\nheaders: A: ${v}',
    inStep('http', 'details'),
  ],
  ['{"a": ${v}, "b": "\\"${v}"}', inStep('http', 'details.body', HTTP)],
  ['python "a b.py" --n=${v} \'c\'', inStep('command', 'code')],
  ['"Doe, Ann" <a@example.com>; ${v}@example.com', inStep('email', 'details.cc', MAIL)],
  ['<p><a href="https://localhost/?q=${v}">${v}</a></p>', inStep('email', 'code', MAIL)],
  ['1h 30.5m', inStep('log', 'timeout', { code: 'x' })],
  ["etl.globals['v'] <> 'a'", inStep('log', 'if', { code: 'x' })],
  ['[a, "b, ""c""", 3]', typed('list')],
  ['2027-01-04 09:30:00.5+09:00', typed('date')],
  ['7 days ago', typed('date')],
  ['AFTER_SUCCESS(first, first), AFTER_FAIL(first)', (after) => ({ Jobs: { after } })],
  ...[
    'mon-thu at 8:30am and noon',
    'every 15 minutes',
    'monthly 1st,last 18:00',
    '*/5 7-9 1,L * 1#2',
    'file in/*.csv',
  ].map((text) => [text, when]),
];

/** A workbook holds only so many jobs. */
const BATCH = 900;

test('a mutated cell is accepted, or gets a problem that names a cell, and never crashes the check', async () => {
  const all = await mutantsOf(
    CELLS.map(([text]) => text),
    5 * Number(MUTANTS),
  );
  for (let start = 0; start < all.length; start += BATCH) {
    const mutants = all.slice(start, start + BATCH);
    const sheets = {
      Steps: [sql('rows', 'select 1', { job: 'first' })],
      Variables: [variable('v', 'x')],
      Jobs: [],
      Schedules: [],
    };
    for (const [at, { which, text }] of mutants.entries()) {
      const job = `j${at}`;
      sheets.Steps.push(sql('rows', 'select 1 as n', { job }));
      for (const [sheet, row] of Object.entries(CELLS[which][1](text))) sheets[sheet].push({ ...row, job });
    }
    const { document, problems } = await (await deskWith(sheets)).json('check', 'book.xlsx');
    const refused = new Set(document.problems.map(({ cell }) => cell)).size;
    expect(
      problems.filter((each) => !/^\w+![A-Z]+\d+: /.test(each) || /undefined|Cannot read|\[object/.test(each)),
    ).toEqual([]);
    expect([refused > mutants.length / 10, refused < mutants.length]).toEqual([true, true]);
  }
}, 600_000);

const FORMULAS = [
  'SUM(\'Q1 \'\'27\'!$A$1:B9,Data!C:D,2:5)&"A1""B2"',
  "IF(Sales[[#This Row],[a'[b]]>0,[@amount],#REF!)",
  '[1]Jan:Dec!A1+LOG10(rate)*1E5+XFD1048576',
];

test('a mutated formula keeps all but its references when it is followed', async () => {
  for (const { text } of await mutantsOf(FORMULAS, 10 * Number(MUTANTS))) {
    const areas = [];
    const same = changeAreas(text, (area) => {
      areas.push(area);
      return area;
    });
    expect(same).toBe(text);
    expect(mentions(text).flatMap(({ area }) => area ?? [])).toEqual(areas);
    expect(shifted(text, 1, 0).replace(/\d+/g, '').toUpperCase()).toBe(text.replace(/\d+/g, '').toUpperCase());
    for (const column of mentions(text).flatMap(({ brackets }) => (brackets ? columnsIn(brackets) : [])))
      expect(column).not.toBe('');
  }
});
