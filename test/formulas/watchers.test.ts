import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { overlaps } from '../../src/model/address';
import { Watchers } from '../../src/xlsx/formulas/watchers';

const row = fc.oneof(fc.integer({ min: 1, max: 40 }), fc.constantFrom(1024, 1_048_575, 1_048_576));
const column = fc.integer({ min: 1, max: 4 });
const areas = fc.tuple(row, row, column, column).map(([a, b, c, d]) => ({
  top: Math.min(a, b),
  bottom: Math.max(a, b),
  left: Math.min(c, d),
  right: Math.max(c, d),
}));
const cells = fc.tuple(row, column).map(([top, left]) => ({ top, bottom: top, left, right: left }));

test('the watchers found are exactly those whose area a change overlaps', () =>
  fc.assert(
    fc.property(
      fc.array(fc.oneof(areas, cells), { size: 'medium' }),
      fc.array(fc.oneof(cells, cells, areas)),
      (watched, changes) => {
        const watchers = new Watchers();
        for (const area of watched) watchers.add(area, area);
        expect(new Set(changes.flatMap((change) => watchers.take(change)))).toEqual(
          new Set(watched.filter((area) => changes.some((change) => overlaps(area, change)))),
        );
      },
    ),
    { seed: 2027, numRuns: 300 },
  ));
