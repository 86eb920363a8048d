import { posix } from 'node:path';
import { zipSync } from 'fflate';
import { letters, position } from './parts';

const SCHEMAS = 'http://schemas.openxmlformats.org';
const ORDINARY = { main: `${SCHEMAS}/spreadsheetml/2006/main`, links: `${SCHEMAS}/officeDocument/2006/relationships` };
export const STRICT = {
  main: 'http://purl.oclc.org/ooxml/spreadsheetml/main',
  links: 'http://purl.oclc.org/ooxml/officeDocument/relationships',
};

/** The cell styles that every made workbook has, by index. */
export const STYLE = { date: 1, percent: 2, time: 3, datetime: 4 };
const STYLES = `<fonts count="1"><font><b val="0"/><sz val="11"/><name val="Arial"/></font></fonts>
  <fills count="1"><fill><patternFill patternType="none"/></fill></fills><borders count="1"><border/></borders>
  <cellXfs count="5">${[0, 14, 10, 21, 22].map((id) => `<xf numFmtId="${id}" fontId="0"/>`).join('')}</cellXfs>`;

const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

/** A cell is a value, or `{ v, f, s, with, cm }`: its value, formula, style, its formula's attributes, and 1 if that spills. */
function cellXml(cell, address) {
  if (cell === null || cell === undefined) return '';
  const { v, f, s, cm, with: attributes = '' } = typeof cell === 'object' ? cell : { v: cell };
  const opening = `<c r="${address}"${s ? ` s="${s}"` : ''}${cm ? ` cm="${cm}"` : ''}`;
  if (typeof v === 'string' && f === undefined) return `${opening} t="inlineStr"><is><t>${escaped(v)}</t></is></c>`;
  const formula = f === undefined ? '' : f ? `<f ${attributes}>${escaped(f)}</f>` : `<f ${attributes}/>`;
  return `${opening}${typeof v === 'string' ? ' t="str"' : ''}>${formula}${v === undefined ? '' : `<v>${v}</v>`}</c>`;
}

const rowXml = (cells, index) =>
  `<row r="${index + 1}">${cells.map((cell, at) => cellXml(cell, letters(at + 1) + (index + 1))).join('')}</row>`;

/** `totals` has the attributes of each column's cell in the Total Row, which is then the last of `ref`. */
function tableXml({ ref, filter = '', formulas = {}, totals }, rows) {
  const [first, last] = ref.split(':').map(position);
  const columns = rows[first.row - 1].slice(first.column - 1, last.column).map((name, index) => {
    const formula = formulas[name] ? `<calculatedColumnFormula>${formulas[name]}</calculatedColumnFormula>` : '';
    return `<tableColumn id="${index + 1}" name="${name}" ${totals?.[name] ?? ''}>${formula}</tableColumn>`;
  });
  const filtered = totals ? ref.replace(/\d+$/, String(last.row - 1)) : ref;
  return `<autoFilter ref="${filtered}">${filter}</autoFilter><tableColumns count="${columns.length}">${columns.join('')}</tableColumns>`;
}

/**
 * A workbook written by hand, for what ExcelJS cannot make. A sheet is its rows, or `{ rows, tables, head, tail, last, parts }`;
 * `head`, `tail` and `last` are XML, and `parts` are further parts to link, each `[kind, name, xml]`.
 */
export function madeBook(
  sheets,
  { names = {}, head = '', tail = '', parts = [], namespaces = ORDINARY, prefix = '' } = {},
) {
  const files = {};
  const types = [];
  const root = (name, inner, attributes = '') =>
    `<${name} xmlns${prefix && `:${prefix}`}="${namespaces.main}" xmlns:r="${namespaces.links}" ${attributes}>${inner}</${name}>`.replace(
      /<(\/?)(?=\w+[\s/>])/g,
      `<$1${prefix && `${prefix}:`}`,
    );
  const link = (from, linked) => {
    const links = linked.map(([kind, name, xml], index) => {
      const type = kind === 'officeDocument' ? 'sheet.main' : kind;
      files[name] = xml;
      types.push(
        `<Override PartName="/${name}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${type}+xml"/>`,
      );
      return `<Relationship Id="rId${index + 1}" Type="${namespaces.links}/${kind}" Target="${posix.relative(posix.dirname(`/${from}`), `/${name}`)}"/>`;
    });
    if (links.length > 0)
      files[from.replace(/[^/]*$/, '_rels/$&.rels')] =
        `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${links.join('')}</Relationships>`;
  };
  let tableId = 0;
  const worksheets = Object.values(sheets).map((given, index) => {
    const sheet = Array.isArray(given) ? { rows: given } : given;
    const name = `xl/worksheets/sheet${index + 1}.xml`;
    const tables = (sheet.tables ?? []).map((table) => {
      const attributes = `id="${++tableId}" name="${table.name}" displayName="${table.name}" ref="${table.ref}" ${table.totals ? 'totalsRowCount="1"' : ''} ${table.with ?? ''}`;
      return ['table', `xl/tables/table${tableId}.xml`, root('table', tableXml(table, sheet.rows), attributes)];
    });
    link(name, [...tables, ...(sheet.parts ?? [])]);
    const listed = tables.map((_, at) => `<tablePart r:id="rId${at + 1}"/>`).join('');
    const inner = `${sheet.head ?? ''}<sheetData>${sheet.rows.map(rowXml).join('')}</sheetData>${sheet.tail ?? ''}`;
    return [
      'worksheet',
      name,
      root('worksheet', inner + (listed && `<tableParts>${listed}</tableParts>`) + (sheet.last ?? '')),
    ];
  });
  const list = Object.keys(sheets).map((name, at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="rId${at + 1}"/>`);
  const defined = Object.entries(names).map(
    ([name, formula]) => `<definedName name="${name}">${formula}</definedName>`,
  );
  const workbook = `${head}<sheets>${list.join('')}</sheets>${defined.length > 0 ? `<definedNames>${defined.join('')}</definedNames>` : ''}${tail}`;
  link('xl/workbook.xml', [...worksheets, ['styles', 'xl/styles.xml', root('styleSheet', STYLES)], ...parts]);
  link('', [['officeDocument', 'xl/workbook.xml', root('workbook', workbook)]]);
  files['[Content_Types].xml'] =
    `<Types xmlns="${SCHEMAS}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>${types.join('')}</Types>`;
  return Buffer.from(
    zipSync(Object.fromEntries(Object.entries(files).map(([name, xml]) => [name, Buffer.from(xml)])), { level: 1 }),
  );
}

/** A further part, for `parts`. */
export const part = (kind, name, element, inner) => [
  kind,
  name,
  `<${element} xmlns="${ORDINARY.main}">${inner}</${element}>`,
];

/** The sheet Report, whose table Sales has the columns region and amount and two rows. `extra` adds cells to each row. */
export function salesSheet({ extra = [], below = [], table = {}, ...more } = {}) {
  const rows = [
    ['region', 'amount'],
    ['old', 1],
    ['older', 2],
  ].map((row, index) => [...row, ...(extra[index] ?? [])]);
  return { rows: [...rows, ...below], tables: [{ name: 'Sales', ref: 'A1:B3', ...table }], ...more };
}
