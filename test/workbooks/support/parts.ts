import { posix } from 'node:path';
import { DOMParser, onErrorStopParsing } from '@xmldom/xmldom';
import { strFromU8, unzipSync, zipSync } from 'fflate';

export const kids = (element, name?) =>
  [...(element?.childNodes ?? [])].filter((node) => node.nodeType === 1 && (!name || node.localName === name));

export const all = (element, name) => [...(element?.getElementsByTagNameNS('*', name) ?? [])];

export const unescaped = (text) =>
  text.replace(/_x([\da-fA-F]{4})_/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));

export const letters = (column) =>
  (column > 26 ? letters(Math.floor((column - 1) / 26)) : '') + String.fromCharCode(65 + ((column - 1) % 26));

export function position(address) {
  const [, column, row] = /^([A-Z]+)(\d+)$/.exec(address);
  return { row: Number(row), column: [...column].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) };
}

export const linkId = (element) =>
  [...element.attributes].find((each) => each.localName === 'id' && each.prefix)?.value;

const richText = (element) =>
  unescaped(
    all(element, 't')
      .filter((text) => text.parentNode.localName !== 'rPh')
      .map((text) => text.textContent)
      .join(''),
  );

/** A workbook's parts, read with none of the product's code. */
export class Parts {
  files;
  trees = new Map();

  constructor(bytes) {
    this.files = Object.fromEntries(Object.entries(unzipSync(bytes)).filter(([name]) => !name.endsWith('/')));
  }

  text(name) {
    return strFromU8(this.files[name]).replace(/^\ufeff/, '');
  }

  xml(name) {
    const parser = new DOMParser({ onError: onErrorStopParsing, normalizeLineEndings: (text) => text });
    if (!this.trees.has(name))
      this.trees.set(name, parser.parseFromString(this.text(name), 'text/xml').documentElement);
    return this.trees.get(name);
  }

  links(from) {
    const name = posix.join(posix.dirname(from), '_rels', `${posix.basename(from)}.rels`);
    return kids(this.files[name] && this.xml(name)).map((link) => ({
      id: link.getAttribute('Id'),
      kind: posix.basename(link.getAttribute('Type')),
      isExternal: link.getAttribute('TargetMode') === 'External',
      target: posix.resolve('/', posix.dirname(from), link.getAttribute('Target')).slice(1),
    }));
  }

  linked(from, kind) {
    return this.links(from).flatMap((link) => (link.kind === kind ? link.target : []));
  }

  get main() {
    return this.linked('', 'officeDocument')[0];
  }

  get sheets() {
    return kids(kids(this.xml(this.main), 'sheets')[0]).map((sheet) => {
      const link = this.links(this.main).find(({ id }) => id === linkId(sheet));
      return {
        name: sheet.getAttribute('name'),
        id: sheet.getAttribute('sheetId'),
        kind: link?.kind,
        part: link?.target,
      };
    });
  }

  sheetPart(name) {
    return this.sheets.find((sheet) => sheet.name === name).part;
  }

  get names() {
    return Object.fromEntries(
      all(this.xml(this.main), 'definedName').map((name) => [name.getAttribute('name'), name.textContent]),
    );
  }

  /** Each table's range, by its name. */
  get tables() {
    return Object.fromEntries(
      this.tableList.map(({ root }) => [root.getAttribute('displayName'), root.getAttribute('ref')]),
    );
  }

  /** Each table with its sheet and its part. */
  get tableList() {
    return this.sheets.flatMap((sheet) =>
      this.linked(sheet.part ?? '', 'table').map((part) => ({ sheet, part, root: this.xml(part) })),
    );
  }

  /** A sheet's cells in the order of the file. */
  cellList(sheet) {
    const [stringsPart] = this.linked(this.main, 'sharedStrings');
    const strings = kids(this.files[stringsPart] && this.xml(stringsPart), 'si');
    let row = 0;
    return kids(kids(this.xml(this.sheetPart(sheet)), 'sheetData')[0]).flatMap((element) => {
      row = Number(element.getAttribute('r') || row + 1);
      let column = 0;
      return kids(element, 'c').map((cell) => {
        column = cell.getAttribute('r') ? position(cell.getAttribute('r')).column : column + 1;
        const [type, stored] = [cell.getAttribute('t') || 'n', kids(cell, 'v')[0]?.textContent];
        const read = { n: Number, b: (text) => text === '1', s: (index) => richText(strings[index]) }[type] ?? String;
        return {
          row,
          column,
          address: cell.getAttribute('r') || letters(column) + row,
          style: Number(cell.getAttribute('s')),
          formula: kids(cell, 'f')[0]?.textContent,
          value: type === 'inlineStr' ? richText(cell) : stored === undefined ? undefined : read(stored),
        };
      });
    });
  }

  /** The cells that hold something, by address. A formula is given as `{ f, v }`. */
  cells(sheet) {
    return Object.fromEntries(
      this.cellList(sheet)
        .map(({ address, formula, value }) => [address, formula === undefined ? value : { f: formula, v: value }])
        .filter(([, value]) => value !== undefined),
    );
  }

  /** The parts of this version that a later one has changed or lost. */
  changedIn(later) {
    return Object.keys(this.files).filter(
      (name) => !later.files[name] || Buffer.compare(this.files[name], later.files[name]) !== 0,
    );
  }
}

/** The workbook with the text of some parts changed. A change that gives undefined takes its part out. */
export function withParts(bytes, changes) {
  const parts = new Parts(bytes);
  for (const [name, change] of Object.entries(changes)) {
    const text = change(parts.files[name] && parts.text(name));
    if (text === undefined) delete parts.files[name];
    else parts.files[name] = Buffer.from(text);
  }
  return Buffer.from(zipSync(parts.files));
}
