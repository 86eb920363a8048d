import { unquote } from '../keywords';
import { Fault } from '../problems';
import { scalarsOf, textOf } from '../value';
import { escapeMarkup } from './body';
import { type Lookup, renderText, skeletonOf, splitItems, splitTemplate } from './render';
import { onlyToken, type Template } from './token';

export interface Mailbox {
  name: string;
  address: string;
}

const ADDRESS = /^[^\s\p{C}@<>()[\],;:"\\]+@[^\s\p{C}@<>()[\],;:"\\]+$/u;

const nameAndAddress = (text: string): string[] => {
  const [, name = '', address = text] = /^(.*)<([^<>]*)>$/s.exec(text) ?? [];
  return [unquote(name.trimEnd()), address];
};

function mailbox([name = '', written = '']: string[]): Mailbox {
  const address = written.trim().replace(/^mailto:/i, '');
  if (ADDRESS.test(address)) return { name: name.replace(/\s+/g, ' '), address };
  throw new Fault(
    `${JSON.stringify(address)} is not an e-mail address. Write ana@example.com, or Ana <ana@example.com>.`,
  );
}

/** Only a token that stands alone may give several, so a comma in someone's name adds no recipient. */
export const renderMailboxes = (template: Template, lookup: Lookup): Mailbox[] =>
  splitTemplate(template, splitItems).flatMap((item) => {
    const token = onlyToken(item);
    if (!token) return mailbox(splitTemplate(item, nameAndAddress).map((part) => renderText(part, lookup)));
    return scalarsOf(lookup(token)).flatMap(({ text }) => splitItems(text).map(nameAndAddress).map(mailbox));
  });

export interface Message {
  text: string;
  html: string;
}

const TAG = /<\/?(a|b|br|div|em|h[1-6]|hr|html|i|img|li|p|span|strong|table|u|ul)\b[^<>]*>/i;

const IN_QUERY = /\b(href|src)=["'][^"'?]*\?[^"']*$/i;

export const textAsHtml = (text: string): string => escapeMarkup(text).replace(/\r?\n/g, '<br>\n');

/** A message is HTML if its author typed a tag. Values are always text. */
export function renderMessage(template: Template, lookup: Lookup): Message {
  if (!TAG.test(skeletonOf(template))) {
    const text = renderText(template, lookup);
    return { text, html: textAsHtml(text) };
  }
  const withoutTags = (skeleton: string) => [
    skeleton.replace(/<[^<>]*>/g, (tag) =>
      /^<(br|\/(p|div|h\d|li|tr))\b/i.test(tag) ? '\n' : tag.replace(/[^\0]/g, ''),
    ),
  ];
  return {
    text: renderText(splitTemplate(template, withoutTags).flat(), lookup),
    html: template
      .map((part, at) => {
        if (typeof part === 'string') return part;
        const text = textOf(lookup(part));
        return textAsHtml(IN_QUERY.test(skeletonOf(template.slice(0, at))) ? encodeURIComponent(text) : text);
      })
      .join(''),
  };
}
