import { describe, expect, test } from 'vitest';
import { areaText, parseArea } from '../../src/model/address';
import { openPane } from '../live/pane';
import { lacksChromium } from '../support/browser';
import { StandInExcel } from '../support/excel';

async function featuresOf(excel) {
  const { ask } = await openPane(excel);
  const { obstacles, attachments } = await ask({ kind: 'features', sheet: 'Report' });
  return [...obstacles, ...attachments].map(({ area, what }) => `${what} ${areaText(area)}`);
}

describe.skipIf(lacksChromium)('a sheet that is open in Excel', () => {
  test('gives all its merged cells, however many there are', async () => {
    const excel = StandInExcel.fromSheets({ Report: [] });
    const ranges = Array.from({ length: 1100 }, (_, at) => `A${3 * at + 1}:B${3 * at + 3}`);
    excel.sheet('Report').merged.push(...ranges.map(parseArea));
    expect(await featuresOf(excel)).toEqual(ranges.map((range) => `merged cells ${range}`));
  });

  test.each([
    [false, ['a note A2:A2']],
    [true, ['a note A2:A2', 'a note B3:B3']],
  ])('gives its threaded comments, and its notes if Excel shows them (%s)', async (showsNotes, features) => {
    const excel = StandInExcel.fromSheets({ Report: [] }, { showsNotes });
    excel.sheet('Report').comments.push(parseArea('A2'));
    excel.sheet('Report').notes.push(parseArea('B3'));
    expect(await featuresOf(excel)).toEqual(features);
  });

  test('keeps a definition that a formula spills into', async () => {
    const excel = StandInExcel.fromSheets({ Steps: [['step_name'], ['one'], ['two']] });
    excel.sheet('Steps').spills.push(parseArea('A2:A3'));
    const { ask } = await openPane(excel);
    const cells = [{ sheet: 'Steps', row: 3, column: 1, value: 'other', was: 'two' }];
    await expect(ask({ kind: 'edit', edit: { newSheets: [], cells } })).rejects.toThrow(/Steps!A3 .*formula/);
    expect(excel.cell('Steps!A3').value).toBe('two');
  });
});
