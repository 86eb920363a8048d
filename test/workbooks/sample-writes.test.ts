import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { step } from '../support/desk';
import { testWithSharedData } from '../support/shared-data';
import { runJob, sales, write } from './support/jobs';
import { needLibreOffice, shownByLibreOffice } from './support/libre-office';
import { areaOf } from './support/overlays';
import { all, letters, Parts, position } from './support/parts';
import { copies, opensInLibreOffice, sample, samples } from './support/samples';
import { structuralFaults } from './support/structure';

const original = (name) => new Parts(readFileSync(sample(name)));

/** Only what an existing table's rows reach, and the lists of parts, sheets, names and styles. */
const MAY_CHANGE =
  /^\[Content|workbook\d*\.xml|styles\.xml|calcChain|\/(charts\/chart|pivotCacheDefinition|worksheets\/)/;

function expectSound(before, after, name) {
  const inherited = structuralFaults(before);
  expect
    .soft(
      structuralFaults(after).filter((fault) => !inherited.includes(fault)),
      name,
    )
    .toEqual([]);
}

/** A formula may follow the table and lose its stored value, but stays a formula. */
function cellsOutside(parts, sheet, areas) {
  const isInside = ({ row, column }) =>
    areas.some(({ top, left, bottom, right }) => row >= top && row <= bottom && column >= left && column <= right);
  return Object.entries(parts.cells(sheet)).flatMap(([address, value]) =>
    isInside(position(address)) ? [] : `${address} ${value.f === undefined ? value : '='}`,
  );
}

testWithSharedData(
  "every mode writes beside the cells of each sample's first sheet, init follows, and none of them changes",
  async (context) => {
    const targets = samples().map((workbook) => {
      const before = original(workbook);
      const sheet = before.sheets.find(({ kind }) => kind === 'worksheet');
      const left = before.cellList(sheet.name).reduce((most, { column }) => Math.max(most, column), 20) + 2;
      return { workbook, before, sheet, left, to: `'${sheet.name}'!${letters(left)}2` };
    });
    const { desk, errors } = await runJob(
      targets.map(({ workbook, to }, at) => [
        write(`replace${at}`, sales(5), to, { workbook }),
        write(`empty${at}`, sales(0), to, { workbook, if_empty: 'clear' }),
        write(`append${at}`, sales(2), to, { workbook, mode: 'append' }),
        write(`upsert${at}`, sales(3, 'region, -amount as amount'), to, { workbook, mode: 'upsert', key: 'region' }),
      ]),
      copies(samples()),
    );
    expect.soft(errors).toEqual({});
    for (const { workbook } of targets) expect.soft((await desk.command('init', workbook)).stderr, workbook).toBe('');
    for (const { workbook, before, sheet, left } of targets) {
      const after = new Parts(desk.bytes(workbook));
      const own = sheet.part.replace(/[^/]+$/, '_rels/$&.rels');
      const unrelated = before.changedIn(after).filter((part) => part !== sheet.part && part !== own);
      expectSound(before, after, workbook);
      expect
        .soft(
          unrelated.filter((part) => !/^\[Content|workbook\d*\.xml|styles\.xml/.test(part)),
          workbook,
        )
        .toEqual([]);
      expect
        .soft(
          [3, 4, 5, 6].map((row) => after.cells(sheet.name)[letters(left + 1) + row]),
          workbook,
        )
        .toEqual([-10, -20, -30, undefined]);
      const table = { top: 2, bottom: 5, left, right: left + 1 };
      expect.soft(cellsOutside(after, sheet.name, [table]), workbook).toEqual(cellsOutside(before, sheet.name, []));
    }
    needLibreOffice(context);
    const opened = targets.filter(({ workbook }) => opensInLibreOffice(workbook));
    const shown = await shownByLibreOffice(
      desk,
      opened.map(({ workbook }) => workbook),
    );
    for (const { workbook, sheet } of opened)
      expect.soft(shown(workbook, sheet.name).join('\n'), workbook).toContain('r3,-30');
  },
  300_000,
);

testWithSharedData(
  "every mode writes into the samples' own tables, and changes no cell outside them",
  async (context) => {
    const cases = samples().flatMap((name) =>
      original(name).tableList.flatMap(({ sheet, part, root }) => {
        const calculated = all(root, 'calculatedColumnFormula').map(
          (each) => `"${each.parentNode.getAttribute('name')}"`,
        );
        const columns = calculated.length > 0 ? `* exclude (${calculated})` : '*';
        const key = all(root, 'tableColumn')[0].getAttribute('name');
        const writes = {
          replace: [`select ${columns} from ROWS limit 2`, {}],
          append: [`select ${columns} from ROWS limit 1`, { mode: 'append' }],
          upsert: [`select 'unheard of' as "${key}"`, { mode: 'upsert', key }],
          empty: [`select ${columns} from ROWS limit 0`, { if_empty: 'clear' }],
        };
        const table = root.getAttribute('displayName');
        return Object.entries(writes).map(([mode, [query, settings]]) => ({
          name,
          sheet,
          part,
          table,
          range: `'${sheet.name}'!${root.getAttribute('ref')}`,
          mode,
          query,
          settings,
        }));
      }),
    );
    const fileOf = ({ name }, at) => `${at}-${name}`;
    const { desk, errors } = await runJob(
      cases.map((each, at) => [
        step(`old${at}`, 'read_sheet', { from: each.range, 'details.workbook': sample(each.name) }),
        write(
          `write${at}`,
          each.query.replace('ROWS', () => `\${step_old${at}}`),
          each.table,
          { workbook: fileOf(each, at), ...each.settings },
        ),
      ]),
      Object.fromEntries(cases.map((each, at) => [fileOf(each, at), readFileSync(sample(each.name))])),
    );
    expect(cases).toHaveLength(32);
    expect(Object.values(errors).map((error) => /Power Query|merged cells/.exec(error)?.[0] ?? error)).toEqual([
      ...Array(4).fill('Power Query'),
      ...Array(2).fill('merged cells'),
    ]);
    for (const [at, each] of cases.entries()) {
      const { name, sheet, part, table, mode } = each;
      const [before, after, label] = [
        original(name),
        new Parts(desk.bytes(fileOf(each, at))),
        `${name} ${table} ${mode}`,
      ];
      if (errors[`write${at}`]) {
        expect.soft(before.changedIn(after), label).toEqual([]);
        continue;
      }
      const [was, now] = [before, after].map(({ tables }) => areaOf(tables[table]));
      const totals = Number(before.xml(part).getAttribute('totalsRowCount'));
      // This one's rows are all blank, so there is nothing to write back, and room for a new row.
      const sizes = name.startsWith('excelize') ? { replace: 1, added: 0 } : { replace: 2, added: 1 };
      const rowCount = { replace: sizes.replace, empty: 1 }[mode];
      const bottom = rowCount ? was.top + rowCount + totals : was.bottom + sizes.added;
      expect.soft(now, label).toEqual({ ...was, bottom });
      expectSound(before, after, label);
      expect
        .soft(
          before.changedIn(after).filter((changed) => changed !== part && !MAY_CHANGE.test(changed)),
          label,
        )
        .toEqual([]);
      for (const { name: other, part: otherPart } of before.sheets.filter(({ kind }) => kind === 'worksheet')) {
        // A pivot table loses the figures that the write outdates.
        const pivots = before.linked(otherPart, 'pivotTable').flatMap((each) => all(before.xml(each), 'location'));
        const areas = pivots.map((location) => areaOf(location.getAttribute('ref')));
        if (other === sheet.name) areas.push(was, now);
        expect.soft(cellsOutside(after, other, areas), label).toEqual(cellsOutside(before, other, areas));
      }
    }
    needLibreOffice(context);
    const shown = await shownByLibreOffice(desk, cases.map(fileOf));
    for (const [at, each] of cases.entries()) {
      const hasNewRow = shown(fileOf(each, at), each.sheet.name).join().includes('unheard of');
      expect.soft(hasNewRow, fileOf(each, at)).toBe(each.mode === 'upsert' && !errors[`write${at}`]);
    }
  },
  300_000,
);
