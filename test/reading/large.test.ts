import { expect, test } from 'vitest';
import { readAll } from './read';

const HEADER = 'id,day,price,paid,note,later';
const ROWS = Array.from({ length: 2100 }, (_, at) => `${at},2026-01-${10 + (at % 19)},${at}.5,${at % 2 === 0},`);

/** What may stand far below the first rows, and the header if it is another. */
const ENDINGS = [
  ['9, ,,,x,'],
  ['007,2026-01-10,1.5,true,x,'],
  ['9,2026-02-30,1.5,true,x,'],
  ['9,2026-01-10 08:30,1.255,TRUE,x,'],
  ['9,2026-01-10,123456789012345678.5, true,x,'],
  ['9,2026-01-10,1.5,true,x,"1,200"'],
  [`${HEADER}\n9,2026-01-10,1.5,true,x,`],
  ['Total,,1.5,,,'],
  ['1,2026-01-31,2.5,true,note,later\n9,2026-01-10,1.5,true,x,', '1,2026-01-31,2.5,true,note,later'],
];

test('a large file, whose types are tried while it is read, gives what the same rows do in a small one', async () => {
  const file = ([ending, header = HEADER], note) => ({
    content: [header, ...ROWS.map((row) => `${row}${note},`), `${ending}\n`].join('\n'),
    details: 'header: 1',
    query: 'select #1, #2, #3, #4, #6 from rows offset 2098',
  });
  const read = (note) => readAll(ENDINGS.map((ending) => file(ending, note)));
  const withoutPlaces = (results) => results.map(({ log: _, ...result }) => result);
  const [small, large] = await Promise.all([read('x'), read('x'.repeat(2100))]);
  expect(small[0].types).toEqual(['BIGINT', 'DATE', 'DECIMAL(19,1)', 'BOOLEAN', 'VARCHAR']);
  expect(withoutPlaces(large)).toEqual(withoutPlaces(small));
});
