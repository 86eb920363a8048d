import type { Page } from 'playwright-core';
import { onTestFinished } from 'vitest';
import { type Area, areaText, cellName, parseRange, WHOLE_SHEET } from '../../../src/model/address';
import { Batch } from './batch';
import type { Book } from './book';
import { defineExternal, serveOfficeJs } from './bridge';
import { bookFromFile, bookFromSheets } from './load';
import { Objects } from './objects';
import { mapArea, type Sheet, type Value } from './sheet';

export { OFFICE_JS, serveOfficeJs } from './bridge';

/** What Excel on the web takes and gives at once. */
export const PAYLOAD_LIMIT = 5_000_000;

const METHOD = { fileProperties: 86, batch: 93 };
const STATUS = { success: 0, unsupported: 5000, inCellEdit: 5004, requestTooLarge: 5103, replyTooLarge: 5104 };
const WAITS_FOR_CELL_EDIT = 64;
const EVENT_CATEGORY = 65_536;

export interface Options {
  /** The file's path or https address; empty if it was never saved. */
  url?: string;
  isDark?: boolean;
  /** It has ExcelApi 1.18, rather than the 1.14 that the manifest asks for. */
  showsNotes?: boolean;
}

/**
 * An Excel for Microsoft's own office.js to talk to. It knows only what the pane uses, and of formulas only arithmetic.
 * Make it inside a test: asking it for anything else fails that test.
 */
export class StandInExcel {
  /** Change it for Save As. */
  url: string;
  /** The bytes of the largest request or reply, refused ones included. */
  largestPayload = 0;
  /** Called with each batch's JSON before it runs, for a test that must act in the middle of something. */
  beforeBatch: ((request: string) => unknown) | undefined;
  private readonly references = new Map<string, unknown>();
  private readonly defects: Error[] = [];
  private page: Page | undefined;
  private cellEdit: { ended: Promise<void>; end(): void } | undefined;

  private constructor(
    readonly book: Book,
    private readonly options: Options,
  ) {
    this.url = options.url ?? '';
    onTestFinished(() => {
      if (this.defects.length > 0) throw this.defects[0];
    });
  }

  static async fromFile(path: string, options: Options = {}): Promise<StandInExcel> {
    return new StandInExcel(await bookFromFile(path), { url: path, ...options });
  }

  static fromSheets(sheets: Record<string, object[]> = { Sheet1: [] }, options: Options = {}): StandInExcel {
    return new StandInExcel(bookFromSheets(sheets), options);
  }

  /** Call it before `page.goto`. */
  async attach(page: Page): Promise<void> {
    this.page = page;
    await serveOfficeJs(page);
    await page.exposeFunction('standInExecute', (id: number, body: string, flags: number) =>
      this.execute(id, body, flags),
    );
    await page.addInitScript(defineExternal, { ...this.options, url: this.url });
  }

  sheet(name: string): Sheet {
    const sheet = this.book.findSheet(name);
    if (!sheet) throw new Error(`the workbook has no sheet ${name}`);
    return sheet;
  }

  get sheetNames(): string[] {
    return this.book.sheets.map(({ name }) => name);
  }

  /** The values from A1 on, with null for a blank. */
  cells(name: string): (Value | null)[][] {
    const sheet = this.sheet(name);
    const used = sheet.usedArea(WHOLE_SHEET, true);
    const valueAt = (row: number, column: number) =>
      sheet.isFilled(row, column) ? (this.book.shown(sheet, row, column).value ?? null) : null;
    return used ? mapArea({ ...used, top: 1, left: 1 }, valueAt) : [];
  }

  /** One cell's value, formula, number format and look. */
  cell(name: string): Record<string, unknown> {
    const [sheet, { top, left }] = this.place(name);
    const { value } = this.book.shown(sheet, top, left);
    return {
      value,
      formula: sheet.at(top, left)?.formula,
      format: sheet.formatAt(top, left),
      ...sheet.lookAt(top, left),
    };
  }

  get tables(): { name: string; range: string; columns: string[] }[] {
    return this.book.tables.map((table) => ({
      name: table.name,
      range: `${table.sheet.name}!${areaText(table.area)}`,
      columns: this.book.columnsOf(table),
    }));
  }

  /** The active cell, as in `Steps!E7`. */
  get selection(): string | undefined {
    const { selected } = this.book;
    return selected && cellName(selected.sheet.name, selected.area.top, selected.area.left);
  }

  /** Enters a value as a user would, so Excel converts it unless the cell is Text. */
  type(cell: string, value: Value): Promise<void> {
    this.book.enter(...this.place(cell), () => value);
    return this.sendEvents();
  }

  select(range: string): Promise<void> {
    this.book.select(...this.place(range));
    return this.sendEvents();
  }

  addSheet(name: string): Promise<void> {
    this.book.addSheet(name);
    return this.sendEvents();
  }

  removeSheet(name: string): Promise<void> {
    this.book.removeSheet(this.sheet(name));
    return this.sendEvents();
  }

  /** Makes a table of cells that are there, as Ctrl+T does. */
  addTable(name: string, range: string): void {
    this.book.addTable(...this.place(range), name);
  }

  protect(sheet: string, isProtected = true): void {
    this.sheet(sheet).isProtected = isProtected;
  }

  protectStructure(isProtected = true): void {
    this.book.isLocked = isProtected;
  }

  beginCellEdit(): void {
    let end = () => {};
    const ended = new Promise<void>((resolve) => {
      end = resolve;
    });
    this.cellEdit ??= { ended, end };
  }

  endCellEdit(): void {
    this.cellEdit?.end();
    this.cellEdit = undefined;
  }

  private place(text: string): [Sheet, Area] {
    const range = parseRange(text);
    if (!range) throw new Error(`${text} is not a range`);
    return [this.sheet(range.sheet), range.area];
  }

  private isTooLarge(payload: string): boolean {
    const bytes = Buffer.byteLength(payload);
    this.largestPayload = Math.max(this.largestPayload, bytes);
    return bytes > PAYLOAD_LIMIT;
  }

  private async execute(method: number, body: string, flags: number): Promise<unknown[]> {
    if (method === METHOD.fileProperties) return [STATUS.success, [this.url]];
    if (method !== METHOD.batch) {
      this.defects.push(new Error(`the stand-in for Excel has no method ${method}`));
      return [STATUS.unsupported];
    }
    await this.beforeBatch?.(body);
    if (this.cellEdit && !(flags & WAITS_FOR_CELL_EDIT)) return [STATUS.inCellEdit];
    await this.cellEdit?.ended;
    if (this.isTooLarge(body)) return [STATUS.requestTooLarge];
    const batch = new Batch(JSON.parse(body), new Objects(this.book).workbook(), this.references);
    const reply = JSON.stringify(batch.run((error) => this.defects.push(error)));
    // The page may be closed by the time that they are sent.
    setImmediate(() => this.sendEvents().catch(() => {}));
    return this.isTooLarge(reply) ? [STATUS.replyTooLarge] : [STATUS.success, 200, [], reply];
  }

  private async sendEvents(): Promise<void> {
    const entries = this.book.events
      .splice(0)
      .map(({ type, details }) => [EVENT_CATEGORY, type, 'Workbook', JSON.stringify(details), '', false]);
    if (entries.length > 0) await this.page?.evaluate((list) => globalThis.standInRaise?.(list), entries);
  }
}
