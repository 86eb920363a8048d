import { Fault } from '../model/problems';

const HINTS: [RegExp, string][] = [
  [
    /best candidate function.*STRING_LITERAL/,
    'A variable whose cell holds text is text: give it the type number or date.',
  ],
  [/Division by zero/, 'Write nullif(divisor, 0) to get an empty value there.'],
  [
    /No function matches.*VARCHAR|Cannot compare values of type VARCHAR/,
    'A column is text if any of its values is; the setting "types" of the step that reads it names the row.',
  ],
  [/No function matches.*BIGINT/, 'A count of days or digits must be an INTEGER: write column::integer.'],
  [/Overflow in/, 'Widen a number first, as in column::decimal(28,2) or column::hugeint.'],
  [/Table with name .* does not exist/, "Write a step's result as ${step_NAME}."],
  [
    /Referenced column .* not found/,
    `Text goes in 'single quotes', as does '{!row.NAME}'; a column with spaces in "double quotes".`,
  ],
];

/** An error from DuckDB, cut down to what helps. The statement it quotes is left out: it may hold a secret. */
export class QueryFault extends Fault {
  private constructor(
    message: string,
    line: number | undefined,
    /** All that DuckDB said; not for showing. */
    readonly original: string,
  ) {
    super(message, { line });
  }

  static from(original: string): QueryFault | undefined {
    const [, kind, text] = /^(?:Failed to extract statements: )?([A-Za-z ]+) Error: (.*)$/s.exec(original) ?? [];
    if (text === undefined) return undefined;
    const line = /\nLINE (\d+):/.exec(text)?.[1];
    return new QueryFault(summarise(kind, text), line ? Number(line) : undefined, original);
  }
}

/** Undefined if DuckDB refuses the work. */
export const unlessRefused = <T>(work: Promise<T>): Promise<T | undefined> =>
  work.catch((error) => (error instanceof QueryFault ? undefined : Promise.reject(error)));

function summarise(kind: string | undefined, text: string): string {
  if (/No space left|Disk quota|File too large/i.test(text)) return 'the disk is full. Free some space and run again.';
  if (kind === 'Out of Memory') return 'there is not enough memory for this query. Filter or group the rows earlier.';
  const summary = text
    .replace(/\n\s*(LINE \d+:|Candidate functions:|Possible (fixes|solutions):).*/s, '')
    .replace(/ Use TRY\(.*| You might (need|want) to add .*|\nDid you mean "(pg_|sqlite_|duckdb_|\w+#|\w+\.).*/gs, '')
    .replace(/"?(step_[\p{L}\p{M}\p{N}_]+)#\d+"?/gu, '${$1}')
    .replace(/^(Table|Values list) "rows#\d+"/, 'The result')
    .replace(/^Values list/, 'Table')
    .replace(/ In order to select one, please add explicit type casts\./, '')
    .replace(/"?rows#\d+"?\.?/g, '')
    .replace('Candidate bindings:', 'Nearest columns:')
    .replace(/!(?=\n|$)/g, '.')
    .replace(/\s*\n\s*/g, ' ')
    .trim();
  const hint = HINTS.find(([pattern]) => pattern.test(text))?.[1];
  return `${/[.?]$/.test(summary) ? summary : `${summary}.`}${hint ? ` ${hint}` : ''}`;
}
