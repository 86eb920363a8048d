import * as z from 'zod/mini';
import { HTTP_METHODS, parseAuth, parsePaging, parseWebAddress } from '../http';
import { parseCount } from '../keywords';
import { Fault } from '../problems';
import type { Body } from '../tokens/body';
import type { Mailbox, Message } from '../tokens/mail';
import type { Pairs } from '../tokens/pairs';
import { choice, declareStep, filled, parsed, setting } from './declare';
import { connectionTo, fileSettings, pathToRecords, readingSettings, wordOf } from './shared-settings';

const mailboxes = (label: string, help: string) =>
  setting(z.optional(filled<Mailbox[]>()), { label, help, place: 'mailboxes' });

function atLeastOne(given: Mailbox[]): Mailbox[] {
  if (given.length > 0) return given;
  throw new Fault('there is no address to send to. Fill it in, or skip such rows with an if.');
}

const optionalRows = (help: string) => setting(z.optional(z.string()), { label: 'Rows', help, place: 'rows' });

export const USUAL_MOST_PAGES = 1000;

/** The step types that talk to other programs. */
export const SERVICE_STEP_TYPES = {
  http: declareStep(
    {
      help: 'Calls a web API, page by page, or posts to a webhook.',
      reaches: 'web',
      effect(settings) {
        const method = wordOf(settings, 'method', settings.has('body') ? 'post' : 'get');
        if (method === 'get' || method === 'head') return undefined;
        return method === 'put' || method === 'delete' ? 'repeatable' : 'unrepeatable';
      },
      review({ method }, isGiven) {
        if ((method === 'GET' || method === 'HEAD') && isGiven('body'))
          throw new Fault(`a ${method} request has no body. Use POST, or put the values in the URL.`, {
            setting: 'body',
          });
      },
    },
    {
      from: setting(parsed(parseWebAddress), { label: 'URL', help: 'Values in it are encoded.', place: 'url' }),
      method: choice(HTTP_METHODS, { label: 'Method', help: 'Blank is GET, or POST if there is a body.' }),
      headers: setting(z.optional(filled<Pairs>()), {
        label: 'Headers',
        help: '`Name: value`, one on each line, or a block of variables.',
        place: 'headers',
      }),
      body: setting(z.optional(filled<Body>()), {
        label: 'Body',
        help: 'JSON, a form such as `a=1&b=2`, XML or text. Values in it are escaped.',
        place: 'body',
      }),
      auth: setting(z.optional(parsed(parseAuth)), {
        label: 'Sign-in',
        help: 'A block of variables whose `type` is `basic`, `bearer` or `oauth2`.',
        place: 'value',
      }),
      path: pathToRecords,
      next: setting(z.optional(parsed(parsePaging)), {
        label: 'Next page',
        help: '`link`, `url FIELD`, `cursor FIELD PARAM`, `page PARAM` or `offset PARAM`.',
      }),
      max_pages: setting(z.optional(parsed(parseCount)), {
        label: 'Most pages',
        help: `The step fails if there are more. Blank is ${USUAL_MOST_PAGES}.`,
      }),
      ...fileSettings,
      format: choice(['json', 'jsonl', 'csv', 'tsv', 'parquet', 'xlsx', 'text'], {
        label: 'Format',
        help: 'Blank goes by what the server says, or by the extension.',
      }),
      ...readingSettings,
    },
  ),

  email: declareStep(
    { help: 'Sends an e-mail, or saves it as a draft.', effect: () => 'unrepeatable' },
    {
      to: setting(parsed(atLeastOne), { label: 'To', help: 'Addresses, parted by commas.', place: 'mailboxes' }),
      cc: mailboxes('Cc', 'Addresses that get a copy.'),
      bcc: mailboxes('Bcc', 'Addresses that get a copy, unseen by the others.'),
      sender: mailboxes('Sender', "Blank is the connection's `sender`, or else its user."),
      subject: setting(z.optional(z.string()), { label: 'Subject', help: 'Text, which may hold tokens.' }),
      code: setting(z.optional(filled<Message>()), {
        label: 'Message',
        help: 'Text, or HTML. Values in it are always text.',
        place: 'message',
      }),
      from: optionalRows('A result to show as a table below the message, as `${step_NAME}`.'),
      attach: setting(z.optional(filled<string[]>()), {
        label: 'Attachments',
        help: 'Paths or patterns, parted by commas.',
        place: 'paths',
        file: 'reads',
      }),
      connection: setting(connectionTo('smtp', 'drafts'), {
        label: 'Connection',
        help: '`smtp://…`, a block of variables, or a folder that receives `.eml` drafts.',
        place: 'connection',
      }),
    },
  ),

  command: declareStep(
    {
      help: 'Runs a program, such as a Python or R script. Rows go in and out as CSV.',
      effect: () => 'unrepeatable',
      anyFile: 'writes',
      readsAllVariables: true,
    },
    {
      code: setting(filled<string[]>(), {
        label: 'Command',
        help: 'The program and its arguments. There is no shell, and a value is always one argument.',
        place: 'command',
      }),
      from: optionalRows('A result for its standard input, as `${step_NAME}`.'),
      env: setting(z.optional(filled<Pairs>()), {
        label: 'Environment',
        help: "What it gets besides the job's variables, as in `DB_PASSWORD, REGION={!row.region}`.",
        place: 'environment',
      }),
      ...fileSettings,
      format: choice(['csv', 'tsv', 'json', 'jsonl', 'text'], {
        label: 'Format',
        help: 'Of what it prints. Blank is `csv`; `text` is any output, as one value.',
      }),
      ...readingSettings,
    },
  ),
};
