import type { Block, LiveValue } from '../../model/api/live';
import { plainBlock } from '../../model/cells/blocks';
import type { LiveColumn } from './looks';

/** The step's columns that stand side by side, and where in a row of the step's values they start. */
export interface Stretch {
  columns: LiveColumn[];
  start: number;
}

export function stretchesOf(columns: LiveColumn[]): Stretch[] {
  const stretches: Stretch[] = [];
  for (const [start, column] of columns.filter(({ values }) => values).entries()) {
    const last = stretches.at(-1);
    if (last?.columns.at(-1)?.number === column.number - 1) last.columns.push(column);
    else stretches.push({ columns: [column], start });
  }
  return stretches;
}

export const partOf = (line: LiveValue[], { columns, start }: Stretch): LiveValue[] =>
  line.slice(start, start + columns.length);

/** A stretch's part of these lines, from the row `top` down. */
export function blockOf(stretch: Stretch, lines: LiveValue[][], top: number): Block {
  const left = stretch.columns[0]?.number ?? 0;
  const area = { top, left, bottom: top + lines.length - 1, right: left + stretch.columns.length - 1 };
  return plainBlock(
    area,
    lines.map((line) => partOf(line, stretch)),
  );
}
