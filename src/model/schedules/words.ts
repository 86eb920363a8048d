import cronstrue from 'cronstrue';
import type { When } from './when';

export const whenInWords = ({ words, text }: When): string =>
  words ??
  cronstrue
    .toString(text, { use24HourTimeFormat: true, throwExceptionOnParseError: false })
    .replace(/^At ([\d:]+( and [\d:]+)?)$/, 'Every day at $1');
