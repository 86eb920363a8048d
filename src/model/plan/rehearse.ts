import { fieldsOf, type Step } from '../definitions';
import { type Field, isSql } from '../field';
import { Fault, type Problems } from '../problems';
import { schemasOf } from '../step-types';
import { parseSetting } from '../step-types/declare';
import { asQuery } from '../tokens/sql-rules';
import type { Token } from '../tokens/token';
import { string, type Value } from '../value';
import { isVariable } from '../variables/catalog';
import { NotYetKnown, type Variables } from '../variables/variables';
import type { Plan } from './plan';

/** SQL with its tokens filled in as far as they are known, ready to be checked for syntax. */
export interface Rehearsed {
  field: Field;
  sql: string;
}

function rehearseField(step: Step, field: Field, variables: Variables, problems: Problems): Rehearsed[] {
  const known = new Map<Token, Value>();
  const canChange = (token: Token) =>
    /^(UPSTREAM|TRIGGER)_/.test(token.name) ||
    (isVariable(token) &&
      variables.catalog
        .read(token)
        .some((slot) => slot.rows.some((row) => row.origin !== 'variables' && row !== slot.start)));
  let isComplete = true;
  for (const token of field.tokens.filter(({ source }) => source !== 'step' && source !== 'row')) {
    try {
      const value = variables.atStart(token);
      if (!canChange(token)) known.set(token, value);
    } catch (error) {
      if (error instanceof Fault) problems.error(error.place.cell ?? field.cell, error.message);
      else if (!(error instanceof NotYetKnown)) throw error;
    }
  }
  for (const token of field.tokens) {
    // In SQL, an unknown `${x}` can stand for any value; an unknown `{!job.x}` might be a name or a keyword.
    if (!known.has(token) && !token.asTable && !(isSql(field) && token.typed)) isComplete = false;
  }
  if (!isComplete) return [];
  const rendered = problems.attempt(field.cell, () =>
    field.render({
      value: (token) => (known.has(token) ? (known.get(token) ?? null) : string('1')),
      table: () => 'result',
    }),
  );
  if (rendered === undefined) return [];
  const [key = ''] = [...step.settings].find(([, setting]) => setting === field) ?? [];
  const schema = schemasOf(step.type).get(key);
  if (schema) problems.attempt(field.cell, () => parseSetting(schema, rendered, field.cell));
  return isSql(field) ? [{ field, sql: field.place === 'query' ? String(rendered) : asQuery(String(rendered)) }] : [];
}

/** Fills in every token that is known before the run, to find what is wrong with the values. */
export function rehearse({ job, catalog }: Plan, variables: Variables, problems: Problems): Rehearsed[] {
  for (const slot of catalog.slots()) {
    const { start } = slot;
    // A shared variable that draws on the environment matters only to the jobs that use it.
    const drawsOnOthers = start?.job !== job.name && start?.value?.tokens.some((token) => token.source === 'env');
    if (drawsOnOthers) continue;
    try {
      variables.start(slot);
    } catch (error) {
      if (error instanceof Fault) problems.error(error.place.cell ?? start?.cell ?? null, error.message);
      else if (!(error instanceof NotYetKnown)) throw error;
      else if (start?.origin === 'variables') {
        const message = `"${error.message}" has no value until a step sets it. Move this row to Steps, as a set_variable step.`;
        problems.error(start.value?.cell ?? start.cell, message);
      }
    }
  }
  return job.steps.flatMap((step) =>
    fieldsOf(step).flatMap((field) => rehearseField(step, field, variables, problems)),
  );
}
