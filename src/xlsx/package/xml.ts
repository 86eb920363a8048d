import { DOMParser, type Document, type Element, onErrorStopParsing, XMLSerializer } from '@xmldom/xmldom';
import { messageOf } from '../../model/problems';
import { Damaged, TooLarge } from './zip';

export type { Element };

export const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';

/** Each node of a tree takes most of a kilobyte, and the parser's time grows with the square of the depth. */
const [MOST_NODES, DEEPEST] = [1_000_000, 200];

function refuseLargeTree(text: string, part: string): void {
  let [nodes, depth] = [0, 0];
  for (const [mark] of text.matchAll(/<[/!?]?|\/>|=\s*["']/g)) {
    if (mark === '</' || mark === '/>') depth = Math.max(0, depth - 1);
    else if (++nodes > MOST_NODES) throw new TooLarge(`${part} has more than a million elements and attributes`);
    if (mark === '<' && ++depth > DEEPEST) throw new TooLarge(`${part} nests more than ${DEEPEST} elements`);
  }
}

export function parseXml(text: string, part: string): Element {
  refuseLargeTree(text, part);
  try {
    // XML 1.0 leaves U+0085 and U+2028 alone, and so must a name or a formula that holds one.
    const parser = new DOMParser({
      onError: onErrorStopParsing,
      locator: false,
      normalizeLineEndings: (xml) => xml.replace(/\r\n?/g, '\n'),
    });
    return parser.parseFromString(text, 'text/xml').documentElement as Element;
  } catch (error) {
    throw new Damaged(`${part}: ${messageOf(error).split('\n')[0]}`);
  }
}

export const serialize = (root: Element): string => DECLARATION + new XMLSerializer().serializeToString(root);

export const children = (parent: Element | undefined, name?: string): Element[] =>
  [...(parent?.childNodes ?? [])].filter(
    (node): node is Element => node.nodeType === node.ELEMENT_NODE && (name === undefined || node.localName === name),
  );

export const child = (parent: Element | undefined, name: string): Element | undefined => children(parent, name)[0];

export const descendants = (root: Element, name: string): Element[] => [...root.getElementsByTagNameNS('*', name)];

/** An item of a list may come in several versions, of which the last is the one for every program. */
export const plainVersion = (item: Element): Element =>
  item.localName === 'AlternateContent' ? (children(children(item).at(-1))[0] ?? item) : item;

export const attribute = (element: Element | undefined, name: string): string => element?.getAttribute(name) ?? '';

/** 0 if the attribute is missing. */
export const numberOf = (element: Element | undefined, name: string): number => Number(attribute(element, name));

export const highest = (elements: Element[], name: string): number =>
  elements.reduce((most, element) => Math.max(most, numberOf(element, name)), 0);

export const isOn = (element: Element | undefined, name: string): boolean =>
  ['1', 'true'].includes(attribute(element, name));

export function setAttributes(element: Element, attributes: Record<string, string | number>): Element {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/** A new element with the namespace and prefix of `relative`, which is not yet placed anywhere. */
export function create(relative: Element, name: string, attributes: Record<string, string | number> = {}): Element {
  const qualified = relative.prefix ? `${relative.prefix}:${name}` : name;
  return setAttributes(
    (relative.ownerDocument as Document).createElementNS(relative.namespaceURI, qualified),
    attributes,
  );
}

export function append(parent: Element, name: string, attributes?: Record<string, string | number>): Element {
  return parent.appendChild(create(parent, name, attributes)) as Element;
}

/** The child of that name; if there is none, it is made before the first of `followers`, as the schema orders them. */
export function ensure(parent: Element, name: string, followers: string[]): Element {
  const next = children(parent).find((element) => followers.includes(element.localName ?? ''));
  return child(parent, name) ?? (parent.insertBefore(create(parent, name), next ?? null) as Element);
}

export function remove(...elements: (Element | undefined)[]): void {
  for (const element of elements) element?.parentNode?.removeChild(element);
}

export const recount = (list: Element): Element => setAttributes(list, { count: children(list).length });

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

/** The text that a piece of XML character data stands for. */
export const decodeXml = (xml: string): string =>
  xml
    .replace(/\r\n?/g, '\n')
    .replace(/<!\[CDATA\[(.*?)\]\]>|&(?:#x([\da-fA-F]{1,6})|#(\d{1,7})|(\w+));/gs, (whole, raw, hex, decimal, name) => {
      if (raw !== undefined || name) return raw ?? ENTITIES[name] ?? whole;
      return String.fromCodePoint(Math.min(0x10ffff, hex ? Number.parseInt(hex, 16) : Number(decimal)));
    });

export const encodeXml = (text: string): string =>
  text.replace(
    /[&<>"\r\n]/g,
    (character) =>
      ({ '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' })[character] ?? `&#${character.charCodeAt(0)};`,
  );
