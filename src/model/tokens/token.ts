import { NAME } from '../keywords';
import { Fault, nearest } from '../problems';
import { SYSTEM_NAMES } from '../variables/system';

const SOURCES = ['env', 'global', 'job', 'system', 'row'] as const;

export interface Token {
  source: (typeof SOURCES)[number] | 'step';
  name: string;
  /** A block's key, a result's column, or a period's `start` or `end`. */
  member?: string;
  format?: string;
  /** Written as `${x}`: in SQL it is always a value, where `{!job.x}` may also be a name. */
  typed: boolean;
  /** A whole result that is used as rows, rather than as a value. */
  asTable?: boolean;
  /** As the user wrote it. */
  text: string;
}

/** Text with the tokens in it picked out. */
export type Template = (string | Token)[];

export const ETL_GLOBAL = /etl\.globals(?:\[\s*'([^'\n]*)'\s*\]|\[\s*"([^"\n]*)"\s*\]|\.([\p{L}\p{M}\p{N}_]+))/uy;

export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

export const etlGlobalToken = (match: RegExpExecArray): Token => ({
  source: 'job',
  name: match[1] ?? match[2] ?? match[3] ?? '',
  typed: true,
  text: match[0],
});

const NAME_AND_MEMBER = new RegExp(`^(${NAME})(?:\\.(.+))?$`, 'u');

function parseReference(reference: string, typed: boolean): Pick<Token, 'source' | 'name' | 'member'> {
  const global = matchAt(ETL_GLOBAL, reference, 0);
  if (global?.[0] === reference) return { source: 'job', name: etlGlobalToken(global).name };
  const [, head, rest] = NAME_AND_MEMBER.exec(reference) ?? [];
  if (head === undefined)
    throw new Fault(`"${reference}" is not a name. Write {!job.NAME}, \${NAME} or \${step_NAME}.`);
  if (typed) {
    const isResult = head.startsWith('step_');
    return { source: isResult ? 'step' : 'job', name: isResult ? head.slice(5) : head, member: rest };
  }
  const source = SOURCES.find((candidate) => candidate === head.toLowerCase());
  if (source === undefined || rest === undefined) throw new Fault(misplaced(reference, head, rest));
  if (source === 'env' || source === 'row') return { source, name: rest };
  const [name = '', ...member] = rest.split('.');
  return { source, name: source === 'system' ? name.toUpperCase() : name, member: member.join('.') || undefined };
}

function misplaced(reference: string, head: string, rest: string | undefined): string {
  const source = rest && nearest(head, SOURCES);
  let guess = `{!job.${reference}}`;
  if (source) guess = `{!${source}.${rest}}`;
  else if (head.startsWith('step_')) guess = `\${${reference}}`;
  else if (SYSTEM_NAMES.includes(head.toUpperCase())) guess = `{!system.${reference}}`;
  return `{!${reference}} does not say where its value comes from (env, global, job, system or row). Did you mean ${guess}?`;
}

const OPENER = /\{\{!|\$\$\{|\{!|\$\{/y;

/** The token, or the escaped opener, that starts at `at`. */
export function readToken(text: string, at: number): { part: string | Token; end: number } | undefined {
  const opener = matchAt(OPENER, text, at)?.[0];
  if (opener === undefined) return undefined;
  if (opener.length === 3) return { part: opener.slice(1), end: at + 3 };
  const body = matchAt(/[^}\n]*(?=\})/y, text, at + 2)?.[0];
  if (body === undefined) {
    throw new Fault(
      `${opener} has no closing }. Close it, or write ${opener[0]}${opener} for the characters themselves.`,
    );
  }
  const [reference = '', ...format] = body.split(':');
  const typed = opener === '${';
  const token = { ...parseReference(reference.trim().normalize(), typed), typed, text: `${opener}${body}}` };
  return { part: { ...token, format: format.join(':').trim() || undefined }, end: at + token.text.length };
}

export function append<Part>(parts: (string | Part)[], part: string | Part): void {
  const last = parts.at(-1);
  if (typeof part === 'string' && typeof last === 'string') parts[parts.length - 1] = last + part;
  else parts.push(part);
}

export function scanText(text: string): Template {
  const template: Template = [];
  for (let at = 0; at < text.length;) {
    const { part, end } = readToken(text, at) ?? { part: text.charAt(at), end: at + 1 };
    append(template, part);
    at = end;
  }
  return template;
}

export const tokensIn = (template: Template): Token[] => template.filter((part) => typeof part !== 'string');

/** The token, if the template is that token and nothing else. */
export function onlyToken(template: Template): Token | undefined {
  const parts = template.filter((part) => typeof part !== 'string' || part.trim() !== '');
  return parts.length === 1 ? tokensIn(parts)[0] : undefined;
}

export const isWholeResult = (token: Token): boolean =>
  token.source === 'step' && token.member === undefined && token.format === undefined;
