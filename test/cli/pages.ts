import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const ROOT = join(import.meta.dirname, '../..');

export const page = (name) => readFileSync(join(ROOT, name), 'utf8');

const cellsIn = (line) =>
  line
    .split(/(?<!\\)\|/)
    .slice(1, -1)
    .map((cell) => cell.replaceAll('`', '').replaceAll('\\|', '|').trim());

/** What Excel makes of a typed text. */
const typed = (text) => (/^(0|[1-9]\d*)(\.\d+)?$/.test(text) ? Number(text) : text || null);

/** The tables and code blocks of a text, each with the paragraph that leads up to it. */
export function examplesIn(text) {
  const blocks = text.match(/^```[\s\S]*?^```|(^.+\n?)+/gm);
  return blocks.flatMap((block, at) => {
    const lead = blocks[at - 1] ?? '';
    const [first, ...lines] = block.trimEnd().split('\n');
    if (first.startsWith('```')) return { lead, kind: first.slice(3), lines: lines.slice(0, -1) };
    if (!first.startsWith('|')) return [];
    return { lead, kind: 'table', rows: [first, ...lines.slice(1)].map((line) => cellsIn(line).map(typed)) };
  });
}

/** The sheet or file that a paragraph names. */
export const named = (lead, pattern = /./) =>
  [...lead.matchAll(/`(.+?)`/g)].map(([, name]) => name).findLast((name) => pattern.test(name));

/** A page's first example that has this text in it. */
export const exampleWith = (name, text) =>
  examplesIn(page(name)).find(({ rows, lines }) => (rows?.flat() ?? lines).some((each) => `${each}`.includes(text)));
