import { type Definitions, fieldsOf, type Step, type VariableRow } from './definitions';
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
function spelledOut(text: string, rows: VariableRow[]): string[] {
  const expand = (written: string, left: VariableRow[]): string[] =>
    scanText(written).reduce<string[]>(
      (starts, part) => {
        if (typeof part === 'string') return starts.map((start) => start + part);
        const own = left.filter(({ scope, name }) => scope === part.source && name === part.name);
        const shown = own.filter(
          (row) => !isSecret(row) && (row.key === part.member || (!part.member && ADDRESS_KEYS.test(row.key ?? ''))),
        );
        const rest = left.filter((row) => !own.includes(row));
        const texts = shown.flatMap(({ value }) => (value ? expand(value.value.text, rest) : []));
        return starts
          .flatMap((start) => (texts.length > 0 ? texts : [part.text]).map((each) => start + each))
          .slice(0, 20);
      },
      [''],
    );
  return expand(text.trim(), rows).map(withoutLogins);
}

/** A webhook's path is its secret. */
const originOf = (address: string): string => address.replace(/^(https?:\/\/[^/?]*).*/is, '$1');

export function reachOf({ jobs, variables, schedules }: Definitions, ownName: string): Reach {
  const steps = [...jobs.values()].flatMap((job) => job.steps);
  const files = (access: 'reads' | 'writes') =>
    steps.flatMap(fileUses).flatMap((use) => (use.access === access ? withoutLogins(use.path ?? ownName) : []));
  const settings = (isWanted: (place: string, key: string) => boolean) =>
    steps.flatMap((step: Step) =>
      [...step.settings].flatMap(([key, { place, value }]) =>
        isWanted(place, key) ? spelledOut(value.text, variables) : [],
      ),
    );
  const tokens = [
    ...steps.flatMap(fieldsOf),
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
