import { expect } from 'vitest';
import { FileWorkbooks } from '../../src/xlsx/file-workbooks';
import { Desk } from '../support/desk';
import { Parts } from '../workbooks/support/parts';
import { structuralFaults } from '../workbooks/support/structure';

/** A workbook on a desk, with the versions that saving has kept. `whileSaving` runs just before a save is written. */
export function fileWith(bytes, { desk = new Desk(), name = 'book.xlsx', whileSaving = (_desk) => {} } = {}) {
  desk.write(name, bytes);
  const kept = [];
  const workbooks = new FileWorkbooks(
    { path: desk.path(name), label: name },
    {
      keepPrevious: async (_path, previous) => kept.push(previous) === 1 && whileSaving(desk),
      exclusively: (work) => work(),
      hasPane: () => false,
    },
  );
  const before = new Parts(bytes);
  const edit = async (plan) => workbooks.editDefinitions(plan(await workbooks.grids()));
  return {
    desk,
    workbooks,
    kept,
    before,
    /** Saves what `plan` makes of the grids, and gives the file's parts, which must be as sound as they were. */
    async save(plan) {
      await edit(plan);
      const [after, inherited] = [new Parts(desk.bytes(name)), structuralFaults(before)];
      expect(
        structuralFaults(after).filter((fault) => !inherited.includes(fault)),
        name,
      ).toEqual([]);
      return after;
    },
    /** Gives the reason why it was not saved. */
    async refusal(plan) {
      const unchanged = desk.bytes(name);
      const error = await edit(plan).catch((thrown) => thrown);
      expect(desk.bytes(name).equals(unchanged)).toBe(true);
      return error?.message;
    },
  };
}
