import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { sql, step } from '../support/desk';
import { sharedData, testWithSharedData } from '../support/shared-data';
import { read, rowsRead, runJob, saved, write } from './support/jobs';
import { needLibreOffice, shownByLibreOffice } from './support/libre-office';
import { all, letters, Parts } from './support/parts';
import { copies, opensInLibreOffice, sample, samples } from './support/samples';
import { structuralFaults } from './support/structure';

async function reportOnChinook() {
  const { desk, errors } = await runJob([
    step('invoices', 'read_file', { from: sharedData('chinook', 'Invoice.csv') }),
    write('copy', 'from ${step_invoices}', 'Invoices'),
    step('copied', 'read_sheet', { from: 'Invoices' }),
    write(
      'revenue',
      'select BillingCountry, sum(Total) as revenue from ${step_copied} group by all order by 2 desc',
      'Revenue',
    ),
    write('oslo', "select distinct BillingPostalCode as code from ${step_copied} where BillingCity = 'Oslo'", 'Oslo'),
    read('countries', 'Revenue'),
    read('codes', 'Oslo'),
    sql('total', 'select sum(revenue)::varchar as total from ${step_countries}'),
  ]);
  expect(errors).toEqual({});
  return desk;
}

testWithSharedData("Chinook's revenue by country lands exactly, and the postal code 0171 stays text", async () => {
  const desk = await reportOnChinook();
  const revenues = (await desk.cells('Revenue')).slice(1).map(([, revenue]) => revenue);
  expect(revenues).toHaveLength(24);
  expect(revenues.filter((revenue) => revenue !== Number(revenue.toFixed(2)))).toEqual([]);
  expect(revenues.reduce((cents, revenue) => cents + Math.round(revenue * 100), 0)).toBe(232_860);
  expect(await desk.rows('total')).toEqual([{ total: '2328.60' }]);
  expect((await desk.cells('Revenue'))[1]).toEqual(['USA', 523.06]);
  expect((await desk.cells('Invoices'))[2]).toContain('0171');
  expect(saved(desk).cells('Oslo')).toEqual({ A1: 'code', A2: '0171' });
  expect(rowsRead(desk, 'codes')).toEqual([{ code: '0171' }]);
});

testWithSharedData("LibreOffice shows Chinook's revenue and the postal code 0171", async (context) => {
  needLibreOffice(context);
  const shown = await shownByLibreOffice(await reportOnChinook(), ['book.xlsx']);
  expect(shown('book.xlsx', 'Revenue').slice(0, 3)).toEqual(['BillingCountry,revenue', 'USA,523.06', 'Canada,303.96']);
  expect(shown('book.xlsx', 'Oslo')).toEqual(['code', '0171']);
});

/** A mixed column is text, so cells are compared as text. */
function comparable(value) {
  const text = String(value ?? '')
    .replace(/^(\d{4}-\d\d-\d\d)[T ]/, '$1 ')
    .replace(/ 00:00:00$/, '');
  return text.replace(/(:\d\d\.\d*?[1-9])0+$/, '$1');
}

const filled = (rows) =>
  Object.fromEntries(
    rows
      .flatMap((row, at) => row.map((value, column) => [letters(column + 1) + (at + 1), comparable(value)]))
      .filter(([, text]) => text !== ''),
  );

testWithSharedData('every sample workbook reads as other programs read it', async () => {
  const names = samples().filter((name) => existsSync(sample(`${name}.json`)));
  const known = names.map((name) => JSON.parse(readFileSync(sample(`${name}.json`), 'utf8')));
  const { desk, errors } = await runJob(
    names.map((name, at) => read(`s${at}`, known[at].sheet, { workbook: sample(name), header: 'no' })),
  );
  expect(names.length).toBeGreaterThan(40);
  expect(errors).toEqual({});
  // Others give a blank for =A2 + B2, which has no stored value.
  known[names.indexOf('readxl__missing-v-node-xlsx.xlsx')].rows[1][2] = 3;
  for (const [at, name] of names.entries())
    expect.soft(filled(rowsRead(desk, `s${at}`).map(Object.values)), name).toEqual(filled(known[at].rows));
});

testWithSharedData(
  '.xls, .xlsb, .ods and encrypted files are refused by name, for reading and for writing',
  async () => {
    const kinds = { '.xls': 'the old .xls format', '.xlsb': 'the binary .xlsb format', '.ods': 'OpenDocument (.ods)' };
    const names = readdirSync(sharedData('xlsx')).filter(
      (name) => !name.endsWith('.json') && !samples().includes(name),
    );
    const { desk, errors } = await runJob(
      names.map((workbook, at) => [
        read(`r${at}`, undefined, { workbook }),
        write(`w${at}`, 'select 1 a', 'New', { workbook }),
      ]),
      copies(names),
    );
    expect(names).toHaveLength(8);
    for (const [at, name] of names.entries()) {
      for (const error of [errors[`r${at}`], errors[`w${at}`]]) {
        expect(error).toContain(`${name} is `);
        expect(error).toContain(kinds[/\.\w+$/.exec(name)[0]] ?? 'encrypted with a password');
      }
      expect(desk.bytes(name).equals(readFileSync(sample(name)))).toBe(true);
    }
  },
);

