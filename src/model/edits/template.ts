import { COLUMNS, type ColumnInfo } from '../sheets/columns';
import type { SheetKind } from '../sheets/grid';
import type { Entered, SheetTemplate, TemplateColumn } from './sheet-edit';

/** A new sheet's columns, with their widths. One of width 0, or that is not here, is added if a row fills it. */
const LAYOUT = {
  Steps: {
    job: 12,
    step_name: 16,
    step: 14,
    inside: 0,
    'details.from': 24,
    'details.to': 16,
    'details.code': 74,
    details: 22,
    depends_on: 14,
  },
  Variables: {
    job: 12,
    step_name: 20,
    'details.var_value': 28,
    type: 10,
    keep: 10,
    variable_scope: 16,
    'details.var_key': 17,
  },
  Jobs: { job: 16, after: 28, enabled: 10, timeout: 10, folder: 18, tags: 18 },
  Schedules: { schedule: 16, job: 16, when: 24, timezone: 20, enabled: 10, catch_up: 11, overlap: 10 },
} satisfies Record<SheetKind, Record<string, number>>;

const NARROWEST_CODE = 24;

const COLUMN_KINDS = new Map<string, TemplateColumn['kind']>([
  ['details.var_value', 'general'],
  ['retries', 'general'],
  ['details.code', 'code'],
  ['if', 'code'],
  ['description', 'note'],
]);

export const kindOf = (header: string): TemplateColumn['kind'] => COLUMN_KINDS.get(header) ?? 'text';

/** Of each line, in the unit of column widths. Code's fixed-width letters are wider than that. */
const lineWidths = (value: Entered | undefined, kind: TemplateColumn['kind']): number[] =>
  String(value ?? '')
    .split('\n')
    .map((line) => Math.ceil(line.length * (kind === 'code' ? 1.12 : 1)));

/** How many lines a value takes in a column that wraps it. */
export const wrappedLines = (value: Entered, { kind, width }: Pick<TemplateColumn, 'kind' | 'width'>): number =>
  lineWidths(value, kind).reduce((sum, line) => sum + Math.ceil((line || 1) / width), 0);

/** A column that is wide enough for its header and, within reason, for these values. */
export function templateColumn(sheet: SheetKind, header: string, values: (Entered | undefined)[]): TemplateColumn {
  const layouts: Record<SheetKind, Record<string, number>> = LAYOUT;
  const about: Record<string, ColumnInfo> = COLUMNS[sheet];
  const kind = kindOf(header);
  const longest = Math.max(header.length, ...values.flatMap((value) => lineWidths(value, kind)));
  // Long paths wrap, so that the code beside them stays on the screen.
  const widest = header.startsWith('details.') ? 30 : 56;
  const width = Math.max(
    layouts[sheet][header] ?? 0,
    kind === 'code' ? NARROWEST_CODE : 0,
    Math.min(longest + 3, widest),
  );
  return { header, width, kind, ...about[header] };
}

export function sheetTemplate(
  kind: SheetKind,
  rows: Record<string, Entered | undefined>[],
  prefix = '',
): SheetTemplate {
  const widths: Record<string, number> = LAYOUT[kind];
  const given = rows.flatMap((row) => Object.keys(row));
  const filled = [...Object.keys(COLUMNS[kind]), ...given].filter(
    (key) => key !== 'description' && given.includes(key),
  );
  const usual = Object.keys(widths).filter((key) => widths[key] || filled.includes(key));
  const headers = [...new Set([...usual, ...filled, 'description'])];
  const valuesOf = (header: string) => rows.map((row) => row[header]);
  return {
    name: prefix + kind,
    columns: headers.map((header) => templateColumn(kind, header, valuesOf(header))),
    rows: rows.map((row) => headers.map((header) => row[header] ?? null)),
    frozenColumns: kind === 'Jobs' ? 1 : 2,
  };
}
