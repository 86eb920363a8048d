import { overlayFaults } from './overlays';
import { all, kids, letters, linkId, position, unescaped } from './parts';

/** The order of child elements, from the schemas of ECMA-376. */
const ORDER = {
  workbook: `fileVersion fileSharing workbookPr workbookProtection bookViews sheets functionGroups externalReferences
    definedNames calcPr oleSize customWorkbookViews pivotCaches smartTagPr smartTagTypes webPublishing fileRecoveryPr
    webPublishObjects extLst`,
  worksheet: `sheetPr dimension sheetViews sheetFormatPr cols sheetData sheetCalcPr sheetProtection protectedRanges
    scenarios autoFilter sortState dataConsolidate customSheetViews mergeCells phoneticPr conditionalFormatting
    dataValidations hyperlinks printOptions pageMargins pageSetup headerFooter rowBreaks colBreaks customProperties
    cellWatches ignoredErrors smartTags drawing legacyDrawing legacyDrawingHF drawingHF picture oleObjects controls
    webPublishItems tableParts extLst`,
  styleSheet: 'numFmts fonts fills borders cellStyleXfs cellXfs cellStyles dxfs tableStyles colors extLst',
  table: 'autoFilter sortState tableColumns tableStyleInfo extLst',
  tableColumn: 'calculatedColumnFormula totalsRowFormula xmlColumnPr extLst',
  sheetPr: 'tabColor outlinePr pageSetUpPr',
  xf: 'alignment protection extLst',
  c: 'f v is extLst',
};
const COUNTED = ['numFmts', 'fonts', 'fills', 'borders', 'cellXfs', 'tableColumns', 'tableParts', 'dataValidations'];
const TYPED = ['worksheet', 'table', 'styles', 'calcChain'];

const values = (elements, name) => elements.map((element) => element.getAttribute(name));
const isAscending = (numbers) => numbers.every((number, index) => index === 0 || number > numbers[index - 1]);

function* repeats(what, items) {
  const seen = new Set();
  for (const item of items.map((each) => String(each).toLowerCase())) {
    if (seen.has(item)) yield `${what} ${item} is used twice`;
    seen.add(item);
  }
}

function* elementFaults(element, part) {
  const order = ORDER[element.localName]?.split(/\s+/);
  const own = kids(element).filter((each) => each.namespaceURI === element.namespaceURI);
  const ranks = order ? own.map((each) => order.indexOf(each.localName)) : [];
  if (ranks.some((rank, index) => rank < (ranks[index - 1] ?? 0)))
    yield `${part}: the children of ${element.localName} are out of order`;
  const count = element.getAttribute('count');
  if (COUNTED.includes(element.localName) && count && Number(count) !== kids(element).length)
    yield `${part}: the count of ${element.localName} is wrong`;
  for (const each of kids(element)) {
    if (!each.namespaceURI) yield `${part}: ${each.localName} has no namespace`;
    yield* elementFaults(each, part);
  }
}

const usedLink = (element) =>
  [...element.attributes].find((each) => each.namespaceURI?.endsWith('/relationships') && each.value)?.value;

function* packageFaults(parts) {
  const types = parts.xml('[Content_Types].xml');
  const overrides = kids(types, 'Override');
  const extensions = values(kids(types, 'Default'), 'Extension').map((each) => each.toLowerCase());
  const typeOf = (name) => overrides.find((each) => each.getAttribute('PartName') === `/${name}`);
  yield* repeats('the content type of', values(overrides, 'PartName'));
  for (const name of values(overrides, 'PartName')) if (!parts.files[name.slice(1)]) yield `${name} has a type only`;
  for (const name of ['', ...Object.keys(parts.files).filter((each) => each !== '[Content_Types].xml')]) {
    if (name && !typeOf(name) && !extensions.includes(name.split('.').at(-1).toLowerCase()))
      yield `${name} has no content type`;
    const links = parts.links(name);
    // Parsing also shows that the part is well-formed. Custom XML is never touched, and may be in UTF-16.
    for (const id of /^(?!customXml).*\.xml$/.test(name)
      ? all(parts.xml(name), '*').flatMap((each) => usedLink(each) ?? [])
      : [])
      if (!links.some((link) => link.id === id)) yield `${name} uses the link ${id}, which is missing`;
    yield* repeats(
      `in ${name}, the link`,
      links.map(({ id }) => id),
    );
    for (const { target, kind } of links.filter((link) => !link.isExternal)) {
      if (!parts.files[target]) yield `${name} links to ${target}, which is missing`;
      else if (TYPED.includes(kind) && !typeOf(target)?.getAttribute('ContentType').endsWith(`.${kind}+xml`))
        yield `${target} is not typed as a ${kind}`;
    }
  }
}

