import { readdirSync, readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { sharedData, testWithSharedData } from '../support/shared-data';
import { runJob } from '../workbooks/support/jobs';
import { Parts, withParts } from '../workbooks/support/parts';
import { cells, valuesRead } from './support';

const ALL_RANDOM = 'oxdata__Cf_examples.xlsx';

const withoutResults = (xml) =>
  xml.replace(/(<(?:\w+:)?f\b[^<>]*(?:\/>|>[^<]*<\/[^>]*>))\s*<(?:\w+:)?v\b[^>]*>[^<]*<[^>]*>/g, '$1');

/** Each formula that has a stored value, and its workbook with no such value left. */
function formulasIn(name) {
  const bytes = readFileSync(sharedData('xlsx', name));
  const parts = new Parts(bytes);
  const sheets = parts.sheets.filter(({ kind }) => kind === 'worksheet');
  const formulas = sheets.flatMap((sheet) =>
    parts
      .cellList(sheet.name)
      .filter(({ formula, value }) => formula !== undefined && value !== undefined && value !== '')
      .map(({ address }) => ({ name, cell: `'${sheet.name}'!${address}` })),
  );
  if (formulas.length === 0) return [];
  const emptied = withParts(bytes, Object.fromEntries(sheets.map(({ part }) => [part, withoutResults])));
  const left = sheets.flatMap((sheet) => new Parts(emptied).cellList(sheet.name));
  expect(left.filter(({ formula, value }) => formula !== undefined && value)).toEqual([]);
  return formulas.map((formula) => ({ ...formula, emptied }));
}

testWithSharedData(
  'formulas in the public workbooks come to the values that are stored there, or are refused',
  async () => {
    const names = readdirSync(sharedData('xlsx')).filter((name) => /\.xls[xm]$/.test(name) && !name.includes('_pass'));
    const formulas = names.flatMap(formulasIn);
    const { desk, errors } = await runJob(
      [
        formulas.map(({ name, cell }, at) => cells(`stored${at}`, cell, { workbook: sharedData('xlsx', name) })),
        formulas.map(({ name, cell }, at) => cells(`fresh${at}`, cell, { workbook: name })),
      ],
      Object.fromEntries(formulas.map(({ name, emptied }) => [name, emptied])),
    );
    const kinds = formulas.map(({ name, cell }, at) => {
      const [was, now] = [`stored${at}`, `fresh${at}`].map((step) => errors[step] ?? valuesRead(desk, step)[0]);
      if (was === now) return 'same';
      if (name === ALL_RANDOM && now >= 0 && now < 1) return 'random';
      return /uses (CUBE|MYFUNC|CRAPNAME|a link)/.exec(now)?.[1] ?? `${name} ${cell} gave ${now}, not ${was}`;
    });
    const counts = Object.entries(Object.groupBy(kinds, String)).map(([kind, { length }]) => [kind, length]);
    expect(Object.fromEntries(counts)).toEqual({
      same: 361,
      random: 27,
      CUBE: 14,
      'a link': 2,
      MYFUNC: 3,
      CRAPNAME: 1,
    });
  },
  300_000,
);
