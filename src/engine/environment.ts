import { existsSync } from 'node:fs';
import { parse } from 'dotenv';
import { SystemZone, type Zone } from 'luxon';
import { withFile } from '../files/errors';
import { type LocalFile, localFile } from '../files/find';
import { readText } from '../files/read';
import { chooseZone } from '../model/clock';
import { Fault } from '../model/problems';

export type Environment = Record<string, string | undefined>;

/** A name, and then either a value in quotes or the rest of the line. */
const ENTRY =
  /^([ \t]*(?:export[ \t]+)?[\w.-]+[ \t]*[=:])(?:[ \t]*(["'`])(?:\\\2|(?!\2)[\s\S])*\2(?=[ \t]*(?:#|$))|(.*))/gm;

/** The library starts a comment at any # outside quotes, which would cut a password short. A shell does so only after a space. */
const withHashesHidden = (text: string): string =>
  text.replace(ENTRY, (entry, name, _quote, bare?: string) =>
    bare === undefined ? entry : name + bare.replace(/(?<!\s)#/g, '\0'),
  );

function readValues(file: LocalFile): Promise<Environment> {
  return withFile('read', file.label, async () => {
    let text = '';
    for await (const piece of readText(file)) text += piece;
    const values = parse(withHashesHidden(text));
    return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, value.replaceAll('\0', '#')]));
  });
}

/** Windows ignores the case of these names, and calls its own Path. */
function ofProcess(): Environment {
  if (process.platform !== 'win32') return process.env;
  const shouted = Object.entries(process.env).map(([name, value]) => [name.toUpperCase(), value]);
  return { ...Object.fromEntries(shouted), ...process.env };
}

/** The process's environment, over `.env.NAME`, over `.env`. */
export async function readEnvironment(folder: string, name: string | undefined): Promise<Environment> {
  const base = localFile('.env', folder);
  const values = existsSync(base.path) ? await readValues(base) : {};
  if (name === undefined) return { ...values, ...ofProcess() };
  const named = localFile(`.env.${name}`, folder);
  if (!/^[\p{L}\p{N}_.-]+$/u.test(name) || !existsSync(named.path)) {
    throw new Fault(
      `--env ${name} needs the file .env.${name} beside the workbook, in ${folder}. Make it, or leave --env out.`,
    );
  }
  return { ...values, ...(await readValues(named)), ...ofProcess() };
}

export const zoneOf = (environment: Environment): Zone => chooseZone(environment, () => SystemZone.instance.name);