function* styleFaults(parts, part) {
  const root = parts.xml(part);
  const formats = values(kids(kids(root, 'numFmts')[0]), 'numFmtId');
  yield* elementFaults(root, part);
  yield* repeats('the number format', formats);
  for (const style of kids(kids(root, 'cellXfs')[0], 'xf')) {
    const format = style.getAttribute('numFmtId');
    if (Number(format) >= 164 && !formats.includes(format)) yield `the number format ${format} is missing`;
    for (const kind of ['font', 'fill', 'border'])
      if (Number(style.getAttribute(`${kind}Id`)) >= kids(kids(root, `${kind}s`)[0]).length)
        yield `a ${kind} is missing`;
  }
}

function* tableFaults(table, cells) {
  const [name, ref] = [table.getAttribute('displayName'), table.getAttribute('ref')];
  const [first, last] = ref.split(':').map(position);
  const columns = all(table, 'tableColumn');
  const names = values(columns, 'name').map(unescaped);
  const totals = Number(table.getAttribute('totalsRowCount'));
  const [filter] = kids(table, 'autoFilter');
  yield* elementFaults(table, name);
  yield* repeats(`in ${name}, the column`, names);
  yield* repeats(`in ${name}, the column id`, values(columns, 'id'));
  if (!/^[\p{L}_\\][\p{L}\p{M}\p{Nd}_.]*$/u.test(name) || /^([a-z]{1,3}\d+|r|c)$/i.test(name))
    yield `${name} is no name`;
  if (names.length !== last.column - first.column + 1) yield `${name} has not as many columns as its range`;
  if (filter && filter.getAttribute('ref') !== ref.replace(/\d+$/, String(last.row - totals)))
    yield `the filter of ${name} has another range`;
  if (values(kids(filter, 'filterColumn'), 'colId').some((id) => Number(id) >= names.length))
    yield `${name} filters a column that it lacks`;
  for (const [index, column] of totals ? columns.entries() : []) {
    const [cell, label] = [cells[letters(first.column + index) + last.row], column.getAttribute('totalsRowLabel')];
    if (label ? String(cell) !== unescaped(label) : column.hasAttribute('totalsRowFunction') && !cell?.f)
      yield `the Total Row of ${name} is not as its column ${names[index]} says`;
  }
  if (table.getAttribute('headerRowCount') === '0') return;
  if (last.row - totals === first.row) yield `${name} has no row below its header`;
  for (const [index, column] of names.entries())
    if (cells[letters(first.column + index) + first.row] !== column) yield `${name} lacks the header ${column}`;
}

function* sheetFaults(parts, { name, part }, styleCount) {
  const root = parts.xml(part);
  const cells = parts.cellList(name);
  yield* elementFaults(root, part);
  const rows = values(kids(kids(root, 'sheetData')[0]), 'r').filter(Boolean);
  if (!isAscending(rows.map(Number))) yield `the rows of ${name} are out of order`;
  if (!isAscending(cells.map(({ row, column }) => row * 20_000 + column)))
    yield `the cells of ${name} are out of order`;
  if (cells.some(({ address, row }) => position(address).row !== row)) yield `a cell of ${name} is in another's row`;
  if (cells.some(({ style }) => style >= styleCount)) yield `a cell of ${name} has a style that is missing`;
  const spans = all(root, 'col').filter((span) => span.parentNode.localName === 'cols');
  if (!isAscending(spans.flatMap((span) => [Number(span.getAttribute('min')), Number(span.getAttribute('max')) + 0.5])))
    yield `the columns of ${name} overlap`;
  const shared = all(root, 'f').filter((formula) => formula.getAttribute('t') === 'shared');
  const groups = new Set(
    values(
      shared.filter((formula) => formula.textContent),
      'si',
    ),
  );
  if (values(shared, 'si').some((group) => !groups.has(group))) yield `a shared formula of ${name} has no text`;
  const links = parts.links(part).filter(({ kind }) => kind === 'table');
  if (String(all(root, 'tablePart').map(linkId).sort()) !== String(links.map(({ id }) => id).sort()))
    yield `${name} does not list its tables`;
  for (const { target } of links) yield* tableFaults(parts.xml(target), parts.cells(name));
  yield* overlayFaults(parts, { name, part });
}

