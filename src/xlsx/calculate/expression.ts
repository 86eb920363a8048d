import { type AstExpression, type Identifier, parse, type Token, tokenize, tokenTypes } from '@borgar/fx/xlsx';
import { type Expression, type Frame, inLineWith, type Mode } from './frame';
import { FORMS, FUNCTIONS } from './functions';
import { calling } from './functions/call';
import { LAST_OPERATORS, OPERATORS, type Operator } from './operators';
import { named, RANGE_OPERATORS, reference, refusing } from './references';
import { BAD_VALUE, CellError, caught, firstOf, isMany, paired, pairedAt, type Value, Values } from './values';

/** Undefined is an argument that is left out. */
export type Node = AstExpression | null | undefined;

export type Compile = (node: Node, mode: Mode) => Expression;

function operation(left: Expression, right: Expression, operator: Operator, mode: Mode): Expression {
  return (frame) => {
    const { dates } = frame.world.book;
    const one = mode === 'one' ? inLineWith(left(frame), frame) : left(frame);
    const other = mode === 'one' ? inLineWith(right(frame), frame) : right(frame);
    if (!isMany(one) && !isMany(other)) return operator(firstOf(one), firstOf(other), dates);
    return paired([one, other], (row, column) =>
      operator(pairedAt(one, row, column), pairedAt(other, row, column), dates),
    );
  };
}

function callingLambda(callee: Expression, given: Node[]): Expression {
  const values = given.map((node) => compile(node, 'all'));
  return (frame) => {
    const lambda = callee(frame);
    return typeof lambda === 'function' ? lambda(...values.map((value) => value(frame))) : BAD_VALUE;
  };
}

function call(written: string, given: Node[], mode: Mode): Expression {
  // A file marks the functions that came after Excel 2007.
  const name = written.replace(/^(_xl(fn|ws|udf)\.)+/i, '').toUpperCase();
  const [form, known] = [FORMS.get(name), FUNCTIONS.get(name)];
  if (form) return form(given, mode, compile);
  if (known) return calling(name, known, given, mode, compile);
  return callingLambda((frame) => named(written, undefined, frame)?.value ?? refusing(name)(frame), given);
}

/** `_xleta.SUM` is a function that is passed to another, such as BYROW. */
function passedFunction(name: string): Expression {
  return (frame) =>
    (...values: Value[]) => {
      const names = new Map(values.map((value, at) => [`_${at}`, value]));
      return call(name, [...names.keys()].map(nameNode), 'all')({ ...frame, names });
    };
}

const nameNode = (value: string): Node => ({ type: 'ReferenceIdentifier', kind: 'name', value });

function bare(node: AstExpression, mode: Mode, operators: Record<string, Operator>): Expression {
  switch (node.type) {
    case 'Literal':
      return () => node.value;
    case 'ErrorLiteral':
      return () => new CellError(node.value);
    case 'ReferenceIdentifier':
      if (node.value.startsWith('_xleta.')) return passedFunction(node.value.slice('_xleta.'.length));
      return reference(node.value) ?? refusing(node.value);
    case 'ArrayExpression': {
      const rows = node.elements.map((row) => row.map((element) => compile(element as Node, mode)));
      return (frame) =>
        new Values(rows.length, rows[0]?.length ?? 1, (row, column) => firstOf(rows[row]?.[column]?.(frame)));
    }
    case 'UnaryExpression': {
      const [operand] = node.arguments as Node[];
      if (node.operator === '#') return call('ANCHORARRAY', [operand], mode);
      if (node.operator === '@') return call('SINGLE', [operand], mode);
      const value = compile(operand, mode);
      if (node.operator === '+') return value;
      return node.operator === '-'
        ? operation(() => 0, value, OPERATORS['-'] as Operator, mode)
        : operation(value, () => 100, OPERATORS['/'] as Operator, mode);
    }
    case 'BinaryExpression': {
      const [left, right] = node.arguments.map((each) => compile(each as Node, mode)) as [Expression, Expression];
      const ofRanges = RANGE_OPERATORS[node.operator];
      if (ofRanges) return (frame) => ofRanges(left(frame), right(frame));
      return operation(left, right, operators[node.operator] as Operator, mode);
    }
    case 'LetExpression':
      return call('LET', [...node.declarations.flatMap(({ id, init }) => [nameNode(id.name), init]), node.body], mode);
    case 'LambdaExpression':
      return call('LAMBDA', [...node.params.map(({ name }) => nameNode(name)), node.body], mode);
    case 'CallExpression': {
      const callee = node.callee as Identifier | AstExpression;
      if (callee.type === 'Identifier') return call(callee.name, node.arguments, mode);
      return callingLambda(compile(callee, mode), node.arguments);
    }
  }
}

function compile(node: Node, mode: Mode, operators = OPERATORS): Expression {
  if (!node) return () => undefined;
  const expression = bare(node, mode, operators);
  return node.type === 'Literal' ? expression : (frame: Frame) => caught(() => expression(frame));
}

/** What is left of a reference whose sheet or cells were deleted: `Sheet1!#REF!` or `#REF!A1`. */
const BROKEN_REFERENCE = /"(?:[^"]|"")*"|((?:'(?:[^']|'')+'!|[\p{L}\p{N}_.]+!)?#REF!(?:#REF!|[$A-Z\d:]*))/gu;

/** The tokenizer takes the `[Jan]` of `Sales[Jan]:Sales[Mar]` for a workbook's name. */
function tokensOf(text: string): Token[] {
  const tokens: Token[] = [];
  for (const token of tokenize(text)) {
    const last = tokens.at(-1);
    if (last?.type === tokenTypes.REF_NAMED && token.type === tokenTypes.CONTEXT && token.value.endsWith(']'))
      tokens[tokens.length - 1] = { type: tokenTypes.REF_STRUCT, value: last.value + token.value };
    else tokens.push(token);
  }
  return tokens;
}

/** Whether one pair of brackets holds the whole formula. The parser leaves no trace of them. */
function isBracketed(tokens: Token[]): boolean {
  let depth = 0;
  return tokens.slice(0, -1).every(({ value }) => {
    depth += Number(value === '(') - Number(value === ')');
    return depth > 0;
  });
}

export function expressionOf(formula: string, mode: Mode): Expression {
  const text = formula.includes('#REF!')
    ? formula.replace(BROKEN_REFERENCE, (whole, broken) => (broken ? '#REF!' : whole))
    : formula;
  try {
    const tokens = tokensOf(text);
    const operators = isBracketed(tokens) ? OPERATORS : LAST_OPERATORS;
    return compile(parse(tokens), mode, operators);
  } catch {
    return refusing(`the spelling =${formula.length > 60 ? `${formula.slice(0, 60)}…` : formula}`);
  }
}
