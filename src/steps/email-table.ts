import { count } from '../model/problems';
import { escapeMarkup } from '../model/tokens/body';
import { type Message, textAsHtml } from '../model/tokens/mail';
import { textOf } from '../model/value';
import { scalarType, type Table } from '../tables/table';
import type { Tables } from '../tables/tables';
import { readValues } from '../tables/values';

const MOST_ROWS_SHOWN = 200;

/** Mail programs drop style sheets, so each cell carries its own look. */
const CELL = 'border:1px solid #d1d1d1;padding:4px 8px';

export async function tableMessage(tables: Tables, rows: Table): Promise<Message> {
  const { columns, rowCount } = rows;
  const body = (await readValues(tables, rows, columns, MOST_ROWS_SHOWN)).map((row) => row.map(textOf));
  const all = [columns.map(({ name }) => name), ...body];
  const rest =
    rowCount > body.length ? `and ${count(rowCount - body.length, 'more row')}.` : rowCount === 0 ? 'No rows.' : '';
  const sides = columns.map(({ type }) => (scalarType(type) === 'number' ? 'right' : 'left'));

  const flat = all.map((row) => row.map((text) => text.replace(/\s+/g, ' ')));
  const widths = columns.map((_, at) => Math.min(40, Math.max(...flat.map((row) => row[at]?.length ?? 0))));
  const lines = flat.map((row) =>
    row.map((text, at) => (sides[at] === 'right' ? text.padStart(widths[at] ?? 0) : text.padEnd(widths[at] ?? 0))),
  );
  const cells = all.map((row, index) =>
    row.map((text, at) =>
      index === 0
        ? `<th style="${CELL};text-align:${sides[at]};background:#f0f0f0">${escapeMarkup(text)}</th>`
        : `<td style="${CELL};text-align:${sides[at]}">${textAsHtml(text)}</td>`,
    ),
  );
  return {
    text: [...lines.map((line) => line.join('  ').trimEnd()), rest].join('\n'),
    html: `<table style="border-collapse:collapse;margin-top:1em">\n${cells.map((row) => `<tr>${row.join('')}</tr>\n`).join('')}</table>${rest && `<p>${rest}</p>`}`,
  };
}
