// One peer's work as a whole process: node peers.js NAME INPUT [OUTPUT]. Readers print "rows,sum of cents".
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';

const CENTS = 7;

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

const excelJs = async () => (await import('exceljs')).default;

const PEERS = {
  async pg(table) {
    const client = new (await import('pg')).default.Client(process.env.DB_URL);
    await client.connect();
    total((await client.query(`select * from ${table}`)).rows.map((row) => Number(row.cents)));
    await client.end();
  },
  async 'read-excel-file'(input) {
    const { readSheet } = await import('read-excel-file/node');
    total((await readSheet(input)).map((row) => row[CENTS]));
  },
  async 'ExcelJS, streaming reader'(input) {
    const cents = [];
    for await (const sheet of new (await excelJs()).stream.xlsx.WorkbookReader(input, { styles: 'cache' })) {
      for await (const row of sheet) cents.push(row.values[CENTS + 1]);
    }
    total(cents);
  },
  async 'ExcelJS, streaming writer'(input, output) {
    const workbook = new (await excelJs()).stream.xlsx.WorkbookWriter({ filename: output, useStyles: true });
    const sheet = workbook.addWorksheet('Orders');
    for await (const row of csvRows(input)) sheet.addRow(row).commit();
    await workbook.commit();
  },
};

const [name, ...files] = process.argv.slice(2);
await PEERS[name](...files);
