import { cellOf, type Step } from '../definitions';
import { type Field, isEmbeddedSql, isSql } from '../field';
import { Fault, type Problems } from '../problems';
import { schemasOf, typeOf } from '../step-types';
import { parseSetting } from '../step-types/declare';
import { asQuery } from '../tokens/sql-rules';
import type { Token } from '../tokens/token';
import { string, type Value } from '../value';
import { isVariable, type Slot } from '../variables/catalog';
import { NotYetKnown, type Variables } from '../variables/variables';
import type { Plan } from './plan';

/** SQL with its tokens filled in as far as they are known, ready to be checked for syntax. */
export interface Rehearsed {
  field: Field;
  sql: string;
}

/** Undefined if the field cannot be filled in yet. */
function rehearseField(field: Field, variables: Variables, problems: Problems): unknown {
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
  if (!isComplete) return undefined;
  return problems.attempt(field.cell, () =>
    field.render({
      value: (token) => (known.has(token) ? (known.get(token) ?? null) : string('1')),
      table: () => 'result',
    }),
  );
}

function rehearseStep(step: Step, variables: Variables, problems: Problems): Rehearsed[] {
  const schemas = schemasOf(step.type);
  const known: Record<string, unknown> = {};
  const queries: Rehearsed[] = [];
  for (const [key, field] of [['if', step.condition] as const, ...step.settings]) {
    const rendered = field && rehearseField(field, variables, problems);
    if (!field || rendered === undefined) continue;
    const schema = schemas.get(key);
    if (schema) known[key] = problems.attempt(field.cell, () => parseSetting(schema, rendered, field.cell));
    if (isEmbeddedSql(field))
      queries.push({ field, sql: field.place === 'query' ? String(rendered) : asQuery(String(rendered)) });
  }
  try {
    typeOf(step).review?.(known, (key) => step.settings.has(key));
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    problems.error(cellOf(step, error.place.setting), error.message);
  }
  return queries;
}

/**
 * Fills in every token that is known before the run, to find what is wrong with the values.
 * `soundConstants` gathers the variables that the next job need not try again.
 */
export function rehearse(
  { job, catalog }: Plan,
  variables: Variables,
  problems: Problems,
  soundConstants: Set<Slot>,
): Rehearsed[] {
  for (const slot of catalog.slots()) {
    const { start } = slot;
    if (soundConstants.has(slot)) continue;
    // A shared variable that draws on the environment matters only to the jobs that use it.
    const drawsOnOthers = start?.job !== job.name && start?.value?.tokens.some((token) => token.source === 'env');
    if (drawsOnOthers) continue;
    try {
      variables.start(slot);
      if (!start?.value?.tokens.length && !variables.isGiven(slot) && !variables.inputs.kept.has(slot))
        soundConstants.add(slot);
    } catch (error) {
      if (error instanceof Fault) problems.error(error.place.cell ?? start?.cell ?? null, error.message);
      else if (!(error instanceof NotYetKnown)) throw error;
      else if (start?.origin === 'variables') {
        const message = `"${error.message}" has no value until a step sets it. Move this row to Steps, as a set_variable step.`;
        problems.error(start.value?.cell ?? start.cell, message);
      }
    }
  }
  return job.steps.flatMap((step) => rehearseStep(step, variables, problems));
}
