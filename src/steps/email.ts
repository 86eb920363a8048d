import { hash } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { compose, type Letter, Smtp } from '../connectors/mail';
import { withFile } from '../files/errors';
import { type LocalFile, localFile } from '../files/find';
import { replaceFile } from '../files/replace';
import { unquote } from '../model/keywords';
import { Fault, listOf } from '../model/problems';
import type { SettingsOf } from '../model/step-types';
import { renderMailboxes } from '../model/tokens/mail';
import type { JsonRows } from '../tables/result';
import { about, type RunStep, type StepContext } from './context';
import { tableMessage } from './email-table';
import { filesToRead } from './files-to-read';

type Settings = SettingsOf<'email'>;

const MOST_ATTACHED_MB = 100;

async function attachmentsOf(paths: string[], context: StepContext): Promise<Letter['attachments']> {
  const files: LocalFile[] = [];
  for (const path of paths) files.push(...(await filesToRead(unquote(path), context)));
  const attachments: Letter['attachments'] = [];
  let bytes = 0;
  for (const { path, label } of files) {
    bytes += (await stat(path)).size;
    if (bytes > MOST_ATTACHED_MB << 20)
      throw new Fault(`with ${label}, the attachments are over ${MOST_ATTACHED_MB} MB. Send a link to it instead.`);
    attachments.push({ filename: basename(label), content: await withFile('read', label, () => readFile(path)) });
  }
  return attachments;
}

function senderOf({ sender, connection }: Settings): Letter['from'] {
  const usual = connection.sender ?? (connection.user?.includes('@') ? connection.user : '');
  const [first, another] = sender ?? renderMailboxes([usual], () => null);
  if (another || (!first && connection.type === 'smtp'))
    throw new Fault('the mail needs one sender. Set sender to its address.', { setting: 'sender' });
  return first;
}

async function letterOf(settings: Settings, context: StepContext): Promise<Letter> {
  const { to, cc = [], bcc = [], subject = '', code, from, attach = [] } = settings;
  const table = from === undefined ? undefined : await tableMessage(context.tables, await context.result(from));
  return {
    ...{ from: senderOf(settings), to, cc, bcc, subject: subject.replace(/\s+/g, ' ') },
    text: [code?.text, table?.text].filter(Boolean).join('\n\n'),
    html: `<div style="font-family:Aptos,Calibri,Arial,sans-serif">${code?.html ?? ''}${table?.html ?? ''}</div>`,
    attachments: await about('attach', () => attachmentsOf(attach, context)),
  };
}

/** Each mail has a name of its own, and keeps that if its step is tried again. */
function draftFile(folder: string, letter: Letter, context: StepContext): LocalFile {
  const title = `${letter.to[0]?.address} ${letter.subject}`.replace(/[^\p{L}\p{N}@._ -]+/gu, '_');
  const mark = hash('sha1', context.occasion).slice(0, 8);
  const day = context.connections.site.clock.toISODate();
  return localFile(join(folder, `${day} ${[...title].slice(0, 60).join('').trim()} ${mark}.eml`), context.folder);
}

/** Its result says what went where. */
export const email: RunStep<'email', JsonRows> = async (settings, context) => {
  const { connection } = settings;
  const { connections, tables, dryRun, irrevocably, log } = context;
  const letter = await letterOf(settings, context);
  const { subject } = letter;
  const addresses = [...letter.to, ...letter.cc, ...letter.bcc].map(({ address }) => address);
  const draft = connection.folder === undefined ? undefined : draftFile(connection.folder, letter, context);
  const message = await compose(letter, draft !== undefined);
  let rejected: string[] = [];
  if (draft && !dryRun) await replaceFile(draft, [message.bytes], tables.signal);
  else if (!dryRun) {
    const make = () => new Smtp(connection, connections.site);
    rejected = await connections.lend(connection, make, tables.signal, (smtp) => irrevocably(() => smtp.send(message)));
  }
  if (rejected.length > 0)
    log('warning', `the server took the mail, but not for ${listOf(rejected, 'and')}. Check the address.`);
  const whom = listOf(
    addresses.filter((address) => !rejected.includes(address)),
    'and',
  );
  const verb = draft ? (dryRun ? 'would draft' : 'drafted') : dryRun ? 'would send' : 'sent';
  log('info', `${verb} "${subject}" to ${whom}${draft && !dryRun ? `, as ${draft.label}` : ''}.`);
  const row = { to: addresses.join(', '), subject, rejected: rejected.join(', ') || null, draft: draft?.label ?? null };
  return { json: JSON.stringify([{ ...row, subject: context.mask(subject) }]), rowCount: 1 };
};
