// One peer's work as a whole process: node peers.js NAME INPUT [OUTPUT]. Readers print "rows,sum of cents".
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';

function total(cents) {
  const values = cents.filter((value) => typeof value === 'number');
  console.log(`${values.length},${values.reduce((sum, value) => sum + value, 0)}`);
}

async function* csvRows(path) {
  let isHeader = true;
  for await (const line of createInterface({ input: createReadStream(path) })) {
    const [id, day, region, customer, product, quantity, price, cents, isPaid, note] = line.split(',');
    yield isHeader
      ? line.split(',')
      : [+id, new Date(day), region, customer, product, +quantity, +price, +cents, isPaid === 'true', note];
    isHeader = false;
  }
}

const readSheet = async (...args) => (await import('read-excel-file/node')).readSheet(...args);

const PEERS = {
  async 'pg, row objects'(table) {
    const client = new (await import('pg')).default.Client(process.env.DB_URL);
    await client.connect();
    total((await client.query(`select * from ${table}`)).rows.map((row) => Number(row.cents)));
    await client.end();
  },
  async 'read-excel-file'(input, sheet) {
    const rows = await readSheet(input, sheet);
    const cents = rows[0].indexOf('cents');
    total(rows.map((row) => row[cents]));
  },
  async cells(input, sheet) {
    const rounded = (_, value) => (typeof value === 'number' ? value.toFixed(6) : value);
    console.log(JSON.stringify(await readSheet(input, sheet), rounded));
  },
  async SheetJS(input, output) {
    const { utils, writeFile } = (await import('xlsx')).default;
    const workbook = utils.book_new();
    utils.book_append_sheet(
      workbook,
      utils.aoa_to_sheet(await Array.fromAsync(csvRows(input)), { dense: true }),
      'Orders',
    );
    writeFile(workbook, output, { compression: true });
  },
  async 'ExcelJS, load and save'(input, output) {
    const workbook = await new (await import('exceljs')).default.Workbook().xlsx.readFile(output);
    const sheet = workbook.getWorksheet('Latest');
    const [header, ...rows] = await Array.fromAsync(csvRows(input));
    sheet.removeTable('Latest');
    sheet.addTable({ name: 'Latest', ref: 'A1', columns: header.map((name) => ({ name })), rows });
    await workbook.xlsx.writeFile(output);
  },
};

const [name, ...files] = process.argv.slice(2);
await PEERS[name](...files);
