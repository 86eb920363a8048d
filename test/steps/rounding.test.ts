import { expect, test } from 'vitest';
import { deskWith, sql, variable } from '../support/desk';
import { errorsOf, goingOn } from '../support/steps';

test('a typed number or a variable is not rounded to the decimals of a sum', async () => {
  const refused = {
    fallback: 'coalesce(sum(n) filter (where n < 0), 0.125)',
    floor: 'greatest(sum(n), ${least})',
    earlier: 'lag(sum(n), 1, -0.125) over ()',
  };
  const fitting =
    'coalesce(sum(n), 0.000) as zero, greatest(sum(n), 0.500) as half, greatest(sum(n)::decimal(28,3), ${least}) as wide';
  const desk = await deskWith({
    Steps: goingOn([
      sql('a', 'select 0.1 as n'),
      ...Object.entries({ ...refused, fitting }).map(([name, values]) => sql(name, `select ${values} from \${step_a}`)),
    ]),
    Variables: [variable('least', 0.125)],
  });
  const error = expect.stringContaining('would round numbers from 3 decimals to 1');
  expect(errorsOf(await desk.run())).toEqual({ fallback: error, floor: error, earlier: error });
  expect(await desk.rows('fitting')).toEqual([{ zero: 0.1, half: 0.5, wide: 0.125 }]);
});
