import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { Desk } from '../support/desk';
import { needsPosix } from '../support/posix';
import { errorsOf, expectRefusals, read, runJob, sales, saved, saveJob, write } from './support/jobs';
import { madeBook, salesSheet } from './support/made-book';
import { Parts, withParts } from './support/parts';

const workbook = 'out.xlsx';
const ORIGINAL = madeBook({ Report: salesSheet() });
const SHEET = 'xl/worksheets/sheet1.xml';
const drafts = (desk) => readdirSync(desk.folder).filter((name) => name.endsWith('.tmp'));

function previousVersions(desk) {
  const folder = join(desk.home, 'previous');
  return readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(workbook))
    .sort()
    .map((name) => readFileSync(join(folder, name)));
}

/** Starts a long write, and stops its process while the new file is half written. */
async function pausedInMidWrite() {
  needsPosix('signals');
  const desk = new Desk();
  desk.write(workbook, ORIGINAL);
  await saveJob(desk, [write('big', sales(200_000), 'Report', { workbook })]);
  const running = desk.start('book.xlsx');
  while (drafts(desk).length === 0 && running.child.exitCode === null) await sleep(1);
  running.child.kill('SIGSTOP');
  expect(drafts(desk)).toHaveLength(1);
  return { desk, ...running };
}

test("the version from before a run's first write is kept, and nothing is left beside the workbook", async () => {
  const { desk } = await runJob(
    [write('one', sales(1), 'Report', { workbook }), write('two', sales(1), 'More', { workbook })],
    { [workbook]: ORIGINAL },
  );
  const first = desk.bytes(workbook);
  await desk.succeed();
  expect(previousVersions(desk)).toEqual([ORIGINAL, first]);
  expect(readdirSync(desk.folder).sort()).toEqual(['book.xlsx', workbook]);
});

test("a file's mode and a symbolic link to it are kept", async () => {
  needsPosix('modes');
  const desk = new Desk();
  desk.write('real/file.xlsx', ORIGINAL);
  chmodSync(desk.path('real/file.xlsx'), 0o660);
  symlinkSync('real/file.xlsx', desk.path(workbook));
  await saveJob(desk, [write('one', sales(1), 'Report', { workbook })]);
  await desk.succeed();
  expect(lstatSync(desk.path(workbook)).isSymbolicLink()).toBe(true);
  expect(statSync(desk.path(workbook)).mode & 0o777).toBe(0o660);
  expect(saved(desk, 'real/file.xlsx').tables).toEqual({ Sales: 'A1:B2' });
});

test('a new workbook must be named .xlsx', async () => {
  const { desk, errors } = await runJob([write('one', sales(1), 'Report', { workbook: 'new.xlsm' })]);
  expect(errors.one).toContain('must end in .xlsx');
  expect(existsSync(desk.path('new.xlsm'))).toBe(false);
});

test('a process that is killed in mid-write leaves the workbook as it was', async () => {
  const { desk, child, ended } = await pausedInMidWrite();
  child.kill('SIGKILL');
  await ended;
  expect(desk.bytes(workbook)).toEqual(ORIGINAL);
});

test('a workbook that is opened in mid-write is left as it was', async () => {
  const { desk, child, ended } = await pausedInMidWrite();
  desk.write('~$out.xlsx', '');
  child.kill('SIGCONT');
  const { stdout, stderr } = await ended;
  expect(stdout + stderr).toContain('out.xlsx is open');
  expect(desk.bytes(workbook)).toEqual(ORIGINAL);
  expect(drafts(desk)).toEqual([]);
});

test('what someone saves in mid-write is not lost', async () => {
  const { desk, child, ended } = await pausedInMidWrite();
  const theirs = madeBook({ Report: salesSheet(), Notes: [['typed meanwhile']] });
  desk.write(workbook, theirs);
  child.kill('SIGCONT');
  await ended;
  const parts = new Parts(desk.bytes(workbook));
  expect(parts.cells('Notes')).toEqual({ A1: 'typed meanwhile' });
  expect(parts.tables).toEqual({ Sales: 'A1:B200001' });
  expect(previousVersions(desk).at(-1)).toEqual(theirs);
});

