import { power } from '../operators';
import { ARRAYS } from './arrays';
import { type Form, type SheetFunction, takes } from './call';
import { CHOICES } from './choices';
import { CONDITIONS } from './conditions';
import { DATABASES } from './databases';
import { NAMING, WITH_LAMBDAS } from './lambdas';
import { fromLibrary, LIBRARY } from './library';
import { LOOKUPS } from './lookups';
import { NUMBERING, PLACES } from './places';
import { RANKS } from './ranks';
import { ROUNDING } from './rounding';
import { SUBTOTALS } from './subtotals';
import { TEXTS } from './texts';
import { TOTALS } from './totals';

export const FORMS = new Map<string, Form>(Object.entries({ ...CHOICES, ...NAMING, ...NUMBERING }));

export const FUNCTIONS = new Map<string, SheetFunction>([
  ...LIBRARY,
  ...Object.entries({
    ...ARRAYS,
    ...CONDITIONS,
    ...DATABASES,
    ...LOOKUPS,
    ...PLACES,
    ...RANKS,
    ...ROUNDING,
    ...SUBTOTALS,
    ...TEXTS,
    ...TOTALS,
    ...WITH_LAMBDAS,
    NOW: takes('v', (_, { world }) => world.now),
    TODAY: takes('v', (_, { world }) => Math.floor(world.now)),
    // The library divides two logarithms, which leaves LOG(1000) short of 3.
    LOG: takes('n', (given: number[], frame) => fromLibrary(given.length === 1 ? 'LOG10' : 'LOG')(given, frame)),
    POWER: takes('n', ([base = 0, exponent = 0]: [number?, number?]) => power(base, exponent)),
  }),
]);
