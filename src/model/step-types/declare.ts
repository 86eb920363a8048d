import * as z from 'zod/mini';
import type { Field } from '../field';
import { parseChoice } from '../keywords';
import { Fault } from '../problems';

/** What kind of place a setting is, which decides how the tokens in it are filled in. */
export type Place =
  | ('text' | 'value' | 'rows' | 'path' | 'paths')
  | ('query' | 'expression' | 'server_sql' | 'script' | 'database_script')
  | ('connection' | 'url' | 'body' | 'headers' | 'command' | 'environment' | 'mailboxes' | 'message');

export interface SettingInfo {
  label: string;
  help: string;
  place?: Place;
  /** Its place in a row that has a connection. */
  connectedPlace?: Place;
  choices?: readonly string[];
  /** The step reads or writes the file that this path names; this workbook if it is left blank. */
  file?: 'reads' | 'writes';
  /** It must be known before the run, so it takes no tokens. */
  isFixed?: boolean;
}

const registry = z.registry<SettingInfo>();

export function setting<Schema extends z.ZodMiniType>(schema: Schema, info: SettingInfo): Schema {
  registry.add(schema, info);
  return schema;
}

export const infoOf = (schema: z.ZodMiniType): SettingInfo => registry.get(schema) as SettingInfo;

export function placeOf(schema: z.ZodMiniType, hasConnection: boolean): Place {
  const { place = 'text', connectedPlace = place } = infoOf(schema);
  return hasConnection ? connectedPlace : place;
}

export const isRequired = (schema: z.ZodMiniType): boolean => !z.safeParse(schema, undefined).success;

/** What a place has made of a cell. */
export const filled = <Filled>() => z.custom<Filled>((input) => input !== undefined);

/** Input that `parse` turns into a value, or refuses with a Fault. */
export const parsed = <Output, Input = string>(parse: (input: Input) => Output) =>
  z.pipe(
    filled<Input>(),
    z.transform((input: Input, context) => {
      try {
        return parse(input);
      } catch (error) {
        if (!(error instanceof Fault)) throw error;
        context.issues.push({ code: 'custom', message: error.message, input });
        return z.NEVER;
      }
    }),
  );

export function choice<const Choice extends string>(choices: readonly Choice[], info: SettingInfo) {
  const schema = parsed((text) => parseChoice(info.label.toLowerCase(), text, choices));
  return setting(z.optional(schema), { ...info, choices });
}

/** A change outside the run. Such steps keep their row order, and an unrepeatable one is never done twice unasked. */
export type Effect = 'repeatable' | 'unrepeatable' | undefined;

export interface StepType<Shape extends Record<string, z.ZodMiniType> = Record<string, z.ZodMiniType>> {
  help: string;
  effect?(settings: Map<string, Field>): Effect;
  /** Throws if the settings do not go together. `known` has those that are known before the run. */
  review?(known: Partial<z.output<z.ZodMiniObject<Shape>>>, isGiven: (key: keyof Shape) => boolean): void;
  /** It reaches a database or a service, which other such steps may reach too. */
  reaches?: 'database' | 'web';
  /** It changes nothing until it commits, which it does through `irrevocably`. */
  commitsAtEnd?: boolean;
  /** It is handed all the job's variables. */
  readsAllVariables?: boolean;
  /** Other steps run inside it: once, or round after round. */
  block?: 'group' | 'loop';
  /** It may read or write what any other step does. */
  anyFile?: 'reads' | 'writes';
  /** Its timeout in milliseconds, where the row gives none. */
  usualTimeout?: number;
  /** It also takes a setting `var.NAME` for any variable. */
  takesVariables?: boolean;
  /** The first setting is the one whose cell is blamed when no other is. */
  settings: z.ZodMiniObject<Shape>;
}

export const declareStep = <Shape extends Record<string, z.ZodMiniType>>(
  about: Omit<StepType<NoInfer<Shape>>, 'settings'>,
  shape: Shape,
): StepType<Shape> => ({ ...about, settings: z.object(shape) });

export function parseSetting<Output>(schema: z.ZodMiniType<Output>, input: unknown, cell: string): Output {
  const result = z.safeParse(schema, input);
  if (!result.success) throw new Fault(result.error.issues[0]?.message ?? 'the value is not valid.', { cell });
  return result.data;
}
