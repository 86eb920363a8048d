import { type Area, enclosing, overlaps } from '../../model/address';

interface Watch<T> {
  area: Area;
  watcher: T;
}

/** Areas that all hold one middle row. Each list ends with the area that reaches furthest from it. */
interface Bundle<T> {
  upward: Watch<T>[];
  downward: Watch<T>[];
}

/** The areas that have the same columns: an interval tree over their rows. */
class Strip<T> {
  private readonly bundles = new Map<number, Bundle<T>>();
  private readonly levels = new Set<number>();

  /** Rows that agree in all but their lowest `level` bits share a bundle. */
  private static key(row: number, level: number): number {
    return (row >> level) * 32 + level;
  }

  constructor(
    readonly left: number,
    readonly right: number,
    watches: Watch<T>[],
  ) {
    for (const watch of watches) {
      const level = 32 - Math.clz32(watch.area.top ^ watch.area.bottom);
      const key = Strip.key(watch.area.top, level);
      const bundle = this.bundles.get(key);
      if (bundle) bundle.upward.push(watch);
      else this.bundles.set(key, { upward: [watch], downward: [] });
      this.levels.add(level);
    }
    for (const [key, bundle] of this.bundles) {
      if (key % 32 === 0) continue;
      bundle.upward.sort((a, b) => b.area.top - a.area.top);
      bundle.downward = bundle.upward.toSorted((a, b) => a.area.bottom - b.area.bottom);
    }
  }

  take(row: number, found: T[]): void {
    for (const level of this.levels) {
      const bundle = this.bundles.get(Strip.key(row, level));
      if (!bundle) continue;
      const list = level > 0 && (row >> (level - 1)) & 1 ? bundle.downward : bundle.upward;
      for (let last = list.at(-1); last && last.area.top <= row && last.area.bottom >= row; last = list.at(-1)) {
        found.push(last.watcher);
        list.pop();
      }
    }
  }
}

/** For a larger area, one look at every watch is quicker than a search for each of its cells. */
const MOST_CELLS_SEARCHED = 10_000;

/** Who watches which cells of one sheet. A watch is used up when found, so following a long chain takes one pass. */
export class Watchers<T> {
  private readonly watches: Watch<T>[] = [];
  private watched: Area | undefined;
  private strips: Strip<T>[] | undefined;
  private readonly byColumn = new Map<number, Strip<T>[]>();

  /** All are added before the first is taken. */
  add(area: Area, watcher: T): void {
    this.watches.push({ area, watcher });
    this.watched = enclosing(area, this.watched ?? area);
  }

  /** Those who watch any of these cells. One that an earlier call gave may be left out. */
  take(changed: Area): T[] {
    const { bottom = 0, right = 0 } = this.watched ?? {};
    const area = { ...changed, bottom: Math.min(changed.bottom, bottom), right: Math.min(changed.right, right) };
    if (area.bottom < area.top || area.right < area.left) return [];
    if ((area.bottom - area.top + 1) * (area.right - area.left + 1) > MOST_CELLS_SEARCHED)
      return this.watches.filter((watch) => overlaps(watch.area, area)).map(({ watcher }) => watcher);
    const found: T[] = [];
    for (let column = area.left; column <= area.right; column++) {
      for (const strip of this.stripsOver(column)) {
        for (let row = area.top; row <= area.bottom; row++) strip.take(row, found);
      }
    }
    return found;
  }

  private stripsOver(column: number): Strip<T>[] {
    return this.byColumn.getOrInsertComputed(column, () => {
      this.strips ??= this.makeStrips();
      return this.strips.filter(({ left, right }) => left <= column && column <= right);
    });
  }

  private makeStrips(): Strip<T>[] {
    const groups = Map.groupBy(this.watches, ({ area }) => (area.left << 15) | area.right);
    return [...groups.values()].map((watches) => {
      const { left, right } = (watches[0] as Watch<T>).area;
      return new Strip(left, right, watches);
    });
  }
}
