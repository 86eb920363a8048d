import { type AnyNode, type MemberExpression, parse } from 'acorn';
import { fullAncestor } from 'acorn-walk';
import { isoJson, protectLongNumbers } from '../exact-json';
import { MONGODB_WRITES } from '../mongodb';
import { Fault } from '../problems';
import { textOf } from '../value';
import { typeOfValue } from '../variables/types';
import type { Lookup } from './render';
import { isWholeResult, readToken, type Token } from './token';

/** How a script uses `etl.globals`. */
export interface GlobalsUse {
  reads: string[];
  assigns: string[];
  /** It is used in a way that does not show which variables are meant, so any may be. */
  isOpen: boolean;
}

export interface Script {
  parts: (string | { token: Token; context: Context })[];
  globals: GlobalsUse;
  /** It names something that changes a MongoDB database. */
  mayChange: boolean;
}

type Context = 'code' | 'comment' | 'string' | 'template' | 'regex';

/** In a template literal, `${{!job.x}}` is a token inside JavaScript's own brackets. */
const CANDIDATE = /(?<!\$)\{\{!|\$\$\{|\{!\s*[\p{L}_]+\.[^{}`\n]*\}|\$\{[^{}`\n]*\}/gu;

const MONGODB_CHANGES = new RegExp(String.raw`\b(${MONGODB_WRITES.join('|')})\b|\$(out|merge)\b`, 'g');

function parseScript(code: string, mayAwait: boolean): { tree: AnyNode; contextAt(position: number): Context } {
  const spans: { start: number; end: number; context: Context }[] = [];
  try {
    const tree = parse(code, {
      ecmaVersion: 2023,
      allowReturnOutsideFunction: true,
      allowAwaitOutsideFunction: mayAwait,
      onComment: (_block, _text, start, end) => spans.push({ start, end, context: 'comment' }),
      onToken({ type: { label }, start, end }) {
        const context = ({ string: 'string', template: 'template', regexp: 'regex' } as const)[label];
        if (context) spans.push({ start, end, context });
      },
    });
    return { tree, contextAt: (at) => spans.find(({ start, end }) => at >= start && at < end)?.context ?? 'code' };
  } catch (error) {
    const { loc, message } = error as SyntaxError & { loc?: { line: number } };
    const hint = /[‘’“”]/.test(message)
      ? ' Retype the curled quote.'
      : !mayAwait && /\bawait\b/.test(code)
        ? ' There is nothing to await here.'
        : '';
    throw new Fault(
      `the JavaScript has a syntax error on line ${loc?.line}: ${message.replace(/ \(\d+:\d+\)$/, '')}.${hint}`,
    );
  }
}

function keyOf({ computed, property }: MemberExpression): string | undefined {
  if (!computed) return property.type === 'Identifier' ? property.name : undefined;
  return property.type === 'Literal' && typeof property.value === 'string' ? property.value : undefined;
}

function findGlobals(tree: AnyNode): GlobalsUse {
  const use: GlobalsUse = { reads: [], assigns: [], isOpen: false };
  fullAncestor(tree, (node, _state, ancestors) => {
    if (node.type !== 'Identifier' || node.name !== 'etl') return;
    const [, globals, member, ...around] = ancestors.toReversed();
    const isMember =
      globals?.type === 'MemberExpression' && member?.type === 'MemberExpression' && member.object === globals;
    const name = isMember ? keyOf(member) : undefined;
    if (name === undefined) {
      use.isOpen = true;
      return;
    }
    const [parent] = around;
    const isReplaced =
      parent?.type === 'AssignmentExpression'
        ? parent.left === member && parent.operator === '='
        : isPattern(parent, member);
    if (isReplaced || isChanged(member as MemberExpression, around)) use.assigns.push(name);
    if (!isReplaced) use.reads.push(name);
  });
  return use;
}

/** The parser takes a chain such as `a + b + …` in a loop, but walking its tree recurses. */
function withinStack<Result>(walk: () => Result): Result {
  try {
    return walk();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new Fault('the JavaScript has an expression with thousands of parts. Split it into several statements.');
  }
}

const CHANGING_METHODS = ['push', 'pop', 'shift', 'unshift', 'splice', 'sort', 'reverse', 'fill'];

/** As in `[etl.globals.a, etl.globals.b] = pair`. */
const isPattern = (outer: AnyNode | undefined, inner: AnyNode | undefined): boolean =>
  ['ArrayPattern', 'ObjectPattern', 'RestElement'].includes(outer?.type ?? '') ||
  (outer?.type === 'AssignmentPattern' && outer.left === inner);

/** Whether the code around a variable changes it, or something inside it. */
function isChanged(inner: MemberExpression, [outer, ...further]: AnyNode[]): boolean {
  if (outer?.type === 'MemberExpression') return outer.object === inner && isChanged(outer, further);
  if (outer?.type === 'AssignmentExpression') return outer.left === inner;
  if (outer?.type === 'CallExpression') return outer.callee === inner && CHANGING_METHODS.includes(keyOf(inner) ?? '');
  return outer?.type === 'UpdateExpression' || (outer?.type === 'UnaryExpression' && outer.operator === 'delete');
}

/** Tokens are not JavaScript, so each is covered by a name of its length while the parser finds out where it stands. */
export function scanScript(code: string, isForDatabase: boolean): Script {
  const candidates = [...code.matchAll(CANDIDATE)];
  const covered = (wanted: RegExpExecArray[]) =>
    code.replace(CANDIDATE, (text, at) =>
      text.endsWith('}') && wanted.some(({ index }) => index === at) ? '_'.repeat(text.length) : text,
    );
  const { contextAt } = parseScript(covered(candidates), isForDatabase);
  const found = candidates.filter(({ 0: text, index }) => {
    const context = contextAt(index);
    if (context === 'comment' || (context === 'template' && text.startsWith('$'))) return false;
    return text.endsWith('}') || context === 'string' || context === 'template';
  });
  const parts: Script['parts'] = [];
  let copied = 0;
  for (const { 0: text, index } of found) {
    const { part, end } = readToken(code, index) as { part: string | Token; end: number };
    const context = contextAt(index);
    const before = code.slice(copied, index);
    if (context === 'regex')
      throw new Fault(`${text} stands inside a regular expression. Build that with new RegExp(…).`);
    if (/(^|[^\\])(\\\\)*\\$/.test(before))
      throw new Fault(`${text} follows a lone backslash. Write \\\\ for a backslash.`);
    parts.push(
      before,
      typeof part === 'string'
        ? part
        : { token: { ...part, asTable: context === 'code' && isWholeResult(part) }, context },
    );
    copied = end;
  }
  const { tree } = parseScript(covered(found), isForDatabase);
  const mayChange = [...code.matchAll(MONGODB_CHANGES)].some(({ index }) => contextAt(index) !== 'comment');
  return { parts: [...parts, code.slice(copied)], globals: withinStack(() => findGlobals(tree)), mayChange };
}

/** Nothing but letters, digits and escapes, which no kind of quote can mistake for its end, nor a \0 for its own digits. */
const escaped = (text: string): string =>
  text.replace(/^\d|[^A-Za-z\d ]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** `__value` and `__result` are the sandbox's own. No line break is added, so errors keep the user's line numbers. */
export const renderScript = ({ parts }: Script, lookup: Lookup, isForDatabase: boolean): string =>
  parts
    .map((part) => {
      if (typeof part === 'string') return part;
      const { token, context } = part;
      if (context === 'string') return escaped(textOf(lookup(token)));
      // String.raw would show the escapes themselves.
      if (context === 'template') return `\${"${escaped(textOf(lookup(token)))}"}`;
      if (token.asTable) return `__result("${escaped(token.name)}")`;
      const value = `__value("${escaped(protectLongNumbers(isoJson(lookup(token))))}")`;
      // To MongoDB no text is equal to a date, or later than one, so a filter would match nothing.
      return isForDatabase && typeOfValue(lookup(token)) === 'date' ? `ISODate(${value})` : value;
    })
    .join('');
