import { buffer } from 'node:stream/consumers';
import { Fault } from '../../model/problems';
import { Package, RELATIONSHIPS_TYPE } from './package';
import { DECLARATION } from './xml';
import { Damaged, readZip, TooLarge, writeZip } from './zip';

const SAVE_AS = 'Open it in Excel and save it as .xlsx.';

function notAZip(bytes: Buffer, label: string): Fault {
  if (bytes.length === 0) return new Fault(`${label} is empty (0 bytes). Get a fresh copy.`);
  if (bytes.subarray(0, 4).toString('hex') !== 'd0cf11e0') {
    return new Fault(
      `${label} is not an Excel workbook, whatever its name says. If it is CSV, read it with format: csv; else open it in Excel and save it as .xlsx.`,
    );
  }
  return bytes.includes('EncryptedPackage', 0, 'utf16le')
    ? new Fault(
        `${label} is encrypted with a password. In Excel, remove it under File > Info > Protect Workbook, or save a copy without.`,
      )
    : new Fault(`${label} is in the old .xls format. ${SAVE_AS}`);
}

/** Opens an .xlsx or .xlsm file, and names any other kind. */
export async function openPackage(bytes: Buffer, label: string): Promise<{ files: Package; workbookPart: string }> {
  if (bytes.toString('latin1', 0, 2) !== 'PK') throw notAZip(bytes, label);
  const files = new Package(await readZip(bytes));
  if (files.has('mimetype') && files.has('content.xml'))
    throw new Fault(`${label} is an OpenDocument (.ods) file. ${SAVE_AS}`);
  const workbookPart = files.relationships('', 'officeDocument')[0]?.target;
  if (workbookPart?.endsWith('.bin')) throw new Fault(`${label} is in the binary .xlsb format. ${SAVE_AS}`);
  if (!workbookPart || files.xml(workbookPart).localName !== 'workbook')
    throw new Fault(`${label} is not an Excel workbook. Name an .xlsx or .xlsm file.`);
  return { files, workbookPart };
}

export async function explainingDamage<T>(label: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof TooLarge)
      throw new Fault(
        `${label} is too large to open (${error.message}). Copy the cells that you need to a new workbook.`,
      );
    if (!(error instanceof Damaged)) throw error;
    throw new Fault(`${label} is damaged (${error.message}). Get a fresh copy, or let Excel repair and save it.`);
  }
}

export const MAIN_NAMESPACE = 'http://schemas.openxmlformats.org/spreadsheetml/2006/main';
export const contentType = (kind: string): string =>
  `application/vnd.openxmlformats-officedocument.spreadsheetml.${kind}+xml`;

/** A workbook with no sheet yet. */
export function emptyWorkbook(): Promise<Buffer> {
  const schemas = 'http://schemas.openxmlformats.org';
  const parts = {
    '[Content_Types].xml': `<Types xmlns="${schemas}/package/2006/content-types"><Default Extension="rels" ContentType="${RELATIONSHIPS_TYPE}"/><Default Extension="xml" ContentType="application/xml"/><Override PartName="/xl/workbook.xml" ContentType="${contentType('sheet.main')}"/></Types>`,
    '_rels/.rels': `<Relationships xmlns="${schemas}/package/2006/relationships"><Relationship Id="rId1" Type="${schemas}/officeDocument/2006/relationships/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
    'xl/workbook.xml': `<workbook xmlns="${MAIN_NAMESPACE}"><workbookPr/><bookViews><workbookView/></bookViews><sheets/></workbook>`,
  };
  return buffer(writeZip(Object.entries(parts).map(([name, xml]) => [name, [DECLARATION + xml]])));
}
