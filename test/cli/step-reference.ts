import { STEP_TYPE_NAMES, schemasOf, typeOf } from '../../src/model/step-types';
import { infoOf, isRequired } from '../../src/model/step-types/declare';
import { readingSettings } from '../../src/model/step-types/shared-settings';

const END = '<!-- Above: from the declaration, by npm run docs. Below: notes. -->';

function table(schemas) {
  const rows = schemas.map(([key, schema]) => {
    const { help, choices = [] } = infoOf(schema);
    const unnamed = choices.some((choice) => !help.includes(`\`${choice}\``));
    const listed = unnamed ? `One of ${choices.map((choice) => `\`${choice}\``).join(', ')}. ` : '';
    return [isRequired(schema) ? `**\`${key}\`**` : `\`${key}\``, listed + help];
  });
  const header = ['Setting', 'Means'];
  const widths = header.map((_, at) => Math.max(...[header, ...rows].map((cells) => cells[at].length)));
  return [header, widths.map((width) => '-'.repeat(width)), ...rows]
    .map((cells) => `| ${cells.map((cell, at) => cell.padEnd(widths[at])).join(' | ')} |`)
    .join('\n');
}

function declared(type) {
  const { help, takesVariables } = typeOf({ type });
  const all = [...schemasOf(type)];
  const own = all.filter(([key, schema]) => readingSettings[key] !== schema);
  return [
    help,
    own.length > 0 ? table(own) : 'It has no settings.',
    own.length < all.length && 'It also takes the [reading settings](#reading-settings).',
    takesVariables && "`var.NAME` overrides the job's variable `NAME`, as `--var` would.",
  ];
}

/** The page with each section's start made anew. Its introduction and each section's notes stay. */
export function stepReference(page: string): string {
  const [introduction, ...sections] = page.split('\n## ');
  const section = (title, parts) => {
    const notes = sections.find((each) => each.startsWith(`${title}\n`))?.split(END)[1];
    return `${[title, ...parts, END, notes?.trim()].filter(Boolean).join('\n\n')}\n`;
  };
  return [
    introduction,
    ...STEP_TYPE_NAMES.map((type) => section(type, declared(type))),
    section('Reading settings', [table(Object.entries(readingSettings))]),
  ].join('\n## ');
}
