import { type Area, parseArea } from '../../model/address';
import { attribute, child, children, type Element, isOn } from '../package/xml';

// What a sheet's XML says outside its rows.

export const mergedCells = (sheet: Element): Area[] =>
  children(child(sheet, 'mergeCells')).flatMap((each) => parseArea(attribute(each, 'ref')) ?? []);

export const isProtected = (sheet: Element): boolean => isOn(child(sheet, 'sheetProtection'), 'sheet');
