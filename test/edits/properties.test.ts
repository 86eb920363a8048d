import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { fieldsOf, fromOf } from '../../src/model/definitions';
import { applyEdit, saveStep, stepRows } from '../../src/model/edits';
import { gridsOf, read, renameStep, renameVariable } from './grids';

const SEEDED = { seed: 2027, numRuns: 100 };
const JOBS = ['a', 'b'];
const STEPS = ['s', 'ss', 'job', 'x_s'];
const VARIABLES = ['x', 'xx', 'globals', '売上'];
const NEW = 'fresh';

const variable = fc.constantFrom(...VARIABLES);
const token = fc.oneof(
  fc.tuple(fc.constantFrom('${@}', '{!job.@}', '${ @:json}', "${etl.globals['@']}", '{!global.@}'), variable),
  fc.tuple(fc.constantFrom('${step_@}', '${step_@.x}'), fc.constantFrom(...STEPS)),
);
const pieces = (...forms: string[]) =>
  fc
    .array(fc.tuple(fc.constantFrom(...forms), token, variable), { minLength: 1, maxLength: 3 })
    .map((all) =>
      all
        .map(([form, [text, name], bare]) => form.replace('%', () => text.replace('@', name)).replace('@', bare))
        .join(' '),
    );

const body = fc.oneof(
  pieces('%', '$${@}', 'a.@').map((code) => ['log', 'code', code]),
  pieces('%,', "'%',", '/* % */', 'etl.globals.@,', 't.@,').map((code) => ['sql', 'code', `select ${code} 1`]),
  pieces('%;', '/* % */', 'etl.globals.@++;', 'etl.globals["@"];', 'r.@;').map((code) => ['javascript', 'code', code]),
  fc.constantFrom(...STEPS).map((name) => ['read_result', 'from', `a/${name}`]),
);

const book = fc
  .record({
    rows: fc.array(fc.tuple(body, fc.boolean(), fc.subarray(STEPS, { maxLength: 2 })), { minLength: 8, maxLength: 8 }),
    own: fc.subarray(VARIABLES),
  })
  .map(({ rows, own }) =>
    gridsOf({
      Steps: rows.map(([[step, key, text], isInDetails, waits], index) => ({
        job: index % 4 === 0 ? JOBS[index / 4] : null,
        step_name: STEPS[index % 4],
        step,
        depends_on: waits.join(', '),
        ...(isInDetails ? { details: `${key}: ${text}` } : { [`details.${key}`]: text }),
      })),
      Variables: [
        ...VARIABLES.flatMap((step_name) => [{ step_name }, { step_name, variable_scope: 'global' }]),
        ...own.map((step_name) => ({ job: 'b', step_name })),
      ],
    }),
  );

/** What the definitions mean, with every name passed through `named`. */
function meaning({ jobs, variables, problems }, named = (_source, _job, name) => name) {
  const steps = [...jobs.values()].flatMap(({ name: job, steps }) =>
    steps.map((step) => ({
      name: named('step', job, step.name),
      waits: step.dependsOn.names.map((name) => named('step', job, name)),
      from: step.type === 'read_result' && named('step', ...fromOf(step).split('/')),
      tokens: fieldsOf(step).flatMap(({ tokens }) =>
        tokens.map(({ source, name, member, format }) => [source, named(source, job, name), member, format]),
      ),
      reads: fieldsOf(step).flatMap(({ globals }) => globals?.reads.map((name) => named('job', job, name)) ?? []),
    })),
  );
  return {
    steps,
    variables: variables.map(({ scope, job, name, cell }) => [cell, named(scope, job, name)]),
    problems: [...new Set(problems.map(({ cell }) => cell))],
  };
}

const references = ({ steps, variables }) => JSON.stringify([steps, variables]).split(NEW).length - 1;
const written = ({ cells }) =>
  cells
    .map(({ value }) => value)
    .join()
    .split(NEW).length - 1;

test('after a step is renamed, the definitions are the same but for the name', async () => {
  await fc.assert(
    fc.property(book, fc.constantFrom(...JOBS), fc.constantFrom(...STEPS), (grids, job, from) => {
      const edit = renameStep(grids, job, from, NEW);
      const expected = meaning(read(grids), (...used) => (used.join() === `step,${job},${from}` ? NEW : used[2]));
      expect(meaning(read(grids, edit))).toEqual(expected);
      expect(written(edit)).toBe(references(expected));
    }),
    SEEDED,
  );
});

test('after a variable is renamed, the definitions are the same but for the name, and renaming it back undoes all', async () => {
  const scopes = fc.constantFrom('job', 'global');
  await fc.assert(
    fc.property(book, fc.constantFrom(undefined, ...JOBS), scopes, variable, (grids, job, scope, name) => {
      const before = read(grids);
      const hasOwn = (each) =>
        each === 'b' && before.variables.some((row) => row.job && row.name === name && row.origin === 'variables');
      const isMeant = (source, user, used) =>
        source === scope && used === name && (scope === 'global' || hasOwn(user) === hasOwn(job));
      const edit = renameVariable(grids, { job, scope, name }, NEW);
      expect(meaning(read(grids, edit))).toEqual(meaning(before, (...used) => (isMeant(...used) ? NEW : used[2])));
      const renamed = applyEdit(grids, edit);
      const undo = () => applyEdit(renamed, renameVariable(renamed, { job, scope, name: NEW }, name));
      // A job's own variable and the one for every job are never given one name, as the first would hide the second.
      if (scope === 'job' && hasOwn('b')) expect(undo).toThrow('there is already a variable');
      else expect(undo()).toEqual(grids);
    }),
    SEEDED,
  );
});

test('a saved draft is read back as it was, and no other row changes', async () => {
  const text = fc
    .array(fc.constantFrom('a', ' ', '\n', ':', '#', 'from: ', 'code', '007', '=1+1', 'é'), { maxLength: 6 })
    .map((parts) => parts.join('').trim());
  const some = (...keys: string[]) =>
    fc.dictionary(fc.constantFrom(...keys), text.filter(Boolean), { noNullPrototype: true });
  const draft = fc.record(
    {
      name: fc.constant(NEW),
      type: fc.constantFrom('log', 'sql', 'run_job'),
      settings: some('code', 'from', 'level', 'var.x', 'var_value'),
      columns: some('depends_on', 'timeout', 'retries', 'description'),
    },
    { noNullPrototype: true },
  );
  await fc.assert(
    fc.property(book, draft, draft, (grids, first, second) => {
      const others = stepRows(grids);
      const added = applyEdit(grids, saveStep(grids, 'a', undefined, first));
      const place = { job: 'a', row: 10, sheet: 'Steps', cell: 'Steps!B10' };
      expect(stepRows(added)).toEqual([...others, { ...place, draft: first }]);
      const changed = applyEdit(added, saveStep(added, 'a', 10, second));
      expect(stepRows(changed)).toEqual([...others, { ...place, draft: second }]);
    }),
    SEEDED,
  );
});