async function addSheetTo(names) {
  const query = "select '0171' as code, 1234.50 as amount, date '2026-02-13' as day, '=1+1 <é>' as note, true as paid";
  const { desk, errors } = await runJob(
    [
      sql('rows', query),
      names.map((name, at) =>
        step(`s${at}`, 'write_sheet', { from: '${step_rows}', to: 'Added', 'details.workbook': name }),
      ),
    ],
    copies(names),
  );
  expect(errors).toEqual({});
  return desk;
}

testWithSharedData('a chart, a pivot and a macro stay byte for byte when their workbook gains a sheet', async () => {
  const kept = {
    'poi__WithThreeCharts.xlsx': ['xl/charts/chart1.xml', 'xl/drawings/drawing1.xml'],
    'oxdata__loadPivotTables.xlsx': [
      'xl/pivotTables/pivotTable1.xml',
      'xl/pivotCache/pivotCacheDefinition1.xml',
      'xl/pivotCache/pivotCacheRecords1.xml',
    ],
    'xlsxwriter__macro01.xlsm': ['xl/vbaProject.bin'],
  };
  const desk = await addSheetTo(Object.keys(kept));
  for (const [name, parts] of Object.entries(kept)) {
    const [before, after] = [new Parts(readFileSync(sample(name))), saved(desk, name)];
    expect(after.sheets.map((sheet) => sheet.name)).toEqual([...before.sheets.map((sheet) => sheet.name), 'Added']);
    // A part that nothing links to any more is as good as lost.
    expect(after.links(after.main)).toEqual(expect.arrayContaining(before.links(before.main)));
    for (const part of parts) expect(Buffer.compare(after.files[part], before.files[part]), part).toBe(0);
  }
});

testWithSharedData(
  'every sample workbook gains a sheet, stays sound, and keeps its other parts byte for byte',
  async () => {
    const desk = await addSheetTo(samples());
    expect(samples()).toHaveLength(49);
    for (const name of samples()) {
      const [before, after] = [new Parts(readFileSync(sample(name))), new Parts(desk.bytes(name))];
      const related = [
        '[Content_Types].xml',
        before.main,
        before.main.replace(/[^/]+$/, '_rels/$&.rels'),
        ...before.linked(before.main, 'styles'),
      ];
      expect
        .soft(
          before.changedIn(after).filter((part) => !related.includes(part)),
          name,
        )
        .toEqual([]);
      const inherited = structuralFaults(before);
      const introduced = structuralFaults(after).filter((fault) => !inherited.includes(fault));
      expect.soft(introduced, name).toEqual([]);
      expect.soft(after.cells('Added'), name).toMatchObject({ A2: '0171', B2: 1234.5 });
    }
  },
);

testWithSharedData(
  'LibreOffice opens the sample workbooks that gained a sheet, and shows its values',
  async (context) => {
    needLibreOffice(context);
    const names = samples().filter(opensInLibreOffice);
    const shown = await shownByLibreOffice(await addSheetTo(names), names);
    for (const name of names)
      expect
        .soft(shown(name, 'Added'), name)
        .toEqual(['code,amount,day,note,paid', '0171,"1,234.50",2026-02-13,=1+1 <é>,TRUE']);
  },
  180_000,
);

testWithSharedData('tables that Excel made are refreshed under their pivots and slicers, or refused', async () => {
  const [pivot, slicer, query] = [
    'oxdata__loadPivotTables.xlsx',
    'oxdata__table_slicer.xlsx',
    'oxdata__connection.xlsx',
  ];
  const tableOf = (name) => Object.keys(new Parts(readFileSync(sample(name))).tables)[0];
  const doubled = (name, workbook) => [
    step(`${name}_old`, 'read_sheet', { from: tableOf(workbook), 'details.workbook': workbook }),
    write(name, `from \${step_${name}_old} union all from \${step_${name}_old}`, tableOf(workbook), { workbook }),
  ];
  const sliced = new Parts(readFileSync(sample(slicer)))
    .xml('xl/slicerCaches/slicerCache1.xml')
    .getAttribute('sourceName');
  const { desk, errors } = await runJob(
    [
      doubled('pivot', pivot),
      doubled('slicer', slicer),
      doubled('query', query),
      write('unsliced', `select * exclude ("${sliced}") from \${step_slicer_old}`, tableOf(slicer), {
        workbook: slicer,
      }),
    ],
    copies([pivot, slicer, query]),
  );
  expect(errors).toEqual({
    query: expect.stringContaining('Power Query or a connection fills the table'),
    unsliced: expect.stringContaining(`a slicer uses the column "${sliced}"`),
  });
  const lastRow = (parts, name) => Number(/\d+$/.exec(parts.tables[tableOf(name)])[0]);
  for (const name of [pivot, slicer])
    expect(lastRow(saved(desk, name), name)).toBe(2 * lastRow(new Parts(readFileSync(sample(name))), name) - 1);
  const parts = saved(desk, pivot);
  const caches = parts.linked(parts.main, 'pivotCacheDefinition').map((part) => parts.xml(part));
  const refreshes = caches.map((cache) => [
    all(cache, 'worksheetSource')[0].getAttribute('sheet'),
    cache.getAttribute('refreshOnLoad'),
  ]);
  // The table is on the sheet iris.
  expect(Object.fromEntries(refreshes)).toEqual({ iris: '1', penguins: null });
});
