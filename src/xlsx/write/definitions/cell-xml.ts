import { address } from '../../../model/address';
import type { CellEdit } from '../../../model/edits';
import { encodeEscapes } from '../../../workbook/escapes';
import { encodeXml } from '../../package/xml';

/** Line breaks and tabs stay as they are, since not every reader decodes their escapes. */
const encodeText = (text: string): string => encodeXml(text.replace(/[^\n\t]+/g, encodeEscapes));

/** Text goes inline, so the workbook's shared strings stay as they are. `p` is the sheet's namespace prefix. */
export function cellXml(
  { row, column, value }: Pick<CellEdit, 'row' | 'column' | 'value'>,
  style: number,
  p = '',
): string {
  const opening = `<${p}c r="${address(row, column)}"${style ? ` s="${style}"` : ''}`;
  if (value === null || value === '') return `${opening}/>`;
  if (typeof value === 'string')
    return `${opening} t="inlineStr"><${p}is><${p}t xml:space="preserve">${encodeText(value)}</${p}t></${p}is></${p}c>`;
  return `${opening}${typeof value === 'boolean' ? ' t="b"' : ''}><${p}v>${Number(value)}</${p}v></${p}c>`;
}
