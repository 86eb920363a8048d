import { existsSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { dirname, join, parse, resolve } from 'node:path';
import { ALL_EXAMPLE_NAMES, type ExampleName, planSetup, type Setup } from '../../examples';
import { addBeside } from '../../files/add-beside';
import { withFile } from '../../files/errors';
import type { LocalFile } from '../../files/find';
import { replaceFile } from '../../files/replace';
import { parseChoice } from '../../model/keywords';
import { count, Fault, listOf } from '../../model/problems';
import type { Store } from '../../store/store';
import { FileWorkbooks } from '../../xlsx/file-workbooks';
import { newWorkbook } from '../../xlsx/new-workbook';
import { EXIT, type Outcome } from '../outcome';
import { withStore } from '../with-store';

const companions = ({ label }: LocalFile, { files, folder }: Setup): string[] => [
  ...Object.keys(files).map((name) => join(dirname(label), name)),
  ...(folder
    ? [`${count(Object.keys(folder.workbooks).length, 'workbook')} in ${join(dirname(label), folder.name)}`]
    : []),
];

const command = ({ label }: LocalFile, { flags = '' }: Setup): string =>
  `run-workbook ${/\s/.test(label) ? `"${label}"` : label} ${flags}`.trimEnd();

/** Fills the example's folder and then saves. The folder must be new, since the job reads whatever is in it. */
async function addFolder(workbook: LocalFile, { folder }: Setup, save: () => Promise<void>): Promise<void> {
  if (!folder) return save();
  const [path, label] = [join(dirname(workbook.path), folder.name), join(dirname(workbook.label), folder.name)];
  const isNew = !existsSync(path) && (await withFile('write', label, () => mkdir(path, { recursive: true })));
  if (!isNew)
    throw new Fault(`the example needs the name ${label} for a new folder. Rename what has it, or the workbook.`);
  try {
    for (const [name, sheet] of Object.entries(folder.workbooks))
      await replaceFile({ path: join(path, name), label: join(label, name) }, [await newWorkbook([], [sheet])]);
    await save();
  } catch (error) {
    await rm(path, { recursive: true, force: true });
    throw error;
  }
}

async function create(file: LocalFile, name: ExampleName): Promise<Outcome> {
  const { label } = file;
  if (!/\.xlsx$/i.test(label))
    throw new Fault(`a new workbook's name must end in .xlsx. Try ${label.replace(/\.\w{1,4}$/, '')}.xlsx.`);
  const setup = planSetup([], parse(label).name, { kind: 'example', name });
  const save = async () => replaceFile(file, [await newWorkbook(setup.edit.newSheets, setup.titledSheets)]);
  await addBeside(file, setup.files, () => addFolder(file, setup, save));
  console.log(`Made ${listOf([label, ...companions(file, setup)], 'and')}.`);
  console.log(`Run it with: ${command(file, setup)}`);
  return { exit: EXIT.success };
}

async function addSheets(file: LocalFile, name: ExampleName | undefined, store: Store): Promise<Outcome> {
  const workbooks = new FileWorkbooks(file, store);
  const { sheets } = await (await workbooks.open(file)).layout();
  const taken = sheets.map((sheet) => sheet.name);
  const setup = planSetup(taken, parse(file.label).name, name ? { kind: 'example', name } : { kind: 'blank' });
  if (setup.titledSheets || setup.folder)
    throw new Fault(`the example ${name} makes a workbook of its own, and ${file.label} exists. Give a new name.`);
  await addBeside(file, setup.files, () => workbooks.editDefinitions(setup.edit));
  const added = setup.edit.newSheets.map((sheet) => sheet.name);
  console.log(`Added the sheets ${listOf(added, 'and')} to ${file.label}.`);
  for (const companion of companions(file, setup)) console.log(`Made ${companion}.`);
  console.log(`${name ? 'Run it' : `Write a step in ${added[0]}, then run it`} with: ${command(file, setup)}`);
  return { exit: EXIT.success };
}

export async function init(label: string, { example }: { example?: string }): Promise<Outcome> {
  const name = example === undefined ? undefined : parseChoice('example', example, ALL_EXAMPLE_NAMES);
  const file = { path: resolve(label), label };
  return existsSync(label) ? withStore((store) => addSheets(file, name, store)) : create(file, name ?? 'starter');
}
