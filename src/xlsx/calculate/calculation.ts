import { type Area, areaText, cellName, contains, MAX_COLUMNS, MAX_ROWS, overlaps } from '../../model/address';
import { cellArea } from '../../model/cells/blocks';
import { shifted } from '../../workbook/formula-syntax';
import type { Book } from '../book';
import type { Formula, FormulaIndex } from '../formulas/collect';
import { areaOf } from '../formulas/dependents';
import { expressionOf } from './expression';
import { type Expression, type Frame, inLineWith, type Mode, type World } from './frame';
import { type CalculationCall, type CellValue, cellKey, type Outcome, type Position } from './protocol';
import { RangeCache } from './range-cache';
import { Awaited, SheetValues } from './sheet-values';
import {
  BAD_VALUE,
  CellError,
  finite,
  firstOf,
  isMany,
  needsExcel,
  pairedAt,
  refuseExcess,
  type Single,
  Uncalculable,
  type Value,
} from './values';

/** A longer chain of formulas is taken in pieces, or the stack would overflow. */
const DEEPEST = 50;

/** Each round lets a change in one spill's size reach the spills that read it. */
const MOST_ROUNDS = 30;

const LONGEST_TEXT = 32_767;

/** Thrown for what must be done before the work in hand can be: a sheet to read, or a formula to work out. */
class Prerequisite {
  constructor(readonly needed: string | Task) {}
}

/** A formula whose stored value is not to be used. */
class Task extends Awaited {
  isStarted = false;
  /** Row by row. */
  result: CellValue[] | Uncalculable | undefined;
  /** The cells that it has turned out to need. */
  needs: Area;

  constructor(
    readonly formula: Formula,
    /** The cells that it is taken to fill in this round. */
    readonly area: Area,
    private readonly work: (task: Task) => void,
  ) {
    super();
    this.needs = area;
  }

  valueAt(row: number, column: number): Single {
    if (!this.result) this.work(this);
    const { result, area } = this;
    if (!Array.isArray(result)) throw result;
    return (result[(row - area.top) * (area.right - area.left + 1) + column - area.left] as Single) ?? null;
  }
}

function asStored(value: Single): CellValue {
  if (typeof value === 'number') return finite(value + 0);
  return typeof value === 'string' && value.length > LONGEST_TEXT ? BAD_VALUE : (value ?? 0);
}

function filling(value: Value, { top, left, bottom, right }: Area): CellValue[] {
  const [rows, columns] = [bottom - top + 1, right - left + 1];
  refuseExcess(rows, columns);
  return Array.from({ length: rows * columns }, (_, at) =>
    asStored(pairedAt(value, Math.floor(at / columns), at % columns)),
  );
}

/** Works out the formulas that are asked for, and of the stale ones only those that they turn out to read. */
export class Calculation implements World {
  readonly book: Book;
  readonly now: number;
  cache = new RangeCache();
  private readonly sheets = new Map<string, SheetValues>();
  private readonly tasks = new Map<Formula, Task>();
  /** The sizes that earlier rounds have found. */
  private readonly spills = new Map<Formula, Area>();
  /** A formula that is filled down is parsed once. */
  private readonly parsed = new Map<string, { expression: Expression; row: number }>();
  private depth = 0;

  constructor(
    private readonly index: FormulaIndex,
    private readonly call: CalculationCall,
  ) {
    this.book = index.book;
    this.now = call.now;
  }

  /** How far a formula spills is known only afterwards, so where that has changed, all is done again. */
  async outcomes(): Promise<Outcome[]> {
    const { wanted } = this.call;
    for (const { sheet } of wanted) if (!this.sheets.has(sheet)) await this.load(sheet);
    for (let round = 1; ; round++) {
      if (await this.settleSpills()) {
        const tasks = wanted.map((each) => this.taskAt(each));
        await this.finishAll(tasks);
        // The wanted formulas may have led to sheets with more spills.
        if (await this.settleSpills()) return tasks.map((task) => this.outcomeOf(task));
      }
      if (round === MOST_ROUNDS) return wanted.map(() => ({ failure: 'depends on arrays whose sizes do not settle' }));
      this.cache = new RangeCache();
      for (const sheet of this.sheets.values()) this.lay(sheet);
    }
  }

  sheet(name: string): SheetValues {
    const sheet = this.sheets.get(name);
    if (!sheet) throw new Prerequisite(name);
    return sheet;
  }

  spillOf(position: Position): Area | undefined {
    const formula = this.sheet(position.sheet).formulas.get(cellKey(position));
    return formula && (this.tasks.get(formula)?.area ?? areaOf(formula));
  }

  /** A name's relative references are written as from A1. */
  evaluateName(text: string, { sheet, row, column }: Frame): Value {
    const { expression } = this.parsed.getOrInsertComputed(`name ${text}`, () => ({
      expression: expressionOf(text, 'all'),
      row: 1,
    }));
    return expression({ world: this, sheet, row, column, down: row - 1, across: column - 1 });
  }

  private async load(name: string): Promise<void> {
    const sheet = await SheetValues.read(this.index, name);
    this.sheets.set(name, sheet);
    this.lay(sheet);
  }

