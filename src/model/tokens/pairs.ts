import { splitList } from '../keywords';
import { Fault } from '../problems';
import { isSecretName } from '../secrets';
import { textOf } from '../value';
import { type Lookup, renderText } from './render';
import { onlyToken, scanText, type Template, type Token, tokensIn } from './token';

export type Pairs = Map<string, string>;

interface ScannedPairs {
  tokens: Token[];
  /** The secrets that are typed out, rather than named by a token. */
  typedSecrets: string[];
  render(lookup: Lookup): Pairs;
}

function scanned(written: [name: string, value: string][]): ScannedPairs {
  const pairs = written.map(([name, value]): [string, Template] => [name, scanText(value)]);
  return {
    tokens: pairs.flatMap(([, template]) => tokensIn(template)),
    typedSecrets: written.flatMap(([name, value]) => (isSecretName(name) && !/\{!|\$\{/.test(value) ? value : [])),
    render: (lookup) => new Map(pairs.map(([name, template]) => [name, renderText(template, lookup)])),
  };
}

const HEADERS_WAY_OUT = 'Write each as Name: value on a line of its own, or name a block, as in {!global.headers}.';

function headerLines(text: string): [string, string][] {
  if (!/^\{\s*"/.test(text))
    return text.split(/[\r\n]\s*/).map((line) => {
      const [, name, value] = /^([\w-]+)\s*:\s*(\S.*|)$/.exec(line.trimEnd()) ?? [];
      if (name === undefined || value === undefined) throw new Fault(`a line is not a header. ${HEADERS_WAY_OUT}`);
      return [name, value];
    });
  try {
    return Object.entries(JSON.parse(text)).map(([name, value]) => [name, String(value)]);
  } catch {
    throw new Fault(`the headers are not valid JSON. ${HEADERS_WAY_OUT}`);
  }
}

/** Lines of `Name: value`, a JSON object, or a token for a block. */
export function scanHeaders(text: string): ScannedPairs {
  const token = onlyToken(scanText(text));
  if (!token) return scanned(headerLines(text));
  const render = (lookup: Lookup): Pairs => {
    const value = lookup(token);
    if (value?.type === 'block') return new Map([...value.entries].map(([name, entry]) => [name, textOf(entry)]));
    if (value?.type !== 'list' && !value?.fromData) return new Map(value ? headerLines(value.text) : []);
    throw new Fault(`${token.text} is not a block. ${HEADERS_WAY_OUT}`);
  };
  return { tokens: [token], typedSecrets: [], render };
}

/** A list of `NAME=value`, where `NAME` alone passes that environment value on. */
export const scanEnvironment = (text: string): ScannedPairs =>
  scanned(
    splitList(text).map((item) => {
      const [, name, value = `{!env.${name}}`] = /^([\p{L}\p{N}_]+)(?:\s*=\s*(\S.*|))?$/u.exec(item) ?? [];
      if (name === undefined)
        throw new Fault('an item is not a name. Write them as DB_PASSWORD, REGION={!row.region}.');
      return [name, value];
    }),
  );
