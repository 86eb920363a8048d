import { readdirSync, readFileSync } from 'node:fs';
import { sharedData } from '../../support/shared-data';

export const sample = (name) => sharedData('xlsx', name);

/** The public workbooks that can be opened. */
export const samples = () =>
  readdirSync(sharedData('xlsx')).filter((name) => /\.xls[xm]$/.test(name) && !name.includes('_pass'));

export const copies = (names) => Object.fromEntries(names.map((name) => [name, readFileSync(sample(name))]));

/** LibreOffice 7.4 crashes on this one as it comes, before any write. */
export const opensInLibreOffice = (name) => name !== 'closedxml__SampleSparklines.xlsx';