  private lay(sheet: SheetValues): void {
    const formulas = [...(this.call.stale.get(sheet.name) ?? [])].flatMap((key) => sheet.formulas.get(key) ?? []);
    const work = (task: Task) => this.work(task);
    sheet.reset();
    for (const { spill } of formulas) if (spill) sheet.fill(spill, null);
    for (const formula of formulas) {
      const task = new Task(formula, this.spills.get(formula) ?? areaOf(formula), work);
      const { top, left, bottom, right } = task.area;
      refuseExcess(bottom - top + 1, right - left + 1);
      this.tasks.set(formula, task);
      sheet.fill(task.area, task);
    }
  }

  private taskAt(position: Position): Task {
    return this.tasks.get(this.sheet(position.sheet).formulas.get(cellKey(position)) as Formula) as Task;
  }

  /** Tells whether every spill has the size that it was taken to have. */
  private async settleSpills(): Promise<boolean> {
    await this.finishAll(this.tasks.values().filter(({ formula }) => formula.reach));
    const resized = [...this.tasks.values()].filter(({ area, needs }) => needs !== area);
    for (const { formula, needs } of resized) this.spills.set(formula, needs);
    return resized.length === 0;
  }

  private async finishAll(tasks: Iterable<Task>): Promise<void> {
    for (const task of tasks) {
      for (const waiting = [task]; waiting.length > 0;) {
        const next = waiting.at(-1) as Task;
        try {
          next.isStarted = false;
          if (!next.result) this.work(next);
          waiting.pop();
        } catch (error) {
          if (!(error instanceof Prerequisite)) throw error;
          next.isStarted = true;
          if (typeof error.needed === 'string') await this.load(error.needed);
          else waiting.push(error.needed);
        }
      }
    }
  }

  private work(task: Task): void {
    const { sheet, row, column } = task.formula;
    if (task.isStarted) throw new Uncalculable('is part of a circular reference', cellName(sheet, row, column));
    if (this.depth === DEEPEST) throw new Prerequisite(task);
    task.isStarted = true;
    this.depth++;
    try {
      task.result = this.evaluate(task);
    } catch (error) {
      const failure = error instanceof RangeError ? needsExcel('too deep a nesting or too long a text') : error;
      if (!(failure instanceof Uncalculable)) throw failure;
      task.result = failure.cell ? failure : new Uncalculable(failure.reason, cellName(sheet, row, column));
    } finally {
      task.isStarted = false;
      this.depth--;
    }
  }

  private evaluate(task: Task): CellValue[] {
    const { sheet, row, column, text, spill, reach, pivot } = task.formula;
    if (pivot) throw new Uncalculable('is a pivot table whose rows have changed, which only Excel can refresh');
    if (text === '') throw needsExcel('a what-if table');
    if (this.book.roundsAsShown) throw needsExcel('the workbook\'s "precision as displayed"');
    const mode: Mode = spill ? 'all' : 'one';
    const parsed = this.parsed.getOrInsertComputed(`${mode} ${shifted(text, -row, 0)}`, () => ({
      expression: expressionOf(text, mode),
      row,
    }));
    const frame = { world: this, sheet, row, column, down: row - parsed.row, across: 0 };
    const value = parsed.expression(frame);
    if (!spill) return [asStored(firstOf(inLineWith(value, frame)))];
    if (!reach) return filling(value, spill);
    const { rows = 1, columns = 1 } = isMany(value) ? value : {};
    const wanted = { top: row, left: column, bottom: row + rows - 1, right: column + columns - 1 };
    const hasRoom = !isMany(value) || this.hasRoom(task, wanted);
    const needs = hasRoom ? wanted : cellArea(row, column);
    if (areaText(needs) !== areaText(task.area)) task.needs = needs;
    return filling(hasRoom ? value : new CellError('#SPILL!'), task.area);
  }

  /** Of two spills that would cross, the one that asks first has the room. */
  private hasRoom(task: Task, area: Area): boolean {
    const sheet = this.sheet(task.formula.sheet);
    if (area.bottom > MAX_ROWS || area.right > MAX_COLUMNS) return false;
    if (sheet.obstacles.some((obstacle) => overlaps(obstacle, area))) return false;
    for (let column = area.left; column <= area.right; column++)
      for (let row = area.top; row <= Math.min(area.bottom, sheet.lastRow); row++)
        if (!contains(task.area, row, column) && sheet.content(row, column) !== null) return false;
    const claim = new Task(task.formula, area, () => {});
    claim.result = [];
    if (areaText(area) !== areaText(task.area)) sheet.fill(area, claim);
    return true;
  }

  private outcomeOf({ formula, area, result }: Task): Outcome {
    if (Array.isArray(result)) return formula.spill ? { values: result, spill: area } : { values: result };
    const { reason, cell } = result as Uncalculable;
    const isOwn = cell === cellName(formula.sheet, formula.row, formula.column);
    return { failure: isOwn ? reason : `depends on ${cell}, which ${reason}` };
  }
}