function* chainFaults(parts, part) {
  const formulas = new Set(
    parts.sheets.flatMap(({ name, id }) =>
      parts.cellList(name).flatMap(({ address, formula }) => (formula === undefined ? [] : `${id} ${address}`)),
    ),
  );
  let id = '';
  for (const entry of kids(parts.xml(part))) {
    id = entry.getAttribute('i') || id;
    if (!formulas.has(`${id} ${entry.getAttribute('r')}`)) yield `the chain lists ${entry.getAttribute('r')} in vain`;
  }
}

/** Excel drops a formula that names a column which its table lacks. */
function* referenceFaults(roots, tables) {
  const formulas = ['f', 'formula', 'formula1', 'definedName', 'calculatedColumnFormula', 'totalsRowFormula'];
  const texts = roots.flatMap((root) => formulas.flatMap((name) => all(root, name))).map((each) => each.textContent);
  for (const table of tables) {
    const name = table.getAttribute('displayName');
    const columns = values(all(table, 'tableColumn'), 'name').map((each) => unescaped(each).toLowerCase());
    const reference = new RegExp(`(?<![\\w!])${RegExp.escape(name)}\\[(?:\\[#[^\\]]+\\],)?\\[?([^#'[\\]]+)\\]`, 'g');
    for (const [, column] of texts.join('\n').matchAll(reference))
      if (!columns.includes(column.toLowerCase())) yield `a formula uses ${name}[${column}], which is missing`;
  }
}

function* faults(parts) {
  const { main, sheets } = parts;
  const [styles] = parts.linked(main, 'styles');
  const styleCount = styles ? kids(kids(parts.xml(styles), 'cellXfs')[0]).length : 1;
  const tables = parts.tableList.map(({ root }) => root);
  const names = all(parts.xml(main), 'definedName');
  yield* packageFaults(parts);
  yield* elementFaults(parts.xml(main), main);
  for (const key of ['name', 'id', 'part'])
    yield* repeats(
      `the sheet ${key}`,
      sheets.map((sheet) => sheet[key]),
    );
  yield* repeats('the table id', values(tables, 'id'));
  yield* repeats('the name', [
    ...values(tables, 'displayName'),
    ...names.map((name) => name.getAttribute('name') + (name.getAttribute('localSheetId') ?? '')),
  ]);
  for (const { textContent } of names)
    if (textContent.length > 8192 || [...textContent.matchAll(/"[^"]*"/g)].some(([text]) => text.length > 257))
      yield 'a defined name is longer than a formula may be';
  if (values(names, 'localSheetId').some((index) => Number(index) >= sheets.length))
    yield 'a defined name belongs to a sheet that is missing';
  const roots = [main, ...parts.linked(main, 'worksheet')].map((part) => parts.xml(part));
  yield* referenceFaults([...roots, ...tables], tables);
  if (styles) yield* styleFaults(parts, styles);
  for (const sheet of sheets) if (sheet.kind === 'worksheet') yield* sheetFaults(parts, sheet, styleCount);
  for (const chain of parts.linked(main, 'calcChain')) yield* chainFaults(parts, chain);
}

/** What is wrong with a workbook's structure, of the kinds that make Excel offer a repair. */
export const structuralFaults = (parts) => [...faults(parts)];