test('two processes that write different sheets both land', async () => {
  const { desk, child, ended } = await pausedInMidWrite();
  await saveJob(desk, [write('small', sales(1), 'Other', { workbook })], {}, { name: 'second.xlsx' });
  expect((await desk.command('second.xlsx')).code).toBe(0);
  child.kill('SIGCONT');
  await ended;
  expect(new Parts(desk.bytes(workbook)).tables).toEqual({ Sales: 'A1:B200001', Other: 'A1:B2' });
});

const changed = (name, change) => withParts(ORIGINAL, { [name]: change });

function withFlippedByte(bytes) {
  const flipped = Buffer.from(bytes);
  flipped[bytes.indexOf(SHEET) + SHEET.length + 60] ^= 0xff;
  return flipped;
}

test('a damaged file gives one clear message, to a read and to a write, and is left as it is', async () => {
  const large = madeBook({
    Report: salesSheet({ below: Array.from({ length: 30_000 }, (_, at) => [null, null, null, at]) }),
  });
  const cases = {
    empty: [Buffer.alloc(0), 'empty.xlsx is empty'],
    page: [Buffer.from('<html>Sign in</html>'), 'page.xlsx is not an Excel workbook'],
    archive: [Buffer.from(zipSync({ 'a.txt': Buffer.from('a') })), 'archive.xlsx is not an Excel workbook'],
    ...Object.fromEntries(
      Object.entries({
        cut: ORIGINAL.subarray(0, ORIGINAL.length / 2),
        flipped: withFlippedByte(ORIGINAL),
        large: withFlippedByte(large),
        sheetless: changed(SHEET, () => undefined),
        tableless: changed('xl/tables/table1.xml', () => undefined),
        columnless: changed('xl/tables/table1.xml', (xml) => xml.replace(/<tableColumns.*<\/tableColumns>/, '')),
        listless: changed('xl/workbook.xml', (xml) => xml.replace(/<sheets>.*<\/sheets>/, '')),
        unlinked: changed('xl/workbook.xml', (xml) => xml.replace('rId1', 'rId9')),
        unclosed: changed(SHEET, (xml) => xml.slice(0, xml.indexOf('older'))),
        tag: changed(SHEET, (xml) => xml.replace('<c r="B3">', '<c r="B3>')),
        comment: changed(SHEET, (xml) => xml.replace('<c r="B3">', '<!-- <c r="B3">')),
        disordered: changed(SHEET, (xml) => xml.replace('<row r="3">', '<row r="1">')),
        styles: changed('xl/styles.xml', (xml) => xml.slice(0, -20)),
      }).map(([name, bytes]) => [name, [bytes, `${name}.xlsx is damaged (`]]),
    ),
  };
  await expectRefusals(cases);
  const names = Object.keys(cases);
  const { errors } = await runJob(
    names.map((name) => read(name, 'Report', { workbook: `${name}.xlsx` })),
    Object.fromEntries(names.map((name) => [`${name}.xlsx`, cases[name][0]])),
  );
  expect(errors).toEqual(Object.fromEntries(names.map((name) => [name, expect.stringContaining(cases[name][1])])));
});

test('a table whose range is wider than its columns is not written, as the cells between would be lost', () => {
  const bytes = withParts(madeBook({ Report: salesSheet({ extra: [['mine'], ['typed']] }) }), {
    'xl/tables/table1.xml': (xml) => xml.replaceAll('A1:B3', 'A1:C3'),
  });
  return expectRefusals({ wide: [bytes, 'is damaged (the columns of the table Sales do not match its range)'] });
});

test('an old macro module, which is listed as a sheet with no link, is no damage', async () => {
  const bytes = changed('xl/workbook.xml', (xml) =>
    xml.replace('</sheets>', '<sheet name="Module1" sheetId="2" state="veryHidden" r:id=""/>$&'),
  );
  const { desk, errors } = await runJob([write('one', sales(1), 'Report', { workbook })], { [workbook]: bytes });
  expect(errors).toEqual({});
  expect(new Parts(desk.bytes(workbook)).cells('Report')).toEqual({ A1: 'region', B1: 'amount', A2: 'r1', B2: 10 });
});

test('a damaged workbook of definitions is refused before anything runs', async () => {
  const desk = new Desk();
  await saveJob(desk, [write('one', sales(1), 'Report')]);
  expect(await errorsOf(desk)).toEqual({});
  desk.write('book.xlsx', desk.bytes().subarray(0, -30));
  const { code, problems } = await desk.run();
  expect({ code, problems }).toEqual({ code: 2, problems: [expect.stringContaining('book.xlsx is damaged')] });
});
