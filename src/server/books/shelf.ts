import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import type { Store } from '../../store/store';
import type { PaneFinder } from '../live/through-panes';
import { Refusal } from '../refusal';
import { type Book, FileBook } from './book';
import { LiveBook } from './live-book';

const FORGET_AFTER_MS = 60_000;

/** The workbooks that the companion has now. */
export class Shelf {
  private readonly books = new Map<string, Book>();

  constructor(private readonly store: Store) {}

  readonly paneOf: PaneFinder = (path) => this.connected().find((book) => book.info().path === path)?.line;

  /** A pane chooses its own id, so that it can carry on with a companion that has been restarted. */
  async attach(id: string, location: string): Promise<Book> {
    if (!this.books.has(id)) this.books.set(id, new LiveBook(id, this.store, this.paneOf));
    const book = live(this.books.get(id) as Book);
    await book.moveTo(location);
    this.announcePanes();
    return book;
  }

  /** Tells other processes which files to leave alone. */
  announcePanes(): void {
    this.store.panes.announce(this.connected().flatMap((book) => book.info().path ?? []));
  }

  /** Tells those who follow a workbook that one of its runs has news. */
  notify(path: string): void {
    for (const book of this.books.values()) if (book.file.path === path) book.news.emit('news');
  }

  /** A served file stays until the companion ends, so that turning its schedules off does not take its page away. */
  list(): Book[] {
    for (const { path } of this.store.served.list()) {
      const id = createHash('sha256').update(path).digest('hex').slice(0, 12);
      if (!this.books.has(id))
        this.books.set(id, new FileBook(id, this.store, this.paneOf, { path, label: basename(path) }));
    }
    for (const book of this.books.values())
      if (book instanceof LiveBook && book.line.silentFor > FORGET_AFTER_MS) this.books.delete(book.id);
    return [...this.books.values()];
  }

  /** By its id, or by its file's name if no other file has that. Of a file that is also open in Excel, the name means the open one. */
  find(key: string): Book {
    const named = this.books.has(key) ? [] : this.list().filter(({ file }) => file.label === key);
    const isOneFile = new Set(named.map(({ file }) => file.path)).size === 1;
    const open = this.connected().find((book) => named.includes(book));
    const book =
      this.books.get(key) ??
      (isOneFile ? (open ?? named.find((each) => each instanceof FileBook) ?? named[0]) : undefined);
    if (book) return book;
    const why = named.length > 1 ? `several workbooks are called ${key}` : `there is no workbook ${key}`;
    throw new Refusal(404, `${why}. GET /api/workbooks lists them, with their ids.`);
  }

  connected(): LiveBook[] {
    return [...this.books.values()].flatMap((book) => (book instanceof LiveBook && book.line.connection ? book : []));
  }
}

export function live(book: Book): LiveBook {
  if (book instanceof LiveBook) return book;
  throw new Refusal(409, `${book.file.label} was given to serve, and this call is for a workbook in Excel.`);
}
