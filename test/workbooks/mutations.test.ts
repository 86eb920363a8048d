import ExcelJS from 'exceljs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { read, rowsRead, runJob, sales, write } from './support/jobs';
import { extensions, newerFormat, sparklines } from './support/overlay-xml';
import { Parts, withParts } from './support/parts';

const { MUTANTS = '120', SEED = '1' } = process.env;

/** What the runtime or a library says, where the user should get a message of ours. */
const CRASH =
  /Cannot (read|set|destructure)|is not (a function|iterable)|undefined|NaN|Invalid (array|string|typed|time|count)|out of range|call stack|allocation|\b[A-Z]\w* Error:/;

const ODD_VALUES = [
  '',
  '0',
  '-1',
  '1.5',
  '4294967296',
  '1e400',
  'x',
  'A0',
  'XFE1',
  'B3:A1',
  'A1:XFD1048576',
  '&#0;',
  '&',
];

async function soundWorkbook() {
  const workbook = new ExcelJS.Workbook();
  const report = workbook.addWorksheet('Report', { views: [{ state: 'frozen', ySplit: 1 }] });
  const rows = [
    ['North', 1.5],
    ['South', 2],
  ];
  report.addTable({ name: 'Sales', ref: 'A1', columns: [{ name: 'region' }, { name: 'amount' }], rows });
  report.getColumn(2).numFmt = '0.00';
  report.getCell('E1').value = { formula: 'SUM(B2:B3)', result: 3.5 };
  report.getCell('B2').dataValidation = { type: 'decimal', operator: 'greaterThan', formulae: [0] };
  report.mergeCells('G1:H2');
  report.addConditionalFormatting({ ref: 'B2:B3', rules: [{ type: 'cellIs', operator: 'lessThan', formulae: [0] }] });
  workbook.definedNames.add('Report!$B$2:$B$3', 'Amounts');
  report.getCell('B1').note = 'Net of tax';
  const newer = extensions(newerFormat('B2:B3', 'B2&gt;1'), sparklines({ F1: 'Report!B2:B3' }));
  return withParts(Buffer.from(await workbook.xlsx.writeBuffer()), {
    'xl/worksheets/sheet1.xml': (xml) => xml.replace('</worksheet>', `${newer}$&`),
  });
}

