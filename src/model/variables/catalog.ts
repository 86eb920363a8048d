import type { Keep, VariableRow } from '../definitions';
import { groupBy } from '../group-by';
import { Fault, unknown } from '../problems';
import type { Token } from '../tokens/token';
import { SYSTEM_NAMES } from './system';

/** A variable, or one key of a block, as one job sees it. */
export interface Slot {
  scope: 'job' | 'global';
  name: string;
  key: string | undefined;
  /** The row that gives its value before any step has run, if one does. */
  start: VariableRow | undefined;
  /** Every row that this job sees for it. */
  rows: VariableRow[];
}

const isAbout = (token: Token, row: VariableRow): boolean =>
  token.source === row.scope && token.name === row.name && (token.member ?? row.key) === row.key;

export const isKept = ({ keep }: VariableRow): boolean => keep !== undefined && keep !== 'no';

function startRow(rows: VariableRow[], job: string): VariableRow | undefined {
  const standsAlone = (row: VariableRow) =>
    row.origin === 'typed' && !row.value?.tokens.some((token) => isAbout(token, row));
  const own = rows.filter((row) => row.job === job);
  // A kept value replaces the starting row, so a step that is to move that value on must not be taken for it.
  const kept = rows.find(
    (row) => isKept(row) && (row.origin === 'variables' || (row.scope === 'global' && standsAlone(row))),
  );
  if (kept?.scope === 'global') return kept;
  const firstStep = own.slice(0, 1).find(standsAlone);
  return (
    own.find((row) => row.origin === 'variables') ??
    (firstStep?.keep ? firstStep : kept) ??
    (firstStep?.waits ? undefined : firstStep) ??
    rows.find((row) => row.origin === 'variables') ??
    rows.find((row) => row.job !== job && standsAlone(row)) ??
    firstStep
  );
}

export const slotName = ({ name, key }: Pick<Slot, 'name' | 'key'>): string =>
  key === undefined ? name : `${name}.${key}`;

/** The variables that one job can name. */
export class Catalog {
  private readonly byName: Map<string, Slot[]>;
  private readonly byId = new Map<string, Slot>();

  constructor(
    rows: VariableRow[],
    readonly job: string,
  ) {
    const isVisible = (row: VariableRow) =>
      row.job === undefined || row.job === job || (row.scope === 'global' && row.origin !== 'computed');
    for (const row of rows.filter(isVisible)) {
      const { scope, name, key } = row;
      const slot = this.byId.get(slotId(row)) ?? { scope, name, key, start: undefined, rows: [] };
      slot.rows.push(row);
      this.byId.set(slotId(row), slot);
    }
    this.byName = groupBy(this.byId.values(), ({ scope, name }) => `${scope}.${name}`);
    for (const slot of this.slots()) slot.start = startRow(slot.rows, job);
  }

  slots(): Slot[] {
    return [...this.byName.values()].flat();
  }

  slotOf(row: VariableRow): Slot {
    return this.byId.get(slotId(row)) as Slot;
  }

  /** What a job or global token reads: one slot, or all of a block's. */
  read(token: Token): Slot[] {
    const slots = this.byName.get(`${token.source}.${token.name}`);
    if (!slots) throw new Fault(this.explainUnknown(token));
    const whole = slots.find((slot) => slot.key === undefined);
    if (whole && slots.length > 1) {
      throw new Fault(`"${token.name}" has rows with a key and a row without one. Give this row a key too.`, {
        cell: whole.rows[0]?.cell,
      });
    }
    if (whole || token.member === undefined) return slots;
    const keyed = slots.filter((slot) => slot.key === token.member);
    if (keyed.length === 0)
      throw new Fault(
        unknown(
          'key',
          token.member,
          slots.map((slot) => slot.key ?? ''),
        ),
      );
    return keyed;
  }

  private explainUnknown({ source, name, member }: Token): string {
    const rest = member === undefined ? '' : `.${member}`;
    const other = source === 'job' ? 'global' : 'job';
    const meant = (token: string) => `unknown variable "${name}". Did you mean ${token}?`;
    if (this.byName.has(`${other}.${name}`)) return meant(`{!${other}.${name}${rest}}`);
    if (rest && ['env', 'global', 'job', 'system', 'row'].includes(name)) return meant(`{!${name}${rest}}`);
    if (SYSTEM_NAMES.includes(name)) return meant(`{!system.${name}${rest}}`);
    const names = this.slots().flatMap((slot) => (slot.scope === source ? slot.name : []));
    return unknown('variable', name, names, 'Add it to the Variables sheet.');
  }
}

export const isVariable = (token: Token): boolean => token.source === 'job' || token.source === 'global';

export const keepOf = ({ start, rows }: Slot): Keep => start?.keep ?? rows.find((row) => row.keep)?.keep ?? 'no';

/** Tells a job variable from a global one of the same name. */
export const slotId = (slot: Pick<Slot, 'scope' | 'name' | 'key'>): string => `${slot.scope}.${slotName(slot)}`;
