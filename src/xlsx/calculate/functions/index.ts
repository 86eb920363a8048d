import { power } from '../operators';
import { type Form, type SheetFunction, takes } from './call';
import { CHOICES } from './choices';
import { CONDITIONS } from './conditions';
import { NAMING, WITH_LAMBDAS } from './lambdas';
import { LIBRARY } from './library';
import { LOOKUPS } from './lookups';
import { NUMBERING, PLACES } from './places';
import { TEXTS } from './texts';
import { TOTALS } from './totals';

export const FORMS = new Map<string, Form>(Object.entries({ ...CHOICES, ...NAMING, ...NUMBERING }));

export const FUNCTIONS = new Map<string, SheetFunction>([
  ...LIBRARY,
  ...Object.entries({
    ...CONDITIONS,
    ...LOOKUPS,
    ...PLACES,
    ...TEXTS,
    ...TOTALS,
    ...WITH_LAMBDAS,
    NOW: takes('v', (_, { world }) => world.now),
    TODAY: takes('v', (_, { world }) => Math.floor(world.now)),
    POWER: takes('n', ([base, exponent]: [number, number]) => power(base, exponent)),
  }),
]);
