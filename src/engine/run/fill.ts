import type { Step } from '../../model/definitions';
import { blaming, type Field, isSql } from '../../model/field';
import { schemasOf } from '../../model/step-types';
import { parseSetting } from '../../model/step-types/declare';
import { readyJson } from '../../model/tokens/body';
import { applyFormat } from '../../model/tokens/formats';
import type { Token } from '../../model/tokens/token';
import type { Value } from '../../model/value';
import type { Variables } from '../../model/variables/variables';
import { holds } from '../../tables/query';
import type { Result } from '../../tables/result';
import type { Tables } from '../../tables/tables';
import type { Frame } from './frame';

const blamingLater = <T>(cell: string, work: Promise<T>): Promise<T> =>
  work.catch((error) =>
    blaming(cell, () => {
      throw error;
    }),
  );

/** Server SQL is scanned anew for its dialect, so a token is known by its spelling. */
const idOf = ({ asTable, text }: Token): string => `${Boolean(asTable)} ${text}`;

/** A cell's content, with its tokens filled in as they now stand. */
export async function fill(field: Field, frame: Frame, variables: Variables): Promise<unknown> {
  const values = new Map<string, Value>();
  const tables = new Map<string, string>();
  for (const token of field.tokens) {
    if (token.source !== 'step') continue;
    const [id, result] = [idOf(token), frame.result(token.name) as Result];
    if (token.asTable && isSql(field))
      tables.set(id, (await blamingLater(field.cell, result.tableFor(field.value.text))).sql);
    if (!token.asTable || result.isScalar) values.set(id, await blamingLater(field.cell, result.value(token)));
    else if (field.place === 'body') values.set(id, readyJson(await result.json()));
  }
  const { zone } = variables.inputs.facts.clock;
  return blaming(field.cell, () =>
    field.render({
      value(token) {
        if (token.source === 'step') return applyFormat(values.get(idOf(token)) ?? null, token, zone);
        return token.source === 'row' ? applyFormat(frame.column(token.name), token, zone) : variables.current(token);
      },
      table: (token, isRequired) => (isRequired || !values.has(idOf(token)) ? tables.get(idOf(token)) : undefined),
    }),
  );
}

export async function fillSettings(
  step: Step,
  frame: Frame,
  variables: Variables,
  except?: string,
): Promise<Record<string, unknown>> {
  const schemas = schemasOf(step.type);
  const settings: Record<string, unknown> = {};
  for (const [key, field] of step.settings) {
    if (key === except) continue;
    const schema = schemas.get(key);
    const filled = await fill(field, frame, variables);
    settings[key] = schema ? parseSetting(schema, filled, field.cell) : filled;
  }
  return settings;
}

export async function isMet(condition: Field, frame: Frame, variables: Variables, tables: Tables): Promise<boolean> {
  const sql = String(await fill(condition, frame, variables));
  const own = tables.apart();
  const answer = await blamingLater(condition.cell, holds(own, sql));
  await own.discard();
  return answer;
}
