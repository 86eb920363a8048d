import { type Definitions, fieldsOf, type VariableRow } from './definitions';
import { groupBy } from './group-by';
import { fileUses } from './plan/file-use';
import { withoutLogins } from './secrets';
import { isSecret } from './sheets/read-variables';
import { scanText } from './tokens/token';

/** What a workbook can touch when it runs, as its cells spell it. */
export interface Reach {
  reads: string[];
  writes: string[];
  hosts: string[];
  programs: string[];
  environment: string[];
}

const ADDRESS_KEYS = /^(host(name)?|server|(token_)?url|uri|endpoint|folder|database|file|path)$/i;

/** A setting with what the cells of its variables say, since a token's name tells nothing of where it leads. */
function spelledOut(text: string, rowsNamed: (name: string) => VariableRow[]): string[] {
  const expand = (written: string, within: VariableRow[]): string[] =>
    scanText(written).reduce<string[]>(
      (starts, part) => {
        if (typeof part === 'string') return starts.map((start) => start + part);
        const own = rowsNamed(part.name).filter((row) => row.scope === part.source && !within.includes(row));
        const shown = own.filter(
          (row) => !isSecret(row) && (row.key === part.member || (!part.member && ADDRESS_KEYS.test(row.key ?? ''))),
        );
        // What a step works out is not known yet, so its token stays.
        const texts = shown.flatMap(({ value, origin }) =>
          value && origin !== 'computed' ? expand(value.value.text, [...within, ...own]) : part.text,
        );
        return starts
          .flatMap((start) => (texts.length > 0 ? texts : [part.text]).map((each) => start + each))
          .slice(0, 20);
      },
      [''],
    );
  return expand(text.trim(), []).map(withoutLogins);
}

/** A webhook's path is its secret. */
const originOf = (address: string): string => address.replace(/^(https?:\/\/[^/?]*).*/is, '$1');

export function reachOf({ jobs, variables, schedules }: Definitions, ownName: string): Reach {
  const steps = [...jobs.values()].flatMap(({ name, steps: own }) => own.map((step) => ({ job: name, step })));
  const byName = groupBy(variables, ({ name }) => name);
  const spelledIn = (job: string, text: string) =>
    spelledOut(text, (name) =>
      (byName.get(name) ?? []).filter((row) => row.scope === 'global' || (row.job ?? job) === job),
    );
  const files = (wanted: 'reads' | 'writes') =>
    steps.flatMap(({ job, step }) =>
      fileUses(step).flatMap(({ access, path }) => {
        if (access !== wanted) return [];
        return path === undefined ? ownName : spelledIn(job, path);
      }),
    );
  const settings = (isWanted: (place: string, key: string) => boolean) =>
    steps.flatMap(({ job, step }) =>
      [...step.settings].flatMap(([key, { place, value }]) => (isWanted(place, key) ? spelledIn(job, value.text) : [])),
    );
  const tokens = [
    ...steps.flatMap(({ step }) => fieldsOf(step)),
    ...variables.flatMap(({ value }) => value ?? []),
    ...schedules.flatMap(({ values }) => [...values.values()]),
  ].flatMap((field) => field.tokens);
  const distinct = (names: string[]) => [...new Set(names)].sort();
  return {
    reads: distinct([...files('reads'), ...schedules.flatMap(({ when }) => when?.files ?? [])]),
    writes: distinct(files('writes')),
    hosts: distinct(
      settings((place, key) => place === 'connection' || place === 'url' || key === 'auth').map(originOf),
    ),
    programs: distinct(settings((place) => place === 'command')),
    environment: distinct(tokens.flatMap(({ source, name }) => (source === 'env' ? name : []))),
  };
}
