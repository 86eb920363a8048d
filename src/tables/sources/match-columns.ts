import { listOf } from '../../model/problems';
import { type Column, scalarType } from '../table';
import { plainName } from './header';
import type { Reading, Source, TextHints } from './source';

/** One column of the result, and what each source has for it. */
export interface Stacked extends Column {
  parts: Map<Source, { column: Column; hints: TextHints | undefined }>;
  hints: TextHints | undefined;
}

export const folded = (name: string): string => plainName(name).toLowerCase();

const unspaced = (name: string): string => folded(name).replace(/(?<=\p{L})[ _-]+(?=[\p{L}\d])/gu, '');

/** `Net amount` in one typed header is `net_amount` in another, unless some file has both. */
export function nameKey(sources: Source[]): (name: string) => string {
  if (sources.length === 1 || sources.some(({ dialect }) => dialect === undefined)) return folded;
  const twins = new Set(
    sources.flatMap(({ table }) =>
      [...Map.groupBy(table.columns, ({ name }) => unspaced(name))].flatMap(([key, alike]) =>
        alike.length > 1 ? key : [],
      ),
    ),
  );
  return (name) => (twins.has(unspaced(name)) ? folded(name) : unspaced(name));
}

/** Where the sources disagree, all values go back to text and the type is decided from them together. */
function commonHints(parts: { column: Column; hints: TextHints | undefined }[]): TextHints {
  const all = parts.map(({ column, hints }): TextHints => {
    const isText = column.type === 'VARCHAR';
    const hasFractions = scalarType(column.type) === 'number' && !/INT/.test(column.type);
    return hints ?? { notNumbers: isText, notDates: isText, hasFractions };
  });
  const hasRealValues = parts.some(({ column }) => column.type !== 'VARCHAR');
  const binding = all.filter((hints) => !(hints.isFormattedAsText && hasRealValues));
  return {
    notNumbers: binding.some((hints) => hints.notNumbers),
    notDates: binding.some((hints) => hints.notDates),
    hasFractions: all.some((hints) => hints.hasFractions),
    hasErrorCells: all.some((hints) => hints.hasErrorCells),
    isNative: all.every((hints) => hints.isNative),
  };
}

/** By the key of each name. */
export function matchColumns(
  sources: Source[],
  keyOf: (name: string) => string,
  forced: Set<string>,
): Map<string, Stacked> {
  const byName = new Map<string, Stacked>();
  for (const source of sources) {
    source.table.columns.forEach((column, index) => {
      const stacked = byName.getOrInsert(keyOf(column.name), { ...column, parts: new Map(), hints: undefined });
      stacked.parts.set(source, { column, hints: source.hints[index] });
    });
  }
  for (const [key, stacked] of byName) {
    const filled = [...stacked.parts.values()].filter(({ hints }) => !hints?.isEmpty);
    const parts = filled.length > 0 ? filled : [...stacked.parts.values()];
    stacked.type = parts[0]?.column.type ?? stacked.type;
    if (!forced.has(key) && parts.every(({ column, hints }) => !hints && column.type === stacked.type)) continue;
    stacked.type = 'VARCHAR';
    stacked.hints = commonHints(parts);
  }
  return byName;
}

/** A column that one file calls otherwise is empty in its rows, and a sum passes over those. */
export function noteMissingColumns(all: Source[], columns: Stacked[], { log }: Reading): void {
  const sources = all.filter(({ dialect, table }) => dialect !== undefined && table.rowCount > 0);
  const lackedBy = (source: Source) => columns.filter(({ parts }) => !parts.has(source));
  const quoted = (some: Stacked[], joiner: 'and' | 'or') =>
    listOf(
      some.map(({ name }) => `"${name}"`),
      joiner,
      4,
    );
  for (const alike of Map.groupBy(sources, (source) =>
    JSON.stringify(lackedBy(source).map(({ name }) => name)),
  ).values()) {
    const [source] = alike as [Source];
    const lacked = lackedBy(source);
    if (lacked.length === 0) continue;
    const rivals = sources.filter((other) => lacked.some(({ parts }) => parts.has(other)));
    const instead = columns.filter(({ parts }) => parts.has(source) && rivals.some((rival) => !parts.has(rival)));
    const files = listOf(
      alike.map(({ label }) => label),
      'and',
      3,
    );
    const message = `there is no column ${quoted(lacked, 'or')} in ${files}, so it is empty in those rows.`;
    if (instead.length === 0) log('info', message);
    else
      log(
        'warning',
        `${message} If it is called ${quoted(instead, 'or')} there, rename it, or join the two with coalesce in a sql step.`,
      );
  }
}
