import { randomBytes } from 'node:crypto';
import pLimit from 'p-limit';
import { fileFault } from '../../files/errors';
import type { Step } from '../../model/definitions';
import { messageOf } from '../../model/problems';
import type { Entry, Progress } from '../../store/progress';
import { type FileRows, Result } from '../../tables/result';
import type { Tables } from '../../tables/tables';
import type { Reporter } from './reporter';

export interface Note extends Omit<Entry, 'key' | 'name' | 'result'> {
  step: Step;
  result?: Result;
  /** Rounds whose own entries this one makes needless. */
  forget?: string[];
  appends?: number;
}

/** How far a loop has got. Tables that it makes for this are dropped once they are stored. */
export type Checkpoint = (tables: Tables) => Promise<Note[]>;

/**
 * Stores what a run has done, so that another can carry on from there. Outside loops that happens in the background.
 * Inside them it happens only around an effect and after a failure, so that quick rounds stay quick.
 */
export class Journal {
  /** Storing reads tables, so whatever changes or drops those takes turns with it. */
  readonly inTurn = pLimit(1);
  readonly loops = new Set<Checkpoint>();
  private readonly notes = new Map<string, Note[]>();
  private readonly inherited = new Map<string, Entry>();
  private readonly storedRounds = new Set<string>();
  private readonly files = new WeakMap<Result, FileRows>();
  /** A run that has waited goes on in the same folder, with another journal. */
  private readonly filePrefix = `r${randomBytes(3).toString('hex')}-`;
  private fileCount = 0;

  constructor(
    private readonly progress: Progress,
    private readonly reporter: Reporter,
    private readonly tables: Tables,
    /** What an earlier run finished, and this one need not repeat. */
    private readonly entries: Entry[],
  ) {
    for (const entry of entries) this.inherited.set(entry.round + entry.key, entry);
    this.markStored(entries);
  }

  earlier(round: string, step: Step): Entry | undefined {
    return this.inherited.size > 0 ? this.inherited.get(round + step.key) : undefined;
  }

  /** In the order of their rounds. */
  earlierParts(prefix: string): Entry[] {
    return this.entries.filter(({ state, round }) => state === 'part' && round.startsWith(prefix));
  }

  resultOf({ result: file }: Entry, tables: Tables): Result | undefined {
    if (!file) return undefined;
    const result = new Result({ ...file, path: this.progress.locate(file.path) }, tables);
    this.files.set(result, file);
    return result;
  }

  note(note: Note): void {
    const others = this.notes.get(note.round);
    if (others) others.push(note);
    else this.notes.set(note.round, [note]);
    if (note.round === '' && !others) void this.flush();
  }

  /** Drops the notes of a finished round. Tells whether the store holds any of them. */
  closeRound(round: string): boolean {
    this.notes.delete(round);
    return this.storedRounds.delete(round);
  }

  /** Stores all that has been noted. A failure is left with the reporter, and nothing is stored after it. */
  flush(): Promise<void> {
    return this.inTurn(async () => {
      if (this.reporter.failure) return;
      const tables = this.tables.apart();
      const notes = [...this.notes.values()].flat();
      this.notes.clear();
      for (const checkpoint of [...this.loops]) notes.push(...(await checkpoint(tables)));
      if (notes.length === 0) return;
      const entries: Entry[] = [];
      for (const { step, result, forget: _, appends: __, ...rest } of notes)
        entries.push({
          ...rest,
          key: step.key,
          name: step.name,
          result: result && (await this.keep(result, rest.round, step)),
        });
      const appends = notes.reduce((total, note) => total + (note.appends ?? 0), 0);
      this.progress.write(this.reporter.run.id, {
        entries,
        appends,
        isDurable: notes.some(({ landing, isInDoubt }) => landing || isInDoubt),
        forget: notes.flatMap(({ forget }) => forget ?? []),
      });
      this.markStored(entries);
      await tables.discard();
    }).catch((error) => {
      this.reporter.failure ??= fileFault(error, 'write', 'the history');
    });
  }

  private markStored(entries: Entry[]): void {
    for (const { round, state } of entries) if (round !== '' && state !== 'part') this.storedRounds.add(round);
  }

  private async keep(result: Result, round: string, step: Step): Promise<FileRows> {
    const known = this.files.get(result);
    if (known) return known;
    const { progress, reporter } = this;
    const file = { path: `${reporter.run.id}/missing`, rowCount: result.rowCount, columns: result.columns };
    this.files.set(result, file);
    try {
      const stem = `${progress.folder(reporter.run.id, round)}${this.filePrefix}${++this.fileCount}`;
      file.path = stem + (await result.save(progress.locate(stem)));
    } catch (error) {
      reporter.log('warning', step.name, `the result was not kept: ${messageOf(fileFault(error, 'write', 'it'))}`);
    }
    return file;
  }
}
