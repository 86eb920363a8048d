import { type Area, parseArea } from '../../model/address';
import { attribute, child, children, type Element } from '../package/xml';

export const mergedCells = (sheet: Element): Area[] =>
  children(child(sheet, 'mergeCells')).flatMap((each) => parseArea(attribute(each, 'ref')) ?? []);
