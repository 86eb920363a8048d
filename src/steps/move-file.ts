import { basename, extname } from 'node:path';
import { withFile } from '../files/errors';
import { isRemote } from '../files/find';
import { moveTo } from '../files/move';
import { Fault } from '../model/problems';
import type { SettingsOf } from '../model/step-types';
import type { JsonRows } from '../tables/result';
import { about, type RunStep, type StepContext } from './context';
import { type End, localEnd } from './move-ends';

const COLUMNS = ['from', 'to'].map((name) => ({ name, type: 'VARCHAR' }));

/** A pattern's target is always a folder, so that one matching file is treated as several are. */
async function isFolder(from: string, to: string, end: End<{ label: string }>): Promise<boolean> {
  if (/[*?]/.test(from) || /[/\\]$/.test(to)) return true;
  return (await end.isFolder()) ?? (extname(to) === '' && extname(from) !== '');
}

export interface Mover<File extends { label: string }> {
  from: End<File>;
  to: End<File>;
  move(source: File, target: File): Promise<void>;
}

async function moveAll<File extends { label: string }>(
  mover: Mover<File>,
  { from, to }: SettingsOf<'move_file'>,
  { tables, dryRun, log }: StepContext,
): Promise<JsonRows> {
  const { files, missed } = await mover.from.find();
  for (const { label } of missed)
    log('warning', `${label} is left for the next run: it arrived or changed after this run read its files.`);
  const moves = await about('to', () =>
    withFile('write', to, async () => {
      const intoFolder = await isFolder(from, to, mover.to);
      const targets = new Map<string, { source: File; target: File }>();
      for (const source of files.filter((file) => !missed.includes(file))) {
        const target = await mover.to.vacancy(intoFolder ? basename(source.label) : undefined);
        const rival = targets.get(target.label.toLowerCase())?.source;
        if (rival)
          throw new Fault(
            `${rival.label} and ${source.label} would both become ${target.label}. Move them in separate steps.`,
          );
        targets.set(target.label.toLowerCase(), { source, target });
      }
      return [...targets.values()];
    }),
  );
  for (const { source, target } of moves) {
    tables.signal.throwIfAborted();
    if (!dryRun) await about('to', () => mover.move(source, target));
    log('info', `${dryRun ? 'would move' : 'moved'} ${source.label} to ${target.label}.`);
  }
  const rows = moves.map(({ source, target }) => ({ from: source.label, to: target.label }));
  return { json: JSON.stringify(rows), rowCount: rows.length, columns: rows.length > 0 ? undefined : COLUMNS };
}

export const moveFile: RunStep<'move_file', JsonRows> = async (settings, context) => {
  if (isRemote(settings.from) || isRemote(settings.to))
    return moveAll((await import('./move-remote')).remoteMover(settings, context), settings, context);
  const [from, to] = [localEnd(settings.from, context), localEnd(settings.to, context)];
  return moveAll(
    { from, to, move: (source, target) => moveTo(source, target, context.exclusively) },
    settings,
    context,
  );
};