const TAG = /<[^>]*>/g;
const VALUE = /(?<!xmlns[:\w]*=")(?<==")[^"]*|(?<=>)[^<]+/g;

/** Each changes one match of its pattern. */
const CHANGES = [
  [TAG, () => ''],
  [TAG, (tag) => tag + tag],
  [TAG, (tag) => tag.slice(0, -1)],
  [/<(\w+)[^>]*>[^<]*<\/\1>|<[^>]*\/>/g, () => ''],
  [/ [\w:]+="[^"]*"/g, () => ''],
  ...Array(4).fill([VALUE, (_, odd) => odd]),
];

const PARTS = [
  ...Array(5).fill('xl/worksheets/sheet1.xml'),
  ...Array(2).fill('xl/tables/table1.xml'),
  ...['xl/workbook.xml', 'xl/sharedStrings.xml', 'xl/styles.xml', '[Content_Types].xml'],
  ...[
    'xl/_rels/workbook.xml.rels',
    'xl/worksheets/_rels/sheet1.xml.rels',
    'xl/comments1.xml',
    'xl/drawings/vmlDrawing1.vml',
  ],
];

function mutant(sound, [part, [pattern, change], place, odd]) {
  const xml = new Parts(sound).text(part);
  const matches = [...xml.matchAll(pattern)];
  const { 0: found, index } = matches[place % matches.length];
  const changed = xml.slice(0, index) + change(found, odd) + xml.slice(index + found.length);
  return {
    bytes: withParts(sound, { [part]: () => changed }),
    label: `${part}: ${changed.slice(Math.max(0, index - 40), index + 40)}`,
  };
}

test('a mutated workbook is refused in words and left whole, or takes a table that reads back equal', async () => {
  const sound = await soundWorkbook();
  const mutation = fc.tuple(
    fc.constantFrom(...PARTS),
    fc.constantFrom(...CHANGES),
    fc.nat(100_000),
    fc.constantFrom(...ODD_VALUES),
  );
  const mutants = (await fc.sample(mutation, { seed: Number(SEED), numRuns: Number(MUTANTS), unbiased: true })).map(
    (each) => mutant(sound, each),
  );
  const { desk, errors } = await runJob(
    mutants.map((_, at) => [
      read(`before${at}`, 'Sales', { workbook: `${at}.xlsx` }),
      write(`write${at}`, sales(3), 'Report', { workbook: `${at}.xlsx` }),
      read(`after${at}`, 'Report!A1:B4', { workbook: `${at}.xlsx` }),
    ]),
    Object.fromEntries(mutants.map(({ bytes }, at) => [`${at}.xlsx`, bytes])),
  );
  const written = JSON.stringify([1, 2, 3].map((n) => ({ region: `r${n}`, amount: n * 10 })));
  const faults = mutants.flatMap(({ bytes, label }, at) => {
    const [before, refusal, after] = ['before', 'write', 'after'].map((name) => errors[name + at]);
    const fault =
      [before, refusal, after].find((error) => CRASH.test(error ?? '')) ??
      (refusal
        ? !desk.bytes(`${at}.xlsx`).equals(bytes) && 'a write that failed has changed the file'
        : (after ?? (JSON.stringify(rowsRead(desk, `after${at}`)) !== written && 'it reads back changed')));
    return fault ? [`${label} → ${fault}`] : [];
  });
  expect(faults).toEqual([]);
  const refused = Object.keys(errors).filter((name) => name.startsWith('write')).length;
  expect([refused > 0, refused < mutants.length]).toEqual([true, true]);
}, 300_000);

/** The zip with another count of parts in its closing record. */
function listingParts(zip, count) {
  const bytes = Buffer.from(zip);
  bytes.writeUInt16LE(count, bytes.length - 12);
  return bytes;
}

test('a workbook past a limit is refused, and so is a text whose number is none', { tags: 'long' }, async () => {
  const sound = await soundWorkbook();
  const [sheet, filler] = ['xl/worksheets/sheet1.xml', (unit) => unit.repeat((65 << 20) / unit.length)];
  const lessEven = Array.from({ length: 99 }, (_, at) => `<!--${at}-->`).join('');
  const inWorkbook = (more) =>
    withParts(sound, { 'xl/workbook.xml': (xml) => xml.replace('</workbook>', `${more}$&`) });
  const files = {
    'ratio.xlsx': withParts(sound, { [sheet]: (xml) => xml + filler(' ') }),
    'styles.xlsx': withParts(sound, { 'xl/styles.xml': (xml) => xml + filler(lessEven) }),
    'whole.xlsx': withParts(sound, { 'a.xml': () => ' '.repeat(33 << 20), 'b.xml': () => ' '.repeat(33 << 20) }),
    'parts.xlsx': listingParts(sound, 60_000),
    'deep.xlsx': inWorkbook('<a xmlns:b="c">'.repeat(100_000)),
    'wide.xlsx': inWorkbook('<a b=""/>'.repeat(500_000)),
    'unclosed.xlsx': withParts(sound, { [sheet]: () => '<sheetData '.repeat(100_000) }),
    'text.xlsx': withParts(sound, { [sheet]: (xml) => xml.replace('t="s"><v>2<', 't="s"><v>x<') }),
  };
  const { errors } = await runJob(
    Object.keys(files).map((workbook) => read(workbook.split('.')[0], 'Report', { workbook })),
    files,
  );
  expect(errors).toMatchObject({
    ratio: expect.stringContaining(
      `ratio.xlsx is too large to open (${sheet} unpacks to more than 500 times its size)`,
    ),
    styles: expect.stringContaining('xl/styles.xml unpacks to more than 64 MB'),
    whole: expect.stringContaining('(it unpacks to more than 500 times its size)'),
    parts: expect.stringContaining('(it has more than 50,000 parts)'),
    deep: expect.stringContaining('xl/workbook.xml nests more than 200 elements'),
    wide: expect.stringContaining('xl/workbook.xml has more than a million elements and attributes'),
    unclosed: expect.stringContaining('has no complete sheetData'),
    text: expect.stringContaining('text.xlsx is damaged (row 2 of Report refers to a text that is none)'),
  });
});
