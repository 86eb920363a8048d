import type { Kind, ServerColumn, Shape } from './columns';
import type { Unsettled } from './settle';

/** By SQLite's rules for a declared type's affinity. One with none keeps every value as it comes. */
export function describedColumn(name: string, declared: string): ServerColumn {
  const affinities: [RegExp, Kind][] = [
    [/INT/i, 'dynamic'],
    [/CHAR|CLOB|TEXT/i, 'text'],
    [/BLOB|^$|^ANY$/i, 'any'],
    [/REAL|FLOA|DOUB/i, 'double'],
  ];
  return { name, declared, kind: affinities.find(([pattern]) => pattern.test(declared))?.[1] ?? 'dynamic' };
}

const DECLARED: Partial<Record<Kind, string>> = {
  ...{ boolean: 'BOOLEAN', integer: 'INTEGER', double: 'REAL', json: 'JSON_TEXT', blob: 'BLOB' },
  ...{ date: 'DATE', datetime: 'DATETIME', instant: 'TIMESTAMPTZ', time: 'TIME' },
};

/** SQLite's numbers are doubles, so decimals with more digits than those hold are kept as text. */
export function columnFor(name: string, { kind, scale, length = 0 }: Shape): ServerColumn {
  if (kind !== 'decimal') return describedColumn(name, DECLARED[kind] ?? 'TEXT');
  return describedColumn(name, `${length > 15 ? 'DECIMAL_TEXT' : 'DECIMAL'}(38,${scale})`);
}

const MEANT: [RegExp, Kind[]][] = [
  [/^BOOL/i, ['boolean']],
  [/^(DEC|NUM|MONEY)/i, ['decimal']],
  [/^DATE$/i, ['date', 'datetime', 'instant']],
  [/^TIMESTAMPTZ|WITH TIME ZONE/i, ['instant', 'datetime']],
  [/^(DATETIME|TIMESTAMP)/i, ['datetime', 'instant']],
  [/^TIME/i, ['time']],
  [/^JSON/i, ['json']],
];

const STORED: Record<string, Kind[]> = { bigint: ['integer'], number: ['double'], object: ['blob'] };

/** What a column's declared type means, and failing that, what its values were stored as. */
export function unsettledOf(declared: string, seen: string[]): Unsettled {
  const meant = MEANT.find(([pattern]) => pattern.test(declared))?.[1] ?? [];
  const [only = /INT/i.test(declared) ? 'bigint' : /REAL|FLOA|DOUB/i.test(declared) ? 'number' : ''] = seen;
  const isMixedNumbers = seen.length === 2 && seen.includes('bigint') && seen.includes('number');
  const stored: Kind[] = isMixedNumbers ? ['decimal', 'double'] : seen.length > 1 ? [] : (STORED[only] ?? []);
  return { kinds: [...meant, ...stored], scale: Number(/,\s*(\d+)\)/.exec(declared)?.[1] ?? 0) };
}
