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

function slotFor(rows: VariableRow[], job: string): Slot | undefined {
  if (!rows[0]) return undefined;
  const { scope, name, key } = rows[0];
  return { scope, name, key, start: startRow(rows, job), rows };
}

/** All the rows for one slot, and the slot itself if it is the same for every job. */
interface Entry {
  rows: VariableRow[];
  shared: Slot | undefined;
}

interface Index {
  byId: Map<string, Entry>;
  byName: Map<string, Entry[]>;
}

const indexes = new WeakMap<VariableRow[], Index>();

/** Made once for a workbook, as every job sees most of its variables. */
function indexOf(all: VariableRow[]): Index {
  const index: Index = { byId: new Map(), byName: new Map() };
  for (const [id, rows] of groupBy(all, slotId))
    index.byId.set(id, { rows, shared: rows.every(({ job }) => job === undefined) ? slotFor(rows, '') : undefined });
  index.byName = groupBy(index.byId.values(), ({ rows: [row] }) => `${row?.scope}.${row?.name}`);
  indexes.set(all, index);
  return index;
}

/** The variables that one job can name. */
export class Catalog {
  private readonly index: Index;
  private readonly own = new Map<Entry, Slot | undefined>();
  private all: Slot[] | undefined;

  constructor(
    rows: VariableRow[],
    readonly job: string,
  ) {
    this.index = indexes.get(rows) ?? indexOf(rows);
  }

  slots(): readonly Slot[] {
    if (this.all) return this.all;
    this.all = [];
    for (const entries of this.index.byName.values()) this.addSlots(entries, this.all);
    return this.all;
  }

  slotOf(row: VariableRow): Slot {
    return this.slotIn(this.index.byId.get(slotId(row)) as Entry) as Slot;
  }

  private slotIn(entry: Entry): Slot | undefined {
    const { job, own } = this;
    const isVisible = (row: VariableRow) =>
      row.job === undefined || row.job === job || (row.scope === 'global' && row.origin !== 'computed');
    if (!entry.shared && !own.has(entry)) own.set(entry, slotFor(entry.rows.filter(isVisible), job));
    return entry.shared ?? own.get(entry);
  }

  private addSlots(entries: Entry[], slots: Slot[]): Slot[] {
    for (const entry of entries) {
      const slot = this.slotIn(entry);
      if (slot) slots.push(slot);
    }
    return slots;
  }

  private named(scope: string, name: string): Slot[] {
    return this.addSlots(this.index.byName.get(`${scope}.${name}`) ?? [], []);
  }

  /** What a job or global token reads: one slot, or all of a block's. */
  read(token: Token): Slot[] {
    const slots = this.named(token.source, token.name);
    if (slots.length === 0) throw new Fault(this.explainUnknown(token));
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
    if (this.named(other, name).length > 0) return meant(`{!${other}.${name}${rest}}`);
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
